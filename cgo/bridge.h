/* What Go cannot do through kiln.h alone, or would need several calls into C for. */
#ifndef KILN_BRIDGE_H
#define KILN_BRIDGE_H

#include "kiln.h"
#include "kiln_profile.h"
#include "kiln_runtime.h"

/* In the order of Go's Kind. */
typedef enum {
    KILN_UNDEFINED,
    KILN_NULL,
    KILN_BOOLEAN,
    KILN_NUMBER,
    KILN_STRING,
    KILN_SYMBOL,
    KILN_BIGINT,
    KILN_OBJECT,
    KILN_FUNCTION,
} KilnKind;

typedef struct {
    double number;
    KilnKind kind;
} KilnDescription;

size_t kiln_host_overhead(void);
/* `handle` names the Go context in callbacks. */
JSContext *kiln_new_context(void *buffer, size_t size, uintptr_t handle, uint64_t seed);
/* Sends a context's output, hooks and interrupts to Go. */
void kiln_connect(JSContext *ctx, uintptr_t handle);
void kiln_start_stress(JSContext *ctx);
/* Allocates `count` roots that hold undefined, for free() after the context's end. */
JSGCRef *kiln_new_roots(JSContext *ctx, size_t count);

/* `value` is a reference. */
KilnDescription kiln_describe(JSContext *ctx, JSValue value);
/* `operands` are the addresses of roots: this, the function, then the arguments. A budget of 0 is
 * no budget. */
JSValue kiln_call(JSContext *ctx, const uintptr_t *operands, int flags, uint32_t budget);
JSValue kiln_throw(JSContext *ctx, JSObjectClassEnum class_id, const char *text, size_t size);
/* Throws the error that an interrupt gives, which JavaScript cannot catch. */
JSValue kiln_throw_interrupt(JSContext *ctx);
/* Writes a thrown value to the stream KILN_REPORT. */
void kiln_report(JSContext *ctx, JSValue error);

void kiln_report_string(JSContext *ctx, JSValue string);

typedef struct {
    JSHostHooks hooks;
    JSProfiler profiler;
} KilnProfiler;

KilnProfiler *kiln_start_profile(JSContext *ctx, uint32_t byte_interval);
void kiln_stop_profile(JSContext *ctx, KilnProfiler *profiler);
void kiln_take_census(JSContext *ctx);

enum {
    KILN_STDOUT,
    KILN_STDERR,
    KILN_REPORT,
};

#endif
