/* Stack traces. Throwing records only code addresses; the line tables are read when a trace is
 * shown. They are not verified, so every index in them is checked here. */
#include "../include/kiln_profile.h"
#include "image.h"

/* Frames in ROM are not shown, but looking at them takes time. */
#define MAX_INSPECTED_FRAMES 64
#define MAX_INLINE_DEPTH 8

uint32_t kn_record_trace(const JSContext *ctx, KnAddress *positions, uint32_t capacity,
                         bool skip_constructors) {
    uint32_t count = 0;
    KnAddress frame = ctx->frame, pc = ctx->pc;
    for (int i = 0; i < MAX_INSPECTED_FRAMES && frame != ctx->stack_base && count < capacity; i++) {
        const JSValue *registers = kn_frame(ctx, frame);
        if (!(registers[KN_FRAME_LINK] & KN_LINK_STAGED) && !kn_in_rom(ctx, pc)) {
            const KnCode *code = kn_code_of(ctx, registers[KN_FRAME_CALLEE]);
            skip_constructors &= (kn_function_header(ctx, code)->flags & KN_FUNCTION_DERIVED) != 0;
            if (!skip_constructors)
                positions[count++] = pc == code->entry ? pc : pc - 1;
        }
        pc = registers[KN_FRAME_RETURN_PC];
        frame = kn_caller_frame(ctx, frame);
    }
    return count;
}

JSValue kn_new_trace(JSContext *ctx, const KnAddress *positions, uint32_t count) {
    JSValue trace = kn_new_bytes(ctx, count * sizeof(KnAddress));
    if (!JS_IsException(trace))
        kn_copy_values(KN_CELL(KnBytes, trace)->words, positions, count);
    return trace;
}

/* ---- Positions ---- */

typedef struct {
    uint32_t line, column, site;
} SourcePoint;

typedef struct {
    uint32_t name, file;
    SourcePoint call;
} InlinedSite;

static KnReader image_reader(const JSContext *ctx, const KnLink *link, const uint8_t *start) {
    return (KnReader){
        start, (const uint8_t *)kn_pointer(ctx, link->image) + (link->image_end - link->image),
        false};
}

static const KnCode *function_at(const KnLink *link, KnAddress position) {
    const KnCode *code = kn_link_functions(link);
    for (uint32_t count = link->function_count; count > 1; count -= count / 2) {
        if (code[count / 2].entry <= position)
            code += count / 2;
    }
    return code;
}

static SourcePoint find_point(const JSContext *ctx, const KnCode *code, KnAddress position,
                              uint32_t *file) {
    KnReader reader;
    for (uint32_t count = kn_open_handlers(ctx, code, &reader); count > 0; count--)
        kn_read_handler(&reader);
    uint32_t size = kn_read_varint(&reader);
    reader.end = reader.next + size;
    *file = kn_read_varint(&reader);
    SourcePoint point = {0, 0, 0};
    for (KnAddress pc = code->entry; reader.next < reader.end && !reader.failed;) {
        uint32_t head = *reader.next++, change = head >> 5;
        pc += (head & 31) + ((head & 31) == 31 ? kn_read_varint(&reader) : 0);
        if (pc > position && point.line != 0)
            break;
        if (change == 7)
            point.site = kn_read_varint(&reader);
        point.line += change < 6 ? change : (uint32_t)kn_read_signed_varint(&reader);
        point.column = kn_read_varint(&reader);
    }
    return point;
}

static InlinedSite find_site(const JSContext *ctx, const KnLink *link, uint32_t number) {
    KnReader reader = image_reader(ctx, link, kn_pointer(ctx, link->sites));
    InlinedSite site = {0};
    uint32_t count = kn_read_varint(&reader);
    for (uint32_t i = 0; i < number && i < count && !reader.failed; i++) {
        site.name = kn_read_varint(&reader);
        site.file = kn_read_varint(&reader);
        site.call.line = kn_read_varint(&reader);
        site.call.column = kn_read_varint(&reader);
        site.call.site = kn_read_varint(&reader);
    }
    return site;
}

