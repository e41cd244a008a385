/* Views and UTF-8, for the optional parts of the library. Only library/bytes.ts and its users call
 * these, with arguments that they have checked. */
#include "bytes.h"
#include "array.h"

KN_NATIVE(js_bytes_buffer_of) {
    return kn_view_buffer(ctx, argv[0]);
}

/* (classId, buffer, model): a view with the place and length of the model. */
KN_NATIVE(js_bytes_view_like) {
    const KnTypedArray *model = KN_CELL(KnTypedArray, argv[2]);
    return kn_new_view(ctx, kn_int_value(argv[0]), JS_UNDEFINED, argv[1], model->offset >> 1,
                       kn_typed_length(ctx, argv[2]));
}

/* A Uint8Array over the bytes of any buffer or view. */
KN_NATIVE(js_bytes_of) {
    size_t size;
    if (!JS_ReadArrayBuffer(ctx, &size, argv[0]))
        return JS_EXCEPTION;
    int class_id = kn_class_of(ctx, argv[0]);
    if (class_id == JS_CLASS_UINT8_ARRAY)
        return argv[0];
    uint32_t offset = 0;
    JSValue buffer = argv[0];
    if (class_id != JS_CLASS_ARRAY_BUFFER) {
        offset = KN_CELL(KnTypedArray, argv[0])->offset >> 1;
        buffer = kn_view_buffer(ctx, argv[0]);
    }
    return kn_new_view(ctx, JS_CLASS_UINT8_ARRAY, JS_UNDEFINED, buffer, offset, (uint32_t)size);
}

/* (target, offset, source, start, end). A program may have detached either array meanwhile. */
KN_NATIVE(js_bytes_move) {
    uint32_t offset = argv[1] >> 1, start = argv[3] >> 1, end = argv[4] >> 1;
    uint32_t room = kn_typed_length(ctx, argv[0]), length = kn_typed_length(ctx, argv[2]);
    if (end > length)
        end = length;
    if (offset >= room || start >= end)
        return JS_UNDEFINED;
    uint32_t count = end - start < room - offset ? end - start : room - offset;
    memmove(kn_typed_bytes(ctx, argv[0]) + offset, kn_typed_bytes(ctx, argv[2]) + start, count);
    kn_charge_elements(ctx, count / 4);
    return JS_UNDEFINED;
}

/* (text, index, bytes, offset): encodes whole characters while they fit, or without bytes only
 * measures them. Returns the units read, shifted left by 16, and the bytes written. */
KN_NATIVE(js_bytes_encode_step) {
    if (argv[2] != JS_UNDEFINED && !kn_open_view(ctx, &argv[2]))
        return JS_EXCEPTION;
    KnText text = kn_text(ctx, argv[0]);
    uint32_t start = (uint32_t)kn_int_value(argv[1]), index = start, written = 0, room = UINT32_MAX;
    uint8_t *target = NULL;
    if (argv[2] != JS_UNDEFINED) {
        target = kn_typed_bytes(ctx, argv[2]) + kn_int_value(argv[3]);
        room = kn_typed_length(ctx, argv[2]) - (uint32_t)kn_int_value(argv[3]);
    }
    while (index < text.length && index - start < KN_UTF8_STEP) {
        uint32_t unit = kn_text_at(text, index);
        if (unit < 0x80 && written < room) {
            if (target)
                target[written] = (uint8_t)unit;
            written++;
            index++;
            continue;
        }
        uint8_t encoded[4];
        uint32_t next = index, length = kn_encode_utf8(&text, &next, encoded);
        if (length > room - written)
            break;
        if (target)
            kn_copy_bytes(target + written, encoded, length);
        written += length;
        index = next;
    }
    kn_charge(ctx, written);
    return kn_int((int32_t)((index - start) << 16 | written));
}

/* (bytes, start, end, strict): the text, or undefined if it is strict and the bytes are malformed.
 */
KN_NATIVE(js_bytes_decode_step) {
    uint32_t index = (uint32_t)kn_int_value(argv[1]), end = (uint32_t)kn_int_value(argv[2]);
    KN_BUILDER(builder);
    kn_builder_reserve(ctx, &builder, end - index, false);
    kn_charge(ctx, end - index);
    for (const uint8_t *ascii = kn_typed_bytes(ctx, argv[0]);
         index < end && ascii[index] < 0x80 && builder.length < builder.capacity;)
        kn_append_unit(ctx, &builder, ascii[index++]);
    while (index < end) {
        const uint8_t *bytes = kn_typed_bytes(ctx, argv[0]), *first = bytes + index, *next = first;
        uint32_t code_point = kn_decode_utf8(&next, bytes + end);
        bool spelled_out = *first == 0xef && next - first == 3;
        if (code_point == KN_REPLACEMENT_CHARACTER && !spelled_out && argv[3] == JS_TRUE)
            return JS_UNDEFINED;
        index = (uint32_t)(next - bytes);
        kn_append_code_point(ctx, &builder, code_point);
    }
    return kn_builder_finish(ctx, &builder);
}
