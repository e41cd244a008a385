/* A context in which a program's start-up runs cut off from the world, for a snapshot. */
#ifndef KILN_STARTUP_H
#define KILN_STARTUP_H

#include "bridge.h"

/* In the order of Go's Trespass. */
typedef enum {
    KILN_TRESPASS_NONE,
    KILN_TRESPASS_DEVICE,
    KILN_TRESPASS_CLOCK,
    KILN_TRESPASS_TIMER,
    KILN_TRESPASS_RANDOMNESS,
    KILN_TRESPASS_ENVIRONMENT,
    KILN_TRESPASS_TIME_LIMIT,
} KilnTrespass;

typedef struct KilnStartUp KilnStartUp;

/* Makes a new context over again, on a ROM or with NULL the standard one. Returns what free() takes
 * after the context's end, or NULL. */
KilnStartUp *kiln_begin_start_up(JSContext *ctx, const JSSTDLibraryDef *rom, uint64_t ticks);
/* Why start-up was stopped, and where, if that is known. */
KilnTrespass kiln_find_trespass(JSContext *ctx, JSSourceFrame *place);

typedef struct {
    uint32_t address, size;
    const void *bytes;
} KilnRegion;

typedef struct {
    KilnRegion heap, rom, image, link;
    uint32_t functions, overlays, global, modules, library, indexed_prototypes;
    const uint32_t *statics, *class_shapes, *function_shapes, *private_values;
    uint32_t private_count;
    uint8_t class_fields[JS_CLASS_USER], element_shifts[JS_CLASS_USER];
} KilnHeapMap;

/* Drops all that no code will read again, and says where the rest lies. */
void kiln_map_heap(JSContext *ctx, KilnHeapMap *map);

#endif
