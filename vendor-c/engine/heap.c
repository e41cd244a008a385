/* Shares the free space between the heap and the stack, and decides when to collect. */
#include "cache.h"
#include "collector.h"

/* A large buffer is collected before it is full, so that a small program stays in few pages. */
#define MIN_ALLOWANCE (2u << 20)
#define MAX_STACK_BYTES (8u << 20)
/* How much more the stack takes than it needs, to spare the next calls this path. */
#define STACK_STEP 256

#ifdef KILN_STRESS
#define STRESSED(ctx) ((ctx)->stress)
#define COUNTING_DOWN(ctx) ((ctx)->fail_countdown != 0)
#else
#define STRESSED(ctx) false
#define COUNTING_DOWN(ctx) false
#endif

static KnAddress lowest_frame(const JSContext *ctx) {
    return ctx->frame - ctx->pushed - ctx->promised;
}

static uint32_t free_bytes(const JSContext *ctx) {
    return lowest_frame(ctx) - KN_FRAME_HEADER_BYTES - ctx->heap_top;
}

void kn_set_limits(JSContext *ctx, uint32_t bytes) {
    uint32_t live = ctx->heap_top - ctx->heap_start + (ctx->stack_base - ctx->frame);
    uint32_t allowance = live > MIN_ALLOWANCE ? live : MIN_ALLOWANCE;
    uint32_t spare = free_bytes(ctx) - bytes;
    if (STRESSED(ctx) || COUNTING_DOWN(ctx))
        allowance = 0;
    ctx->stack_limit = lowest_frame(ctx);
    ctx->heap_limit = ctx->heap_top + bytes + (allowance < spare ? allowance : spare);
}

static void collect_garbage(JSContext *ctx) {
    KnAddress start = ctx->statics_end;
    if (STRESSED(ctx) && free_bytes(ctx) > 1024)
        start += (ctx->collections & 15) * 4;
    kn_collect(ctx, start);
}

static bool collect_for(JSContext *ctx, uint32_t bytes) {
    collect_garbage(ctx);
    if (bytes > free_bytes(ctx) || (STRESSED(ctx) && ctx->collections % 16 == 0)) {
        kn_clear_suspended_registers(ctx);
        kn_clear_dead_registers(ctx);
        kn_collect(ctx, ctx->statics_end);
    }
    return bytes <= free_bytes(ctx);
}

bool kn_make_room(JSContext *ctx, uint32_t bytes) {
    bool found;
    if (COUNTING_DOWN(ctx) && --ctx->fail_countdown == 0)
        found = false;
    else if (COUNTING_DOWN(ctx) && !STRESSED(ctx) && bytes <= free_bytes(ctx))
        found = true;
    else
        found = bytes < ctx->heap_size && collect_for(ctx, bytes);
    kn_set_limits(ctx, found ? bytes : 0);
    return found;
}

static void throw_exhausted(JSContext *ctx) {
    uint32_t stack = ctx->stack_base - ctx->frame;
    bool deep = stack > ctx->heap_top - ctx->heap_start || stack >= MAX_STACK_BYTES / 2;
    kn_throw_fault(ctx, deep && stack > ctx->heap_size / 4 ? KN_STACK_OVERFLOW : KN_OUT_OF_MEMORY);
}

bool kn_reserve_slow(JSContext *ctx, uint32_t bytes) {
    if (kn_make_room(ctx, bytes))
        return true;
    throw_exhausted(ctx);
    return false;
}

JSValue kn_allocate_slow(JSContext *ctx, uint32_t bytes) {
    return kn_reserve_slow(ctx, bytes) ? kn_take(ctx, bytes) : JS_EXCEPTION;
}

const void *kn_reserve_for_copy(JSContext *ctx, uint32_t bytes, const void *source, uint32_t size) {
    uintptr_t offset = (uintptr_t)source - (uintptr_t)kn_heap_pointer(ctx, ctx->heap_start);
    if (offset >= ctx->heap_top - ctx->heap_start || kn_has_room(ctx, bytes))
        return source;
    kn_clear_dead_registers(ctx);
    KnAddress moved = kn_collect_keeping(ctx, ctx->statics_end, ctx->heap_start + offset, size);
    bool found = bytes <= free_bytes(ctx);
    kn_set_limits(ctx, found ? bytes : 0);
    if (found)
        return kn_heap_pointer(ctx, moved);
    throw_exhausted(ctx);
    return NULL;
}

