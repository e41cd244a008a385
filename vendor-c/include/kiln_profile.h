/* Profiling, in an engine built with KILN_PROFILE. A context is profiled while its JSHostHooks have
 * a profiler, and then runs more slowly. */
#ifndef KILN_PROFILE_H
#define KILN_PROFILE_H

#include "kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

struct JSProfiler {
    /* Set this, from any thread or a timer's interrupt, for a sample after the running instruction.
     */
    int due;
    /* A sample is also taken once this many bytes have been allocated since the last. */
    uint32_t byte_interval;
    /* Receives the positions on the stack, innermost first, without the standard library's. `timed`
     * says that `due` was set. `bytes` is 0 unless the interval has passed. It may collect, and may
     * change byte_interval. */
    void (*sample)(JSContext *ctx, const uint32_t *positions, uint32_t count, JS_BOOL timed,
                   uint32_t bytes);

    /* The engine's own state, which starts as zeros. */
    uint32_t counted_top, last_frame, last_position;
};

typedef struct {
    /* Strings that never move. */
    JSValue function, file;
    uint32_t line, column;
    /* Where the function's code starts; 0 for an inlined call. */
    uint32_t first_line;
} JSSourceFrame;

/* Gives the frames that the source has at a position, innermost first: an inlined call has its
 * own. Returns how many it stored. */
uint32_t JS_DescribePosition(JSContext *ctx, uint32_t position, JSSourceFrame *frames,
                             uint32_t capacity);

/* Cells of one kind: objects of one shape with their properties and elements, or strings, say. */
typedef void JSCensusFunc(JSContext *ctx, const char *kind, size_t kind_length, uint32_t count,
                          uint32_t bytes);

/* Collects, and reports what is alive. A kind, which is UTF-8, may be reported several times. */
void JS_TakeCensus(JSContext *ctx, JSCensusFunc *report);

#ifdef __cplusplus
}
#endif

#endif
