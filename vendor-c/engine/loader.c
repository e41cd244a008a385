/* Checks an image, and writes its link data. Nothing of the image is visible to the context until
 * all of it has passed. */
#include "cache.h"
#include "collector.h"
#include "image.h"

typedef struct KN_ALIASED {
    uint32_t magic, version, length, checksum;
    uint32_t string_count, constant_count, function_count, static_count, cell_bytes;
} ImageHeader;

#define IMAGE_MAGIC 0x4e4c494b
#define MAX_IMAGE_BYTES (64u << 20)

typedef struct {
    JSContext *ctx;
    const ImageHeader *header;
    KnReader reader;
    KnLink *link;
    KnAddress link_address;
    /* The part of link data that is left for the cells of constants. */
    KnAddress next_cell, cells_end;
} Linker;

static uint32_t crc32_of(const uint8_t *byte, const uint8_t *end) {
    static const uint32_t nibbles[16] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac,
                                         0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
                                         0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
                                         0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
    uint32_t crc = ~0u;
    while (byte < end) {
        crc ^= *byte++;
        crc = crc >> 4 ^ nibbles[crc & 15];
        crc = crc >> 4 ^ nibbles[crc & 15];
    }
    return ~crc;
}

JS_BOOL JS_IsBytecode(const uint8_t *buf, size_t buf_len) {
    return buf_len >= sizeof(uint32_t) && kn_read32(buf) == IMAGE_MAGIC;
}

/* Every counted thing takes at least a byte of the image, which bounds the link data. */
static bool counts_are_plausible(const ImageHeader *header) {
    return header->length >= sizeof(ImageHeader) && header->length <= MAX_IMAGE_BYTES &&
           header->constant_count <= header->length &&
           header->string_count <= header->constant_count &&
           header->function_count - 1 < header->length / sizeof(KnFunctionHeader) &&
           header->static_count <= header->length && header->cell_bytes <= header->length * 8 &&
           header->cell_bytes % 4 == 0;
}

static uint32_t link_size(const ImageHeader *header) {
    return sizeof(KnLink) + header->constant_count * sizeof(JSValue) +
           header->function_count * sizeof(KnCode) + header->cell_bytes;
}

size_t JS_LinkDataSize(const uint8_t *buf, size_t buf_len) {
    ImageHeader header;
    if (!JS_IsBytecode(buf, buf_len) || buf_len < sizeof header)
        return 0;
    memcpy(&header, buf, sizeof header);
    bool usable = header.version == KN_IMAGE_VERSION && header.length <= buf_len &&
                  counts_are_plausible(&header);
    return usable ? link_size(&header) : 0;
}

static JSValue check_header(JSContext *ctx, const uint8_t *buf, size_t length) {
    const ImageHeader *header = (const void *)buf;
    if (!JS_IsBytecode(buf, length))
        return JS_ThrowTypeError(ctx, "this is not a Kiln image");
    if (length < sizeof *header)
        return JS_ThrowTypeError(ctx, "the image is truncated: it has only %u bytes",
                                 (unsigned)length);
    if (header->version != KN_IMAGE_VERSION)
        return JS_ThrowTypeError(
            ctx, "the image has format version %u, %s this engine's version %d",
            (unsigned)header->version, header->version > KN_IMAGE_VERSION ? "newer than" : "not",
            KN_IMAGE_VERSION);
    if (header->length > length)
        return JS_ThrowTypeError(ctx, "the image is truncated: it has %u of its %u bytes",
                                 (unsigned)length, (unsigned)header->length);
    if (!counts_are_plausible(header))
        return JS_ThrowTypeError(ctx, "the image is damaged: its header is impossible");
    if (crc32_of(buf + offsetof(ImageHeader, string_count), buf + header->length) !=
        header->checksum)
        return JS_ThrowTypeError(ctx, "the image is damaged: its checksum is wrong");
    return JS_UNDEFINED;
}

/* ---- Sections: each returns NULL, or what is wrong ---- */

static KnAddress reader_address(const Linker *linker) {
    return linker->link->image + (uint32_t)(linker->reader.next - (const uint8_t *)linker->header);
}

static bool is_canonical_string(const JSContext *ctx, JSValue string, JSValue previous) {
    KnText text = kn_text(ctx, string);
    if ((text.wide ? !kn_needs_wide(&text) : text.bytes[text.length] != 0) ||
        kn_is_atom(ctx, string) != (kn_integer_key(&text) == KN_HOLE))
        return false;
    if (previous == 0 || kn_string_length(ctx, previous) != text.length)
        return previous == 0 || kn_string_length(ctx, previous) < text.length;
    return kn_compare_strings(ctx, previous, string) < 0;
}

