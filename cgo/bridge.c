#include "bridge.h"

#include <stdlib.h>

#include "../vendor-c/engine/frame.h"
#include "_cgo_export.h"

static uintptr_t handle_of(JSContext *ctx) {
    return (uintptr_t)JS_GetContextOpaque(ctx);
}

static void write_output(void *opaque, const void *text, size_t size) {
    kilnWrite((uintptr_t)opaque, KILN_STDOUT, (void *)text, size);
}

static void write_error(void *opaque, const void *text, size_t size) {
    kilnWrite((uintptr_t)opaque, KILN_STDERR, (void *)text, size);
}

static void write_report(void *opaque, const void *text, size_t size) {
    kilnWrite((uintptr_t)opaque, KILN_REPORT, (void *)text, size);
}

static double read_date(void *opaque) {
    return kilnDate((uintptr_t)opaque);
}

static double read_monotonic(void *opaque) {
    return kilnUptime((uintptr_t)opaque);
}

static JSValue compile(JSContext *ctx, JSValue source) {
    return kilnCompile(handle_of(ctx), source);
}

static JSValue call_go(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv, JSValue index) {
    return kilnCall(handle_of(ctx), JS_VALUE_GET_INT(index), *this_val, argc & ~FRAME_CF_CTOR,
                    argv);
}

static int should_stop(JSContext *ctx KN_UNUSED, void *opaque) {
    return kilnShouldStop((uintptr_t)opaque);
}

static const JSHostHooks hooks = {
    .now = read_date,
    .monotonic = read_monotonic,
    .write_error = write_error,
    .compile = compile,
    .call = call_go,
};

size_t kiln_host_overhead(void) {
    return JS_HOST_OVERHEAD;
}

void kiln_connect(JSContext *ctx, uintptr_t handle) {
    JS_SetContextOpaque(ctx, (void *)handle);
    JS_SetLogFunc(ctx, write_output);
    JS_SetHostHooks(ctx, &hooks);
    JS_SetInterruptHandler(ctx, should_stop);
}

JSContext *kiln_new_context(void *buffer, size_t size, uintptr_t handle, uint64_t seed) {
    JSContext *ctx = JS_NewContext(buffer, size, &js_stdlib);
    if (!ctx)
        return NULL;
    kiln_connect(ctx, handle);
    JS_SetRandomSeed(ctx, seed);
    return ctx;
}

void kiln_start_stress(JSContext *ctx) {
    ctx->stress = true;
    JS_GC(ctx);
}

JSGCRef *kiln_new_roots(JSContext *ctx, size_t count) {
    JSGCRef *roots = calloc(count, sizeof *roots);
    for (size_t i = 0; roots && i < count; i++)
        *JS_AddGCRef(ctx, &roots[i]) = JS_UNDEFINED;
    return roots;
}

KilnDescription kiln_describe(JSContext *ctx, JSValue value) {
    if (kn_is_double(ctx, value))
        return (KilnDescription){.kind = KILN_NUMBER, .number = kn_double_value(ctx, value)};
    return (KilnDescription){.kind = kn_is_string(ctx, value)     ? KILN_STRING
                                     : kn_is_symbol(ctx, value)   ? KILN_SYMBOL
                                     : kn_is_bigint(ctx, value)   ? KILN_BIGINT
                                     : kn_is_callable(ctx, value) ? KILN_FUNCTION
                                                                  : KILN_OBJECT};
}

JSValue kiln_call(JSContext *ctx, const uintptr_t *operands, int flags, uint32_t budget) {
    uint32_t count = (uint32_t)(flags & ~FRAME_CF_CTOR) + 2;
    if (JS_StackCheck(ctx, count))
        return JS_EXCEPTION;
    while (count > 0)
        JS_PushArg(ctx, ((const JSGCRef *)operands[--count])->val);
    return budget ? JS_CallBudget(ctx, flags, budget) : JS_Call(ctx, flags);
}

JSValue kiln_throw(JSContext *ctx, JSObjectClassEnum class_id, const char *text, size_t size) {
    return JS_ThrowError(ctx, class_id, "%.*s", (int)size, text);
}

JSValue kiln_throw_interrupt(JSContext *ctx) {
    return kn_throw_fault(ctx, KN_INTERRUPTED);
}

void kiln_report(JSContext *ctx, JSValue error) {
    JS_WriteError(ctx, error, write_report, JS_GetContextOpaque(ctx));
}

void kiln_report_string(JSContext *ctx, JSValue string) {
    kn_write_string(ctx, string, write_report, JS_GetContextOpaque(ctx));
}

static void take_sample(JSContext *ctx, const uint32_t *positions, uint32_t count, JS_BOOL timed,
                        uint32_t bytes) {
    kilnSample(handle_of(ctx), (uint32_t *)positions, count, timed, bytes);
}

KilnProfiler *kiln_start_profile(JSContext *ctx, uint32_t byte_interval) {
    KilnProfiler *profiled = malloc(sizeof *profiled);
    if (!profiled)
        return NULL;
    *profiled = (KilnProfiler){hooks, {.byte_interval = byte_interval, .sample = take_sample}};
    profiled->hooks.profiler = &profiled->profiler;
    JS_SetHostHooks(ctx, &profiled->hooks);
    return profiled;
}

void kiln_stop_profile(JSContext *ctx, KilnProfiler *profiler) {
    JS_SetHostHooks(ctx, &hooks);
    free(profiler);
}

static void count_cells(JSContext *ctx, const char *kind, size_t length, uint32_t count,
                        uint32_t bytes) {
    kilnCensus(handle_of(ctx), (char *)kind, length, count, bytes);
}

void kiln_take_census(JSContext *ctx) {
    JS_TakeCensus(ctx, count_cells);
}
