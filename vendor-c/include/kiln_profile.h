/* Profiling, in an engine built with KILN_PROFILE. A context is profiled while its JSHostHooks have
 * a profiler, and then runs more slowly. */
#ifndef KILN_PROFILE_H
#define KILN_PROFILE_H

#include "kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The kinds of value that a watch tells apart. */
typedef enum {
    JS_SEEN_INTEGER,
    /* A number that has a box and no fraction. */
    JS_SEEN_LARGE,
    JS_SEEN_FRACTION,
    JS_SEEN_STRING,
    JS_SEEN_BIGINT,
    JS_SEEN_BOOLEAN,
    /* One of the watched image's. */
    JS_SEEN_FUNCTION,
    JS_SEEN_ARRAY,
    JS_SEEN_INT8_ARRAY,
    JS_SEEN_UINT8_ARRAY,
    JS_SEEN_INT16_ARRAY,
    JS_SEEN_UINT16_ARRAY,
    JS_SEEN_INT32_ARRAY,
    JS_SEEN_UINT32_ARRAY,
    JS_SEEN_FLOAT32_ARRAY,
    JS_SEEN_FLOAT64_ARRAY,
    JS_SEEN_OBJECT,
    /* Any other function, or a symbol. */
    JS_SEEN_OTHER,
    JS_SEEN_NOTHING,
} JSSeenKind;

enum {
    JS_TELLS_NOTHING,
    JS_TELLS_SHAPES,
    JS_TELLS_FUNCTIONS
};

#define JS_WATCH_IDENTITIES 8

/* Records what a tagged register holds. All but the first two fields start as zeros. */
typedef struct {
    uint16_t frame_index;
    uint8_t tells;
    /* `most` is the greatest that `listed` has been. */
    uint8_t listed, most;
    /* A bit for each JSSeenKind. */
    uint32_t kinds;
    /* Shapes move, so each collection empties their list. */
    uint32_t collections;
    /* Shapes, or the offsets of functions' code in the image. */
    uint32_t identities[JS_WATCH_IDENTITIES];
    uint64_t counts[JS_WATCH_IDENTITIES];
} JSWatch;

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

    /* An instruction of the first image to run, at an offset below watched_size, is counted in
     * counts[offset]. Its watches go from first_watch[offset] up to first_watch[offset + 1]. */
    uint32_t watched_size;
    uint64_t *counts;
    const uint32_t *first_watch;
    JSWatch *watches;

    /* The engine's own state, which starts as zeros. */
    uint32_t counted_top, last_frame, last_position, watched_image;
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