bool kn_grow_stack(JSContext *ctx, KnAddress base, uint32_t bytes) {
    if (ctx->stack_base - base + bytes > MAX_STACK_BYTES) {
        kn_throw_fault(ctx, KN_STACK_OVERFLOW);
        return false;
    }
    uint32_t covered = base - lowest_frame(ctx);
    uint32_t extra = bytes > covered ? bytes - covered : 0;
    if (extra > free_bytes(ctx)) {
        bool found = collect_for(ctx, extra);
        kn_set_limits(ctx, 0);
        if (!found) {
            throw_exhausted(ctx);
            return false;
        }
    }
    uint32_t step = (free_bytes(ctx) - extra) / 8 & ~3u;
    ctx->stack_limit = lowest_frame(ctx) - extra - (step < STACK_STEP ? step : STACK_STEP);
    if (ctx->heap_limit > ctx->stack_limit - KN_FRAME_HEADER_BYTES)
        ctx->heap_limit = ctx->stack_limit - KN_FRAME_HEADER_BYTES;
    return true;
}

KnAddress kn_take_fixed(JSContext *ctx, uint32_t bytes) {
    if (bytes > free_bytes(ctx) && !kn_reserve_slow(ctx, bytes))
        return 0;
    KnAddress fixed = ctx->statics_end;
    if (ctx->heap_top == ctx->heap_start)
        ctx->heap_start = ctx->heap_top = fixed + bytes;
    else if (bytes > 0)
        kn_collect(ctx, fixed + bytes);
    ctx->statics_end += bytes;
    kn_set_limits(ctx, 0);
    return fixed;
}

void JS_GC(JSContext *ctx) {
    kn_clear_dead_registers(ctx);
    collect_garbage(ctx);
    kn_set_limits(ctx, 0);
}

void JS_GetMemoryUsage(JSContext *ctx, JSMemoryUsage *usage) {
    usage->heap_size = ctx->heap_size;
    usage->reserved = kn_scratch_size(ctx->heap_size);
    usage->used = ctx->heap_size - usage->reserved - free_bytes(ctx);
    usage->collections = ctx->collections;
}

/* ---- Plain cells ---- */

static void fill_with_holes(JSValue *item, const JSValue *end) {
    while (item < end)
        *item++ = KN_HOLE;
}

JSValue kn_new_values(JSContext *ctx, uint32_t count) {
    return kn_resize_values(ctx, kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES), count);
}

JSValue kn_resize_values(JSContext *ctx, JSValue values, uint32_t count) {
    if (count > KN_MAX_COUNT)
        return JS_ThrowOutOfMemory(ctx);
    uint32_t bytes = sizeof(KnValues) + count * sizeof(JSValue);
    if (!KN_RESERVE(bytes, &values))
        return JS_EXCEPTION;
    JSValue resized = kn_take(ctx, bytes);
    KN_CELL(KnValues, resized)->header = KN_HEADER(KN_VALUES, count);
    const JSValue *source = kn_items(ctx, values);
    JSValue *target = kn_items(ctx, resized);
    uint32_t kept = kn_count(ctx, values) < count ? kn_count(ctx, values) : count;
    kn_copy_values(target, source, kept);
    fill_with_holes(target + kept, target + count);
    return resized;
}

JSValue kn_new_bytes(JSContext *ctx, uint32_t size) {
    uint32_t words = size / 4 + (size % 4 != 0);
    if (words > KN_MAX_COUNT)
        return JS_ThrowOutOfMemory(ctx);
    JSValue cell = kn_allocate(ctx, sizeof(KnBytes) + words * 4);
    if (!JS_IsException(cell))
        KN_CELL(KnBytes, cell)->header = KN_HEADER(KN_BYTES, words);
    return cell;
}
