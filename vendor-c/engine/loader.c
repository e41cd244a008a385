/* Loads images. Nothing of an image is visible to the context until all of it has passed. */
#include "collector.h"
#include "linker.h"

#define IMAGE_MAGIC 0x4e4c494b
#define MAX_IMAGE_BYTES (64u << 20)

JS_BOOL JS_IsBytecode(const uint8_t *buf, size_t buf_len) {
    return buf_len >= sizeof(uint32_t) && kn_read32(buf) == IMAGE_MAGIC;
}

/* Every counted thing takes at least a byte of the image, which bounds the link data. */
static bool counts_are_plausible(const KnImageHeader *header) {
    return header->length >= sizeof(KnImageHeader) && header->length <= MAX_IMAGE_BYTES &&
           header->constant_count <= header->length &&
           header->string_count <= header->constant_count &&
           header->function_count - 1 < header->length / sizeof(KnFunctionHeader) &&
           header->static_count <= header->length && header->cell_bytes <= header->length * 8 &&
           header->snapshot_bytes <= MAX_IMAGE_BYTES * 4 &&
           (header->cell_bytes | header->snapshot_bytes) % 4 == 0;
}

static uint32_t size_before_snapshot(const KnImageHeader *header) {
    return sizeof(KnLink) + header->constant_count * sizeof(JSValue) +
           header->function_count * sizeof(KnCode) + header->cell_bytes;
}

uint32_t kn_link_size(const KnImageHeader *header) {
    uint32_t bytes = size_before_snapshot(header) + header->snapshot_bytes;
    return (bytes + 2 * sizeof(KnSeal) - 1) & -(uint32_t)sizeof(KnSeal);
}

size_t JS_LinkDataSize(const uint8_t *buf, size_t buf_len) {
    KnImageHeader header;
    if (!JS_IsBytecode(buf, buf_len) || buf_len < sizeof header)
        return 0;
    memcpy(&header, buf, sizeof header);
    bool usable = header.version == KN_IMAGE_VERSION && header.length <= buf_len &&
                  counts_are_plausible(&header);
    return usable ? kn_link_size(&header) : 0;
}

static JSValue check_header(JSContext *ctx, const uint8_t *buf, size_t length) {
    const KnImageHeader *header = (const void *)buf;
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
    if (header->snapshot && !(KN_SNAPSHOTS && ctx->rom->snapshots))
        return JS_ThrowTypeError(ctx, "KILN_NO_OPTIONAL leaves out snapshots");
    return JS_UNDEFINED;
}

static void place_link(KnLinker *linker, KnAddress address) {
    linker->address = address;
    if (KN_SNAPSHOTS && linker->header->snapshot)
        linker->link.snapshot = address + size_before_snapshot(linker->header);
}

bool kn_plan_link(KnLinker *linker, JSContext *ctx, const uint8_t *image, size_t length,
                  const void *link_data) {
    if (((uintptr_t)image | (uintptr_t)link_data) % 4 != 0) {
        JS_ThrowTypeError(ctx, "an image or its link data is not aligned");
        return false;
    }
    if (JS_IsException(check_header(ctx, image, length)))
        return false;
    const KnImageHeader *header = (const void *)image;
    const KnLink *previous = kn_newest_link(ctx);
    KnAddress start = kn_map_memory(ctx, image, header->length);
    linker->ctx = ctx;
    linker->header = header;
    linker->link = (KnLink){
        .previous = ctx->images,
        .image = start,
        .sites = start + header->sites,
        .image_end = start + header->length,
        .first_static =
            (ctx->statics_end - kn_heap_address(ctx, kn_statics(ctx))) / sizeof(JSValue),
        .static_count = header->static_count + ((header->static_count | header->snapshot) != 0),
        .string_count = header->string_count,
        .constant_count = header->constant_count,
        .function_count = header->function_count,
        .basis = kn_add_to_sum(previous ? previous->basis : ctx->rom->checksum, header->checksum),
        .rom_address = ctx->rom_address,
    };
    place_link(linker, link_data ? kn_map_memory(ctx, link_data, kn_link_size(header)) : 0);
    if (KN_SEGMENTED && (!start || (link_data && !linker->address))) {
        JS_ThrowRangeError(ctx, "the context's images are spread over too much memory");
        return false;
    }
    return true;
}

/* Link data must not depend on the heap, so where the heap already has one of the image's atoms,
 * the image's takes over. */
static void publish_strings(JSContext *ctx, KnAddress address) {
    const KnLink *link = kn_pointer(ctx, address);
    ctx->images = address;
    bool superseded = false;
    for (uint32_t i = 0; ctx->atoms != JS_UNDEFINED && i < link->string_count; i++)
        superseded |= kn_supersede_atom(ctx, link->constants[i]);
    if (superseded) {
        kn_collect(ctx, ctx->heap_start);
        kn_set_limits(ctx, 0);
    }
}

JSValue kn_publish_link(JSContext *ctx, KnAddress address) {
    const KnLink *link = kn_pointer(ctx, address);
    for (uint32_t i = 0; i < link->static_count; i++)
        kn_statics(ctx)[link->first_static + i] = JS_UNDEFINED;
    publish_strings(ctx, address);
    if (KN_SNAPSHOTS && link->snapshot)
        publish_strings(ctx, kn_frozen_strings(link));
    return kn_link_functions(link)->code;
}

static JS_BOOL write_to_memory(void *link_data, size_t offset, const void *bytes, size_t size) {
    memcpy((char *)link_data + offset, bytes, size);
    return true;
}

JSValue JS_LoadImage(JSContext *ctx, const uint8_t *buf, size_t buf_len, void *link_data) {
    KnLinker linker;
    if (!kn_plan_link(&linker, ctx, buf, buf_len, link_data))
        return JS_EXCEPTION;
    uint32_t static_bytes = linker.link.static_count * sizeof(JSValue);
    KnAddress fixed =
        kn_take_fixed(ctx, static_bytes + (link_data ? 0 : kn_link_size(linker.header)));
    if (!fixed)
        return JS_EXCEPTION;
    if (!link_data)
        place_link(&linker, fixed + static_bytes);
    linker.write = write_to_memory;
    linker.opaque = kn_pointer(ctx, linker.address);
    if (JS_IsException(kn_link(&linker))) {
        ctx->statics_end = fixed;
        return JS_EXCEPTION;
    }
    return kn_publish_link(ctx, linker.address);
}

JSValue JS_LoadBytecode(JSContext *ctx, const uint8_t *buf) {
    size_t length = JS_IsBytecode(buf, 4) ? kn_read32(buf + offsetof(KnImageHeader, length)) : 0;
    return JS_LoadImage(ctx, buf, length, NULL);
}

const KnLink *kn_link_at(const JSContext *ctx, KnAddress address) {
    const KnLink *link = kn_newest_link(ctx);
    while (link && address - link->image >= link->image_end - link->image)
        link = kn_previous_link(ctx, link);
    return link;
}
