/* Loaded images: their link data, and reading their bytes. docs/image-format.md has the format. */
#ifndef KN_IMAGE_H
#define KN_IMAGE_H

#include "frame.h"

/* The start of an image's link data. Its constants follow, then its functions' records, then the
 * cells that the constants need. */
typedef struct KN_ALIASED {
    KnAddress previous;
    KnAddress image, sites, image_end;
    uint32_t first_static, static_count;
    uint32_t string_count, constant_count, function_count;
    /* With the addresses above, what the link data was derived from: a sum of the checksums of the
     * ROM and of the images up to this one. */
    uint32_t basis;
    KnAddress rom_address;
    /* A KnSnapshot, or 0. */
    KnAddress snapshot;
    JSValue constants[];
} KnLink;

KN_INLINE JSValue *kn_statics(const JSContext *ctx) {
    return (JSValue *)((char *)ctx + KN_STATICS_OFFSET);
}
KN_INLINE const KnLink *kn_newest_link(const JSContext *ctx) {
    return ctx->images ? kn_pointer(ctx, ctx->images) : NULL;
}
KN_INLINE const KnLink *kn_previous_link(const JSContext *ctx, const KnLink *link) {
    return link->previous ? kn_pointer(ctx, link->previous) : NULL;
}
KN_INLINE const KnCode *kn_link_functions(const KnLink *link) {
    return (const KnCode *)(link->constants + link->constant_count);
}

/* The image in which an address lies, or NULL. */
const KnLink *kn_link_at(const JSContext *ctx, KnAddress address);

/* Puts an image's snapshot in place, and asks for a call of its main function (frozen.c). */
JSValue kn_frozen_start(JSContext *ctx, const KnLink *link);

/* CRC-32 (IEEE). Start with 0, and pass the result on for more bytes. */
uint32_t kn_crc32(uint32_t crc, const void *bytes, size_t size);

/* Reading past `end` gives zeros and sets `failed`. */
typedef struct {
    const uint8_t *next, *end;
    bool failed;
} KnReader;

uint32_t kn_read_varint(KnReader *reader);
int32_t kn_read_signed_varint(KnReader *reader);
/* Returns NULL if there are not that many bytes. */
const uint8_t *kn_read_bytes(KnReader *reader, uint32_t count);

typedef struct {
    uint32_t start, end, target, destination;
} KnHandler;

/* Starts to read a loaded function's handlers, and returns how many there are. */
uint32_t kn_open_handlers(const JSContext *ctx, const KnCode *code, KnReader *reader);
KnHandler kn_read_handler(KnReader *reader);

/* ---- Instructions (instruction.c) ---- */

typedef struct {
    uint16_t ends : 1, library_only : 1, first_operand : 14;
} KnOpcodeInfo;

extern const KnOpcodeInfo kn_opcodes[KN_OPCODE_COUNT];
extern const uint8_t kn_operand_lists[];

/* An instruction's KnOperands, up to KN_OPERAND_END. */
KN_INLINE const uint8_t *kn_operands(uint8_t opcode) {
    return kn_operand_lists + kn_opcodes[opcode].first_operand;
}

/* The bytes that an operand takes, a list's items included. */
uint32_t kn_operand_size(KnOperand kind, const uint8_t *operand);
#define KN_NO_JUMP INT32_MIN
/* Returns the end of a valid instruction, and stores how far from there it may jump. */
const uint8_t *kn_step_instruction(const uint8_t *instruction, int32_t *jump);

/* ---- verifier.c ---- */

/* Returns NULL, or what is wrong with a function whose constants are linked. It overwrites the
 * look-up cache and the free heap. */
const char *kn_verify_function(JSContext *ctx, const KnLink *link, const KnCode *code);

#endif
