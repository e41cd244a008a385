/* Creates contexts, and holds what the embedder gives them. */
#include "cache.h"
#include "collector.h"
#include "image.h"

_Static_assert(sizeof(JSContext) <= KN_STATICS_OFFSET, "KN_CONTEXT_BYTES is too small");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "images and ROM are little-endian");

#if KN_SEGMENTED
/* The largest buffer ends below this, so the address of an image does not depend on the buffer,
 * and link data serves any context. */
#define FIRST_OUTSIDE_SEGMENT ((JS_MAX_HEAP_SIZE >> KN_SEGMENT_SHIFT) + 4)

/* A segment is an aligned window of the host's address space, so neighbours share one. */
KnAddress kn_map_memory(JSContext *ctx, const void *start, size_t size) {
    uintptr_t first = (uintptr_t)start >> KN_SEGMENT_SHIFT;
    uintptr_t count = (((uintptr_t)start + size) >> KN_SEGMENT_SHIFT) - first + 1;
    for (uint32_t segment = start == ctx ? 1 : FIRST_OUTSIDE_SEGMENT;
         segment + count <= KN_SEGMENT_COUNT; segment++) {
        uintptr_t bias = (first - segment) << KN_SEGMENT_SHIFT;
        uint32_t end = segment;
        while (end < segment + count && (end >= ctx->segment_count || ctx->segments[end] == bias))
            end++;
        if (end < segment + count)
            continue;
        while (ctx->segment_count < end)
            ctx->segments[ctx->segment_count++] = bias;
        return (KnAddress)((uintptr_t)start - bias);
    }
    return 0;
}

static KnAddress map_buffer(JSContext *ctx, size_t size) {
    ctx->segments[0] = (uintptr_t)ctx->rom->words;
    ctx->segment_count = 1;
    KnAddress buffer = kn_map_memory(ctx, ctx, size);
    ctx->segment_count = FIRST_OUTSIDE_SEGMENT;
    ctx->heap_bias = (uintptr_t)ctx - buffer;
    return buffer;
}
#else
KnAddress kn_map_memory(JSContext *ctx KN_UNUSED, const void *start, size_t size KN_UNUSED) {
    return (KnAddress)(uintptr_t)start;
}

static KnAddress map_buffer(JSContext *ctx, size_t size) {
    return kn_map_memory(ctx, ctx, size);
}
#endif

JSContext *JS_NewContext(void *mem_start, size_t mem_size, const JSSTDLibraryDef *stdlib_def) {
    if (!mem_start || (uintptr_t)mem_start % sizeof(void *) != 0 ||
        mem_size < JS_MIN_HEAP_SIZE + JS_HOST_OVERHEAD ||
        mem_size > (size_t)JS_MAX_HEAP_SIZE + JS_HOST_OVERHEAD)
        return NULL;
    mem_size &= ~(size_t)3;
    JSContext *ctx = memset(mem_start, 0, sizeof(JSContext));
    ctx->rom = stdlib_def;
    ctx->names = stdlib_def->names;
    ctx->rom_address = KN_ROM_ADDRESS(stdlib_def->words, 0);
    ctx->array_shape = stdlib_def->class_shapes[JS_CLASS_ARRAY];
    ctx->string_shape = stdlib_def->class_shapes[JS_CLASS_STRING];
    ctx->atoms = ctx->user_objects = ctx->overlays = ctx->exception = JS_UNDEFINED;
    ctx->heap_size = (uint32_t)(mem_size - JS_HOST_OVERHEAD);
    JS_SetRandomSeed(ctx, 0);

    KnAddress buffer = map_buffer(ctx, mem_size);
    ctx->global_shape = kn_header(ctx, KN_ROM(globalThis));
    ctx->statics_end = buffer + KN_STATICS_OFFSET + stdlib_def->static_count * sizeof(JSValue);
    ctx->heap_start = ctx->heap_top = ctx->statics_end;
    ctx->frame = ctx->stack_base = buffer + (uint32_t)mem_size - kn_scratch_size(ctx->heap_size);
    ctx->cache = kn_heap_pointer(ctx, ctx->stack_base);
    for (uint32_t i = 0; i < stdlib_def->static_count; i++)
        kn_statics(ctx)[i] = JS_UNDEFINED;
    kn_reset_scratch(ctx);
    kn_set_limits(ctx, 0);
    return ctx;
}

void JS_FreeContext(JSContext *ctx) {
    while (ctx->user_objects != JS_UNDEFINED) {
        JSValue object = ctx->user_objects;
        ctx->user_objects = KN_CELL(KnUserObject, object)->next;
        kn_finalize(ctx, object);
    }
}

void JS_SetContextOpaque(JSContext *ctx, void *opaque) {
    ctx->opaque = opaque;
}

void *JS_GetContextOpaque(JSContext *ctx) {
    return ctx->opaque;
}

void JS_SetInterruptHandler(JSContext *ctx, JSInterruptHandler *interrupt_handler) {
    ctx->interrupt = interrupt_handler;
}

void JS_SetLogFunc(JSContext *ctx, JSWriteFunc *write_func) {
    ctx->write = write_func;
}

void JS_SetHostHooks(JSContext *ctx, const JSHostHooks *hooks) {
    ctx->hooks = hooks;
}

void JS_SetRandomSeed(JSContext *ctx, uint64_t seed) {
    /* Spreads small seeds over both words, and never leaves them both zero. */
    ctx->random_state[0] = ((uint32_t)seed + 1) * 0x9e3779b1u;
    ctx->random_state[1] = (((uint32_t)(seed >> 32) ^ ctx->random_state[0]) * 0x85ebca6bu) | 1;
}

JSValue *JS_PushGCRef(JSContext *ctx, JSGCRef *ref) {
    *ref = (JSGCRef){JS_UNDEFINED, ctx->pushed_refs};
    ctx->pushed_refs = ref;
    return &ref->val;
}

JSValue JS_PopGCRef(JSContext *ctx, JSGCRef *ref) {
    ctx->pushed_refs = ref->prev;
    return ref->val;
}

JSValue *JS_AddGCRef(JSContext *ctx, JSGCRef *ref) {
    *ref = (JSGCRef){JS_UNDEFINED, ctx->added_refs};
    ctx->added_refs = ref;
    return &ref->val;
}

void JS_DeleteGCRef(JSContext *ctx, JSGCRef *ref) {
    for (JSGCRef **next = &ctx->added_refs; *next; next = &(*next)->prev) {
        if (*next == ref) {
            *next = ref->prev;
            return;
        }
    }
}
