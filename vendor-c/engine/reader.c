/* Reads the variable-length parts of an image. */
#include "image.h"

uint32_t kn_read_varint(KnReader *reader) {
    uint32_t value = 0;
    for (uint32_t shift = 0; shift < 32 && reader->next < reader->end; shift += 7) {
        uint32_t byte = *reader->next++;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

int32_t kn_read_signed_varint(KnReader *reader) {
    uint32_t zigzag = kn_read_varint(reader);
    return (int32_t)(zigzag >> 1 ^ -(zigzag & 1));
}

const uint8_t *kn_read_bytes(KnReader *reader, uint32_t count) {
    if (reader->failed || count > (size_t)(reader->end - reader->next)) {
        reader->failed = true;
        return NULL;
    }
    reader->next += count;
    return reader->next - count;
}

uint32_t kn_open_handlers(const JSContext *ctx, const KnCode *code, KnReader *reader) {
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    /* The loader has read them once within the image's bounds. */
    *reader = (KnReader){.next = (const uint8_t *)(header + 1) + kn_read24(header->code_size),
                         .end = (const uint8_t *)UINTPTR_MAX};
    return kn_read_varint(reader);
}

KnHandler kn_read_handler(KnReader *reader) {
    KnHandler handler;
    handler.start = kn_read_varint(reader);
    handler.end = kn_read_varint(reader);
    handler.target = kn_read_varint(reader);
    handler.destination = kn_read_varint(reader);
    return handler;
}