static JSValue image_string(const JSContext *ctx, const KnLink *link, uint32_t index) {
    return index < link->string_count ? link->constants[index] : kn_empty_string(ctx);
}

uint32_t JS_DescribePosition(JSContext *ctx, uint32_t position, JSSourceFrame *frames,
                             uint32_t capacity) {
    const KnLink *link = kn_link_at(ctx, position);
    if (!link)
        return 0;
    const KnCode *code = function_at(link, position);
    uint32_t file, count = 0;
    SourcePoint start = find_point(ctx, code, code->entry, &file);
    SourcePoint point = find_point(ctx, code, position, &file);
    while (count < capacity) {
        InlinedSite site =
            point.site == 0 ? (InlinedSite){.file = file} : find_site(ctx, link, point.site);
        JSValue name = point.site == 0 ? code->name : image_string(ctx, link, site.name);
        frames[count++] =
            (JSSourceFrame){name, image_string(ctx, link, site.file), point.line, point.column,
                            point.site == 0 && start.site == 0 ? start.line : 0};
        if (site.call.line == 0)
            break;
        point = site.call;
    }
    return count;
}

/* ---- Text ---- */

/* Either a builder or a function that takes UTF-8. */
typedef struct {
    KnBuilder *builder;
    JSWriteFunc *write;
    void *opaque;
} TraceSink;

static void emit_text(JSContext *ctx, const TraceSink *sink, const char *text) {
    if (sink->builder)
        kn_append_ascii(ctx, sink->builder, text);
    else
        sink->write(sink->opaque, text, strlen(text));
}

static void emit_string(JSContext *ctx, const TraceSink *sink, JSValue string) {
    if (sink->builder)
        kn_append_value(ctx, sink->builder, string);
    else
        kn_write_string(ctx, string, sink->write, sink->opaque);
}

static void emit_coordinate(JSContext *ctx, const TraceSink *sink, uint32_t number) {
    char digits[KN_NUMBER_CHARS + 1] = ":";
    digits[1 + kn_format_int(digits + 1, (int32_t)(number & INT32_MAX))] = 0;
    emit_text(ctx, sink, digits);
}

static void emit_position(JSContext *ctx, const TraceSink *sink, KnAddress position) {
    JSSourceFrame frames[MAX_INLINE_DEPTH];
    const JSSourceFrame *end =
        frames + JS_DescribePosition(ctx, position, frames, MAX_INLINE_DEPTH);
    for (const JSSourceFrame *frame = frames; frame < end; frame++) {
        bool named = kn_string_length(ctx, frame->function) > 0;
        emit_text(ctx, sink, "\n    at ");
        emit_string(ctx, sink, frame->function);
        emit_text(ctx, sink, named ? " (" : "");
        emit_string(ctx, sink, frame->file);
        if (frame->line != 0) {
            emit_coordinate(ctx, sink, frame->line);
            emit_coordinate(ctx, sink, frame->column);
        }
        emit_text(ctx, sink, named ? ")" : "");
    }
}

KN_COLD void kn_write_trace(JSContext *ctx, const KnAddress *positions, uint32_t count,
                            JSWriteFunc *write, void *opaque) {
    for (uint32_t i = 0; i < count; i++)
        emit_position(ctx, &(TraceSink){NULL, write, opaque}, positions[i]);
}

KN_COLD JSValue kn_format_trace(JSContext *ctx, JSValue trace) {
    KN_KEEP(&trace);
    KN_BUILDER(builder);
    for (uint32_t i = 0; kn_is_kind(ctx, trace, KN_BYTES) && i < kn_count(ctx, trace); i++)
        emit_position(ctx, &(TraceSink){&builder, NULL, NULL}, KN_CELL(KnBytes, trace)->words[i]);
    return kn_builder_finish(ctx, &builder);
}
