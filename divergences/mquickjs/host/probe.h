/* What a record's C probe has to work with. */
#ifndef PROBE_H
#define PROBE_H

#include <stdlib.h>
#include <string.h>

#include "kiln.h"

/* `image` is the record's script, in memory that cannot be written. */
typedef void Probe(JSContext *ctx, const uint8_t *image, size_t size);

typedef struct {
    const char *name;
    Probe *run;
} NamedProbe;

/* The audit writes this list, which ends with a NULL name. */
extern const NamedProbe probes[];

#define EXPECT(condition) expect(ctx, condition, #condition, __FILE__, __LINE__)
void expect(JSContext *ctx, int holds, const char *condition, const char *file, int line);

/* A read-only copy, at another address. */
const uint8_t *copy_to_flash(const uint8_t *bytes, size_t size);
/* Loads and runs an image, and returns the value of its last statement. */
JSValue run_image(JSContext *ctx, const uint8_t *image, size_t size);

#endif
