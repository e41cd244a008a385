/* The linker, which derives link data from an image as a stream. */
#ifndef KN_LINKER_H
#define KN_LINKER_H

#include "image.h"

typedef struct KN_ALIASED {
    uint32_t magic, version, length, checksum;
    uint32_t string_count, constant_count, function_count, static_count, cell_bytes;
    uint32_t sites;
} KnImageHeader;

/* The end of link data, written once all else is in place and verified. */
typedef struct KN_ALIASED {
    uint32_t magic, image_checksum, address;
    /* Of the words before the seal, by kn_add_to_sum. */
    uint32_t sum;
} KnSeal;

#define KN_SEAL_MAGIC 0x4b4e494c
#define KN_LINK_BUFFER_WORDS 64

typedef struct {
    JSContext *ctx;
    const KnImageHeader *header;
    KnLink link;
    KnAddress address;
    JSLinkWriter *write;
    void *opaque;

    KnReader reader;
    /* Where the next constant's cell will lie. */
    KnAddress next_cell;
    uint32_t written_words, buffered_words, sum;
    bool write_failed;
    uint32_t buffer[KN_LINK_BUFFER_WORDS];
} KnLinker;

KN_INLINE uint32_t kn_add_to_sum(uint32_t sum, uint32_t word) {
    return sum * 33 + word;
}

/* ---- loader.c ---- */

/* Checks an image's header, and fills in the linker's first four members for an image that is
 * loaded next. Link data that is NULL gets no address. Returns false after throwing. */
bool kn_plan_link(KnLinker *linker, JSContext *ctx, const uint8_t *image, size_t length,
                  const void *link_data);
uint32_t kn_link_size(const KnImageHeader *header);
/* Makes sealed link data part of the context, whose statics it has taken. Returns the main
 * function. */
JSValue kn_publish_link(JSContext *ctx, KnAddress address);

/* ---- linker.c ---- */

/* Verifies the image and writes all of its link data. Returns undefined or JS_EXCEPTION. */
JSValue kn_link(KnLinker *linker);

#endif
