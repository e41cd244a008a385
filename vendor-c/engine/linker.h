/* The linker, which derives link data from an image as a stream. */
#ifndef KN_LINKER_H
#define KN_LINKER_H

#include "image.h"

typedef struct KN_ALIASED {
    uint32_t magic, version, length, checksum;
    uint32_t string_count, constant_count, function_count, static_count, cell_bytes;
    uint32_t sites;
    /* Where the snapshot lies, or 0, and the link data that it takes. */
    uint32_t snapshot, snapshot_bytes;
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

KN_INLINE KnAddress kn_link_position(const KnLinker *linker) {
    return linker->address + (linker->written_words + linker->buffered_words) * 4;
}
void kn_emit_word(KnLinker *linker, uint32_t word);
void kn_emit_words(KnLinker *linker, const void *words, uint32_t size);
/* Call only at a multiple of 16 bytes. */
void kn_flush_link(KnLinker *linker);
/* A word that has been emitted; 0 once a write has failed. */
uint32_t kn_emitted_word(const KnLinker *linker, uint32_t index);
KnAddress kn_reader_address(const KnLinker *linker);
KnAddress kn_function_address(const KnLinker *linker, uint32_t index);
/* Returns NULL, or what is wrong. */
const char *kn_link_strings(KnLinker *linker, uint32_t count);

/* Verifies the image and writes all of its link data. Returns undefined or JS_EXCEPTION. */
JSValue kn_link(KnLinker *linker);

/* ---- snapshot_link.c, snapshot_verify.c ---- */

/* These return NULL, what is wrong, or kn_thrown_problem after throwing. */
const char *kn_frozen_link(KnLinker *linker);
const char *kn_frozen_verify(const KnLinker *linker);
extern const char kn_thrown_problem[];
/* The KnLink that has a snapshot's strings, and follows the image's own. */
KnAddress kn_frozen_strings(const KnLink *link);

#endif
