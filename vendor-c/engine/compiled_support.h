/* The functions that compiled code calls where its own quick paths end.
 *
 * `pc` is an offset in the image. A function that takes it may collect, so the frame must hold what
 * is live. It finishes the instruction that ends there, calls included, and gives its result or
 * JS_EXCEPTION, which the caller returns (machine_code.h). */
#ifndef KN_COMPILED_SUPPORT_H
#define KN_COMPILED_SUPPORT_H

#include "image.h"
#include "machine_code.h"
#include "quick.h"

/* ---- Inline caches ----
 *
 * Each copies an entry of the look-up cache. They lie among the image's statics, so every word must
 * look like a value to the collector. */

/* Neither a cell's first word nor any value. */
#define KN_SITE_EMPTY JS_EXCEPTION

/* An odd `place` is what to add to a reference to reach its own slot, and a multiple of 4 is an
 * address. Any other has in its low byte 2 plus the offset of a spill cell's reference, and above
 * that the offset in that cell. */
typedef struct KN_ALIASED {
    JSValue shape;
    uint32_t place;
} KnReadSite;

/* `extra` is the shape that the object takes, or for a private member its name. */
typedef struct KN_ALIASED {
    JSValue shape;
    uint32_t place;
    JSValue extra;
} KnWriteSite;

/* A new.target of `target_shape` has its prototype at `offset` in its spill cell. While that is
 * `prototype`, an instance gets `shape`. */
typedef struct KN_ALIASED {
    JSValue target_shape;
    uint32_t offset;
    JSValue prototype, shape;
} KnNewSite;

/* ---- Leaving, and calls (compiled_call.c) ---- */

/* Finds the newest image's statics, from `block` on, if it is the one that was compiled. */
bool kn_attach_compiled(JSContext *ctx, const KnCompiled *compiled, uint32_t block);

KN_INLINE void kn_stop_at(JSContext *ctx, JSValue *fp, uint32_t pc) {
    ctx->frame = kn_heap_address(ctx, fp);
    ctx->pc = ctx->compiled_image + pc;
}

/* Has the interpreter go on from the instruction that starts at `pc`. */
__attribute__((cold)) JSValue kn_hand_over(JSContext *ctx, JSValue *fp, uint32_t pc);
/* The same where the budget or the C stack is spent. */
__attribute__((cold)) JSValue kn_pause(JSContext *ctx, JSValue *fp, uint32_t pc);
/* Before kn_hand_over: boxes a number into a register. Returns false after throwing. */
__attribute__((cold)) bool kn_box_into(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t index,
                                       double number);
/* Finishes an instruction from what an operation of the engine gave, after kn_stop_at. */
JSValue kn_settle(JSContext *ctx, JSValue *fp, JSValue result, KnReturnMode mode);
/* For a call that gave JS_EXCEPTION: runs the rest of the callee, if it only left its code. */
__attribute__((cold)) JSValue kn_finish_call(JSContext *ctx, JSValue *fp);

/* Any call of up to three arguments. `pc_and_count` is pc * 4 plus their number. */
JSValue kn_call_any(JSContext *ctx, JSValue *fp, uint32_t pc_and_count, JSValue function,
                    JSValue receiver, JSValue first, JSValue second, JSValue third);
/* A call or, with a new.target, `new`. The instruction lists registers that the frame holds. */
JSValue kn_call_listed(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t count, JSValue function,
                       JSValue receiver);
JSValue kn_construct_listed(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t count,
                            JSValue function, JSValue new_target, KnNewSite *site);
/* The object that `new` would give a function, if that is a closure of `code` and finding its
 * prototype needs no call. Otherwise undefined. */
JSValue kn_instance_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue function, JSValue code,
                         KnNewSite *site);
/* Whether a function is that native of the ROM. If so it is stored in `known`. */
__attribute__((cold)) bool kn_recognise(JSContext *ctx, JSValue function, JSValue *known,
                                        void (*native)(void), int magic);
/* The cursor is a register of the frame. */
JSValue kn_step_slowly(JSContext *ctx, JSValue *fp, uint32_t pc, uint32_t iterator,
                       uint32_t cursor);

/* ---- Operators and properties (compiled_access.c) ---- */

JSValue kn_operate(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue left, JSValue right,
                   KnOpcode opcode);
/* JS_TRUE or JS_FALSE. */
JSValue kn_relate(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue left, JSValue right,
                  KnOpcode opcode);
/* ToNumber of a primitive for which that cannot throw. Gives false for anything else. */
bool kn_plain_number(JSContext *ctx, JSValue value, double *number);

/* Never collects, and gives KN_HOLE where that or a call is needed. Unless `any_place`, the site
 * can take only an object's own slot. */
JSValue kn_peek_site(JSContext *ctx, JSValue object, KnKey key, KnReadSite *site, bool any_place);
JSValue kn_read_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, KnKey key,
                     KnReadSite *site, bool any_place);
JSValue kn_write_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, KnKey key,
                      KnWriteSite *site, JSValue value);
JSValue kn_define_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, KnKey key,
                       KnWriteSite *site, JSValue value);
/* Reads if `value` is KN_HOLE, and otherwise writes. */
JSValue kn_private_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue name,
                        KnWriteSite *site, JSValue value);
/* The same. A global's site is the address of its value. */
JSValue kn_global_site(JSContext *ctx, JSValue *fp, uint32_t pc, KnKey name, KnWord *site,
                       JSValue value);
/* Leaves room for the object. */
JSValue kn_literal_site(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue keys, JSValue *site);
/* An element of any typed array of that class, a snapshot's included, for reading; or NULL. */
const void *kn_find_typed(JSContext *ctx, JSValue array, JSValue index, int class_id);
JSValue kn_read_element(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue key);
JSValue kn_write_element(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue key,
                         JSValue value);

JSValue kn_define_element(JSContext *ctx, JSValue *fp, uint32_t pc, JSValue object, JSValue key,
                          JSValue value);

/* Whether a site may remember what the look-up cache says of this shape and key. */
bool kn_site_may_hold(JSContext *ctx, JSValue held_shape, JSValue shape, KnKey key);

#endif