static const char *link_strings(Linker *linker) {
    JSContext *ctx = linker->ctx;
    JSValue previous = 0;
    for (uint32_t i = 0; i < linker->header->string_count; i++) {
        JSValue string = reader_address(linker) + 1;
        const uint8_t *cell = kn_read_bytes(&linker->reader, sizeof(KnFlatString));
        if (!cell || (cell[0] & ~(KN_STRING_WIDE | KN_STRING_ATOM)) != KN_STRING ||
            !kn_read_bytes(&linker->reader,
                           kn_flat_size(kn_read24(cell + 1), cell[0] & KN_STRING_WIDE) -
                               sizeof(KnFlatString)) ||
            !is_canonical_string(ctx, string, previous))
            return "a string is malformed";
        linker->link->constants[i] = kn_flash_atom(ctx, previous = string);
    }
    return NULL;
}

/* Returns 0 if the header did not allow for it. */
static JSValue take_link_cell(Linker *linker, uint32_t bytes) {
    if (bytes > linker->cells_end - linker->next_cell)
        return 0;
    linker->next_cell += bytes;
    return linker->next_cell - bytes + 1;
}

static JSValue link_double(Linker *linker) {
    JSContext *ctx = linker->ctx;
    const uint8_t *bytes = kn_read_bytes(&linker->reader, sizeof(double));
    JSValue cell = take_link_cell(linker, sizeof(KnDouble));
    if (!bytes || !cell)
        return JS_EXCEPTION;
    *KN_CELL(KnDouble, cell) = (KnDouble){KN_DOUBLE, kn_read32(bytes), kn_read32(bytes + 4)};
    return cell;
}

static JSValue link_keys(Linker *linker, uint32_t count) {
    JSContext *ctx = linker->ctx;
    JSValue cell =
        count - 1 < KN_MAX_LITERAL_KEYS
            ? take_link_cell(linker, sizeof(KnKeys) + count * sizeof(KnKey) + ((count + 3) & ~3u))
            : 0;
    if (!cell)
        return JS_EXCEPTION;
    KnKeys *keys = KN_CELL(KnKeys, cell);
    keys->header = KN_HEADER(KN_KEYS, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = kn_read_varint(&linker->reader);
        if (index >= linker->header->string_count ||
            !kn_is_atom(ctx, linker->link->constants[index]))
            return JS_EXCEPTION;
        keys->keys[i] = linker->link->constants[index];
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            if (keys->keys[earlier] == keys->keys[i])
                return JS_EXCEPTION;
        }
    }
    memset(keys->keys + count, KN_PLAIN, (count + 3) & ~3u);
    return cell;
}

static KnAddress function_address(const Linker *linker, uint32_t index) {
    return linker->link_address + sizeof(KnLink) +
           linker->header->constant_count * sizeof(JSValue) + index * sizeof(KnCode);
}

static JSValue link_constant(Linker *linker, uint32_t index) {
    const uint8_t *first = kn_read_bytes(&linker->reader, 1);
    if (!first)
        return JS_EXCEPTION;
    uint32_t payload = (*first & 0x7f) >> KN_TAG_BITS;
    if (*first & 0x80)
        payload |= kn_read_varint(&linker->reader) << (7 - KN_TAG_BITS);
    switch (*first & ((1 << KN_TAG_BITS) - 1)) {
    case KN_TAG_COPY:
        return payload < index ? linker->link->constants[payload] : JS_EXCEPTION;
    case KN_TAG_INT:
        return kn_int((int32_t)(payload >> 1 ^ -(payload & 1)));
    case KN_TAG_DOUBLE:
        return link_double(linker);
    case KN_TAG_FUNCTION:
        return payload < linker->header->function_count ? function_address(linker, payload) + 1
                                                        : JS_EXCEPTION;
    case KN_TAG_STATIC:
        return payload < linker->header->static_count
                   ? KN_STATIC(linker->link->first_static + payload)
                   : JS_EXCEPTION;
    case KN_TAG_KEYS:
        return link_keys(linker, payload);
    case KN_TAG_RUNTIME:
        return payload < KN_RUNTIME_COUNT ? linker->ctx->rom->runtime[payload] : JS_EXCEPTION;
    default:
        return JS_EXCEPTION;
    }
}

static const char *link_constants(Linker *linker) {
    for (uint32_t i = linker->header->string_count; i < linker->header->constant_count; i++) {
        linker->link->constants[i] = link_constant(linker, i);
        if (JS_IsException(linker->link->constants[i]) || linker->reader.failed)
            return "a constant is malformed";
    }
    return NULL;
}

