/* The collector, as the allocator and the loader see it. */
#ifndef KN_COLLECTOR_H
#define KN_COLLECTOR_H

#include "frame.h"

/* Slides the live cells to `new_start`. Above ctx->heap_start, the caller has checked for room. */
void kn_collect(JSContext *ctx, KnAddress new_start);
/* The same, and keeps `size` bytes that lie within one cell of text or data, whether or not that is
 * reachable. Returns their new address. */
KnAddress kn_collect_keeping(JSContext *ctx, KnAddress new_start, KnAddress bytes, uint32_t size);
/* Collects, and then makes each reference into this part of flash refer to its cell's overlay, if
 * it has one. */
void kn_frozen_redirect(JSContext *ctx, KnAddress first, uint32_t size);
/* Runs the finalizer of an unreachable user object. */
void kn_finalize(JSContext *ctx, JSValue object);
/* Sets the heap's and the stack's limits so that `bytes`, which fit, can be allocated. */
void kn_set_limits(JSContext *ctx, uint32_t bytes);
/* Takes `bytes` for good from the bottom of the heap. Returns 0 after throwing. */
KnAddress kn_take_fixed(JSContext *ctx, uint32_t bytes);
/* Clears the registers that no frame will read again, so that they keep nothing alive. It is slow,
 * and overwrites scratch: only a collection may follow. */
void kn_clear_dead_registers(JSContext *ctx);
/* The same for suspended generators and async functions. It walks the heap, so it must also come
 * straight after a collection. */
void kn_clear_suspended_registers(JSContext *ctx);

#endif
