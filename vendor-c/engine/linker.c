/* Verifies an image, and derives its link data. That is written in order and only once, through a
 * small buffer, so it can go to flash; what a later part needs of an earlier one is read back. */
#include "linker.h"
#include "cache.h"

uint32_t kn_crc32(uint32_t crc, const void *bytes, size_t size) {
    static const uint32_t nibbles[16] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac,
                                         0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
                                         0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
                                         0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
    crc = ~crc;
    for (const uint8_t *byte = bytes, *end = byte + size; byte < end;) {
        crc ^= *byte++;
        crc = crc >> 4 ^ nibbles[crc & 15];
        crc = crc >> 4 ^ nibbles[crc & 15];
    }
    return ~crc;
}

/* ---- The stream ---- */

void kn_flush_link(KnLinker *linker) {
    uint32_t offset = linker->written_words * 4, size = linker->buffered_words * 4;
    if (KN_SNAPSHOTS && offset + size > kn_link_size(linker->header))
        linker->write_failed = true;
    if (size > 0 && !linker->write_failed)
        linker->write_failed =
            !linker->write(linker->opaque, offset, linker->buffer, size) ||
            memcmp(kn_pointer(linker->ctx, linker->address + offset), linker->buffer, size) != 0;
    linker->written_words += linker->buffered_words;
    linker->buffered_words = 0;
}

void kn_emit_word(KnLinker *linker, uint32_t word) {
    linker->sum = kn_add_to_sum(linker->sum, word);
    linker->buffer[linker->buffered_words++] = word;
    if (linker->buffered_words == KN_LINK_BUFFER_WORDS)
        kn_flush_link(linker);
}

void kn_emit_words(KnLinker *linker, const void *words, uint32_t size) {
    for (uint32_t i = 0; i < size / 4; i++)
        kn_emit_word(linker, ((const KnWord *)words)[i]);
}

uint32_t kn_emitted_word(const KnLinker *linker, uint32_t index) {
    if (index >= linker->written_words)
        return linker->buffer[index - linker->written_words];
    return linker->write_failed ? 0 : ((KnWord *)kn_pointer(linker->ctx, linker->address))[index];
}

static JSValue emitted_constant(const KnLinker *linker, uint32_t index) {
    return kn_emitted_word(linker, sizeof(KnLink) / 4 + index);
}

/* ---- Sections: each returns NULL, or what is wrong ---- */