static const char *link_function(Linker *linker, uint32_t index) {
    JSContext *ctx = linker->ctx;
    KnReader *reader = &linker->reader;
    uint32_t name = kn_read_varint(reader), window = kn_read_varint(reader);
    const KnFunctionHeader *header = (const void *)kn_read_bytes(reader, sizeof *header);
    if (!header || name >= linker->header->string_count || window > linker->header->constant_count)
        return "a function's header is malformed";
    bool captures = kn_read16(header->captures) != 0;
    *(KnCode *)kn_pointer(ctx, function_address(linker, index)) = (KnCode){
        .shape = captures ? KN_CODE : ctx->rom->function_shapes[header->flags & KN_FUNCTION_KIND],
        .name = linker->link->constants[name],
        .code = function_address(linker, index) + 1,
        .constants = linker->link_address + sizeof(KnLink) + window * sizeof(JSValue),
        .entry = reader_address(linker),
        .entry_bytes = header->flags & KN_FUNCTION_SLOW_ENTRY_FLAGS
                           ? KN_SLOW_ENTRY
                           : KN_FRAME_HEADER_BYTES + kn_read16(header->registers) * sizeof(JSValue),
    };
    kn_read_bytes(reader, kn_read24(header->code_size));
    for (uint32_t count = kn_read_varint(reader); count > 0 && !reader->failed; count--)
        kn_read_handler(reader);
    kn_read_bytes(reader, kn_read_varint(reader));
    if (index == 0 && captures)
        return "the main function has captures";
    return reader->failed ? "a function is cut short" : NULL;
}

static const char *link_image(Linker *linker) {
    const char *problem = link_strings(linker);
    if (!problem)
        problem = link_constants(linker);
    for (uint32_t i = 0; !problem && i < linker->header->function_count; i++)
        problem = link_function(linker, i);
    linker->link->sites = reader_address(linker);
    if (problem)
        return problem;
    for (uint32_t i = 0; !problem && i < linker->header->function_count; i++)
        problem =
            kn_verify_function(linker->ctx, linker->link, kn_link_functions(linker->link) + i);
    kn_cache_clear(linker->ctx);
    return problem;
}

/* ---- Loading ---- */

/* Link data must not depend on the heap, so where the heap already has one of the image's atoms,
 * the image's takes over. */
static void publish_image(JSContext *ctx, const Linker *linker) {
    const KnLink *link = linker->link;
    for (uint32_t i = 0; i < link->static_count; i++)
        kn_statics(ctx)[link->first_static + i] = JS_UNDEFINED;
    ctx->images = linker->link_address;
    bool superseded = false;
    for (uint32_t i = 0; i < link->string_count; i++)
        superseded |= kn_supersede_atom(ctx, link->constants[i]);
    if (superseded) {
        kn_collect(ctx, ctx->heap_start);
        kn_set_limits(ctx, 0);
    }
}

JSValue JS_LoadImage(JSContext *ctx, const uint8_t *buf, size_t buf_len, void *link_data) {
    if (((uintptr_t)buf | (uintptr_t)link_data) % 4 != 0)
        return JS_ThrowTypeError(ctx, "an image and its link data must be aligned to 4 bytes");
    if (JS_IsException(check_header(ctx, buf, buf_len)))
        return JS_EXCEPTION;
    const ImageHeader *header = (const void *)buf;
    Linker linker = {ctx, header, .reader = {buf + sizeof *header, buf + header->length, false}};
    KnAddress image = kn_map_memory(ctx, buf, header->length);
    if (link_data)
        linker.link_address = kn_map_memory(ctx, link_data, link_size(header));
    if (!image || (link_data && !linker.link_address))
        return JS_ThrowRangeError(ctx, "the context's images are spread over too much memory");

    uint32_t static_count = header->static_count + (header->static_count > 0);
    uint32_t fixed_bytes = static_count * sizeof(JSValue) + (link_data ? 0 : link_size(header));
    KnAddress fixed = kn_take_fixed(ctx, fixed_bytes);
    if (!fixed)
        return JS_EXCEPTION;
    if (!link_data)
        linker.link_address = fixed + static_count * sizeof(JSValue);
    linker.link = kn_pointer(ctx, linker.link_address);
    *linker.link = (KnLink){
        .previous = ctx->images,
        .image = image,
        .image_end = image + header->length,
        .first_static = (fixed - kn_heap_address(ctx, kn_statics(ctx))) / sizeof(JSValue),
        .static_count = static_count,
        .string_count = header->string_count,
        .constant_count = header->constant_count,
        .function_count = header->function_count,
    };
    linker.next_cell = function_address(&linker, header->function_count);
    linker.cells_end = linker.next_cell + header->cell_bytes;

    const char *problem = link_image(&linker);
    if (problem) {
        ctx->statics_end = fixed;
        return JS_ThrowTypeError(ctx, "the image is damaged: %s", problem);
    }
    publish_image(ctx, &linker);
    return function_address(&linker, 0) + 1;
}

JSValue JS_LoadBytecode(JSContext *ctx, const uint8_t *buf) {
    size_t length = JS_IsBytecode(buf, 4) ? kn_read32(buf + offsetof(ImageHeader, length)) : 0;
    return JS_LoadImage(ctx, buf, length, NULL);
}

const KnLink *kn_link_at(const JSContext *ctx, KnAddress address) {
    const KnLink *link = kn_newest_link(ctx);
    while (link && address - link->image >= link->image_end - link->image)
        link = kn_previous_link(ctx, link);
    return link;
}