KnAddress kn_reader_address(const KnLinker *linker) {
    return linker->link.image + (uint32_t)(linker->reader.next - (const uint8_t *)linker->header);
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

const char *kn_link_strings(KnLinker *linker, uint32_t count) {
    JSContext *ctx = linker->ctx;
    JSValue previous = 0;
    for (uint32_t i = 0; i < count; i++) {
        JSValue string = kn_reader_address(linker) + 1;
        const uint8_t *cell = kn_read_bytes(&linker->reader, sizeof(KnFlatString));
        if (!cell || (cell[0] & ~(KN_STRING_WIDE | KN_STRING_ATOM)) != KN_STRING ||
            !kn_read_bytes(&linker->reader,
                           kn_flat_size(kn_read24(cell + 1), cell[0] & KN_STRING_WIDE) -
                               sizeof(KnFlatString)) ||
            !is_canonical_string(ctx, string, previous))
            return "a string is malformed";
        kn_emit_word(linker, kn_flash_atom(ctx, previous = string));
    }
    return NULL;
}

KnAddress kn_function_address(const KnLinker *linker, uint32_t index) {
    return linker->address + sizeof(KnLink) + linker->header->constant_count * sizeof(JSValue) +
           index * sizeof(KnCode);
}

/* Returns JS_EXCEPTION if the header did not allow for it. */
static JSValue take_link_cell(KnLinker *linker, uint32_t bytes) {
    linker->next_cell += bytes;
    uint32_t taken =
        linker->next_cell - kn_function_address(linker, linker->header->function_count);
    return taken > linker->header->cell_bytes ? JS_EXCEPTION : linker->next_cell - bytes + 1;
}

static JSValue link_double(KnLinker *linker, bool emits_cell) {
    const uint8_t *bytes = kn_read_bytes(&linker->reader, sizeof(double));
    if (emits_cell) {
        kn_emit_word(linker, KN_DOUBLE);
        kn_emit_word(linker, kn_read32(bytes));
        kn_emit_word(linker, kn_read32(bytes + 4));
    }
    return take_link_cell(linker, sizeof(KnDouble));
}

static JSValue link_keys(KnLinker *linker, uint32_t count, bool emits_cell) {
    if (count - 1 >= KN_MAX_LITERAL_KEYS)
        return JS_EXCEPTION;
    if (emits_cell)
        kn_emit_word(linker, KN_HEADER(KN_KEYS, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = kn_read_varint(&linker->reader);
        if (index >= linker->header->string_count)
            return JS_EXCEPTION;
        if (!emits_cell)
            continue;
        KnKey key = emitted_constant(linker, index);
        if (!kn_is_atom(linker->ctx, key))
            return JS_EXCEPTION;
        for (uint32_t back = 1; back <= i; back++) {
            if (kn_emitted_word(linker, linker->written_words + linker->buffered_words - back) ==
                key)
                return JS_EXCEPTION;
        }
        kn_emit_word(linker, key);
    }
    for (uint32_t i = 0; emits_cell && i < count; i += 4)
        kn_emit_word(linker, KN_PLAIN * 0x01010101u);
    return take_link_cell(linker, sizeof(KnKeys) + count * sizeof(KnKey) + ((count + 3) & ~3u));
}

static JSValue link_constant(KnLinker *linker, uint32_t index, bool emits_cell) {
    const uint8_t *first = kn_read_bytes(&linker->reader, 1);
    if (!first)
        return JS_EXCEPTION;
    uint32_t payload = (*first & 0x7f) >> KN_TAG_BITS;
    if (*first & 0x80)
        payload |= kn_read_varint(&linker->reader) << (7 - KN_TAG_BITS);
    switch (*first & ((1 << KN_TAG_BITS) - 1)) {
    case KN_TAG_COPY:
        return payload < index ? emitted_constant(linker, payload) : JS_EXCEPTION;
    case KN_TAG_INT:
        return kn_int((int32_t)(payload >> 1 ^ -(payload & 1)));
    case KN_TAG_DOUBLE:
        return link_double(linker, emits_cell);
    case KN_TAG_FUNCTION:
        return payload < linker->header->function_count ? kn_function_address(linker, payload) + 1
                                                        : JS_EXCEPTION;
    case KN_TAG_STATIC:
        return payload < linker->header->static_count
                   ? KN_STATIC(linker->link.first_static + payload)
                   : JS_EXCEPTION;
    case KN_TAG_KEYS:
        return link_keys(linker, payload, emits_cell);
    case KN_TAG_RUNTIME:
        return payload < KN_RUNTIME_COUNT ? linker->ctx->rom->runtime[payload] : JS_EXCEPTION;
    default:
        return JS_EXCEPTION;
    }
}

/* The section is read twice: for the constants, and later for their cells. */
static const char *link_constants(KnLinker *linker, bool emits_cells) {
    linker->next_cell = kn_function_address(linker, linker->header->function_count);
    for (uint32_t i = linker->header->string_count; i < linker->header->constant_count; i++) {
        JSValue constant = link_constant(linker, i, emits_cells);
        if (JS_IsException(constant) || linker->reader.failed)
            return "a constant is malformed";
        if (!emits_cells)
            kn_emit_word(linker, constant);
    }
    return NULL;
}

static const char *link_function(KnLinker *linker, uint32_t index) {
    JSContext *ctx = linker->ctx;
    KnReader *reader = &linker->reader;
    uint32_t name = kn_read_varint(reader), window = kn_read_varint(reader);
    const KnFunctionHeader *header = (const void *)kn_read_bytes(reader, sizeof *header);
    if (!header || name >= linker->header->string_count || window > linker->header->constant_count)
        return "a function's header is malformed";
    bool captures = kn_read16(header->captures) != 0;
    KnCode code = {
        .shape = captures ? KN_CODE : ctx->rom->function_shapes[header->flags & KN_FUNCTION_KIND],
        .name = emitted_constant(linker, name),
        .code = kn_function_address(linker, index) + 1,
        .constants = linker->address + sizeof(KnLink) + window * sizeof(JSValue),
        .entry = kn_reader_address(linker),
        .entry_bytes = header->flags & KN_FUNCTION_SLOW_ENTRY_FLAGS
                           ? KN_SLOW_ENTRY
                           : KN_FRAME_HEADER_BYTES + kn_read16(header->registers) * sizeof(JSValue),
    };
    kn_emit_words(linker, &code, sizeof code);
    kn_read_bytes(reader, kn_read24(header->code_size));
    for (uint32_t count = kn_read_varint(reader); count > 0 && !reader->failed; count--)
        kn_read_handler(reader);
    kn_read_bytes(reader, kn_read_varint(reader));
    if (index == 0 && captures)
        return "the main function has captures";
    return reader->failed ? "a function is cut short" : NULL;
}

static const char *link_sections(KnLinker *linker) {
    const KnImageHeader *header = linker->header;
    const uint8_t *image = (const uint8_t *)header, *end = image + header->length;
    const size_t checked = offsetof(KnImageHeader, string_count);
    if (kn_crc32(0, image + checked, header->length - checked) != header->checksum)
        return "its checksum is wrong";
    linker->reader = (KnReader){image + sizeof *header, end, false};
    kn_emit_words(linker, &linker->link, sizeof(KnLink));
    const char *problem = kn_link_strings(linker, header->string_count);
    const uint8_t *constants = linker->reader.next;
    if (!problem)
        problem = link_constants(linker, false);
    for (uint32_t i = 0; !problem && i < header->function_count; i++)
        problem = link_function(linker, i);
    if (problem)
        return problem;
    if (kn_reader_address(linker) != linker->link.sites)
        return "its header is impossible";
    linker->reader.next = constants;
    problem = link_constants(linker, true);
    return KN_SNAPSHOTS && !problem && header->snapshot ? kn_frozen_link(linker) : problem;
}

static const char *verify_link_data(const KnLinker *linker) {
    const KnLink *link = kn_pointer(linker->ctx, linker->address);
    const char *problem = NULL;
    for (uint32_t i = 0; !problem && i < link->function_count; i++)
        problem = kn_verify_function(linker->ctx, link, kn_link_functions(link) + i);
    kn_cache_clear(linker->ctx);
    return KN_SNAPSHOTS && !problem && link->snapshot ? kn_frozen_verify(linker) : problem;
}

JSValue kn_link(KnLinker *linker) {
    linker->written_words = linker->buffered_words = linker->sum = 0;
    linker->write_failed = false;
    const char *problem = link_sections(linker);
    uint32_t sealed_words = (kn_link_size(linker->header) - sizeof(KnSeal)) / 4;
    while (!problem && linker->written_words + linker->buffered_words < sealed_words)
        kn_emit_word(linker, 0);
    if (!problem)
        kn_flush_link(linker);
    if (!problem && !linker->write_failed)
        problem = verify_link_data(linker);
    if (!problem) {
        KnSeal seal = {KN_SEAL_MAGIC, linker->header->checksum, linker->address, linker->sum};
        kn_emit_words(linker, &seal, sizeof seal);
        kn_flush_link(linker);
    }
    if (KN_SNAPSHOTS && problem == kn_thrown_problem)
        return JS_EXCEPTION;
    if (linker->write_failed)
        return JS_ThrowInternalError(linker->ctx, "cannot write the link data");
    return problem ? JS_ThrowTypeError(linker->ctx, "the image is damaged: %s", problem)
                   : JS_UNDEFINED;
}
