/* A context and its buffer.
 *
 *   | JSContext | statics, link data | heap -->      <-- stack | scratch |
 *
 * Scratch is the collector's mark bitmap and forwarding table during a collection, and the look-up
 * cache and shape table between collections. */
#ifndef KN_CONTEXT_H
#define KN_CONTEXT_H

#include <stdbool.h>

#include "../generated/names_generated.h"
#include "rom.h"

#define KN_SEGMENTED (UINTPTR_MAX > UINT32_MAX)
#define KN_SEGMENT_SHIFT 22
#define KN_SEGMENT_COUNT 1024

#define KN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define KN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* A firmware defines KILN_COMPACT for the files in which size matters more than the cost of a call.
 */
#ifdef KILN_COMPACT
#define KN_INLINE static inline
#else
#define KN_INLINE static inline __attribute__((always_inline))
#endif
#define KN_NOINLINE __attribute__((noinline))
/* Rarely run: compiled for size, and kept away from hot code. */
#define KN_COLD __attribute__((cold, noinline))
#define KN_UNUSED __attribute__((unused))

/* Whether this engine can run an image that has a snapshot. */
#ifdef KILN_NO_OPTIONAL
#define KN_SNAPSHOTS false
#else
#define KN_SNAPSHOTS true
#endif

/* The context's share of the heap on every machine. */
#define KN_CONTEXT_BYTES 256
#define KN_STATICS_OFFSET (KN_CONTEXT_BYTES + JS_HOST_OVERHEAD)
#define KN_FAULT_TRACE_DEPTH 4
#define KN_PENDING_ARGUMENTS 5

/* A block's kept variables. */
typedef struct KN_ALIASED KnRoots {
    const struct KnRoots *previous;
    uint32_t count;
    JSValue *variables[];
} KnRoots;

/* What a look-up of `key` found in objects of `shape`. cache.h says how. */
typedef struct KN_ALIASED {
    JSValue shape;
    KnKey key;
    int32_t place;
    uint32_t extra;
} KnCacheEntry;

/* A KnPendingCall's count, where it has no arguments of its own. */
enum {
    /* Those of the native that asks. */
    KN_SAME_ARGUMENTS = -1,
    /* The same without the first. */
    KN_LATER_ARGUMENTS = -2,
    /* The elements of arguments[0], with arguments[1] as new.target. */
    KN_ARRAY_ARGUMENTS = -3,
};

/* The call that KN_TAIL_CALL asks for. */
typedef struct {
    JSValue function, receiver;
    JSValue arguments[KN_PENDING_ARGUMENTS];
    int32_t count;
} KnPendingCall;

struct JSContext {
    KnAddress heap_top;
    /* Where the next collection is due. At least a frame header below stack_limit. */
    KnAddress heap_limit;
    /* A frame may start as low as this without asking the heap. */
    KnAddress stack_limit;
    /* The innermost frame's registers. */
    KnAddress frame;
    /* The end of the innermost bytecode frame's current instruction, while C runs for it. */
    KnAddress pc;
    int32_t budget;
    uint32_t cache_mask;
    JSValue array_shape, string_shape, global_shape;
    KnAddress rom_address;
    KnCacheEntry *cache;
    const JSSTDLibraryDef *rom;
    const JSValue *names;
    const KnRoots *roots;

    /* NULL, or the machine code of the image at `compiled_image`. */
    const struct KnCompiled *compiled;
    KnAddress compiled_image;
    /* The low bits of the address below which compiled code does not take the C stack. */
    uint32_t c_stack_limit;

    KnAddress statics_end, heap_start, stack_base;
    uint32_t heap_size;
    /* Bytes below the innermost frame: pushed by JS_PushArg, and promised by JS_StackCheck. */
    uint32_t pushed, promised;
    /* The ticks of a budgeted run that have not yet been moved to `budget`. */
    uint32_t budget_reserve;
    uint16_t bucket_mask, memo_mask;
    /* Values for which JS_PushArg found no room, so that JS_Call must fail. */
    uint16_t unpushed;
    /* Tables that hash by address are stale once this has changed. */
    uint32_t collections;
    /* One bit for each hash of a key that a cache entry looked for beyond its receiver. */
    uint32_t inherited_keys;
    /* The same for keys that the overlay of any lazy function has. */
    uint32_t overlaid_function_keys;
    /* The same for flash objects of which an original property or the prototype has changed. */
    uint32_t changed_flash[2];
    uint32_t atom_count, overlay_count;
    uint32_t random_state[2];
    /* The newest image's link data. */
    KnAddress images;
    KnAddress fault_trace[KN_FAULT_TRACE_DEPTH];

    /* The collector treats these two as weak. */
    JSValue atoms, user_objects;
    JSValue overlays, exception;
    KnPendingCall pending;

    /* Some prototype has an integer key or is exotic, so a hole may not read as undefined. */
    bool indexed_prototypes;
    /* Some object of the ROM has an overlay. */
    bool rom_overlaid;
    bool budgeted, suspended;
    /* The collector visits `pending` only while the stack grows for it. */
    bool pending_kept;
    uint8_t run_depth;
    /* In a KILN_STRESS build: collect, and move every cell, at every allocation. */
    bool stress;
    /* In a KILN_STRESS build, unless 0: this many-th allocation fails. */
    uint32_t fail_countdown;

    JSGCRef *pushed_refs, *added_refs;
    void *opaque;
    JSWriteFunc *write;
    JSInterruptHandler *interrupt;
    const JSHostHooks *hooks;
    /* NULL unless the runtime made this context. */
    struct KilnApp *app;

#if KN_SEGMENTED
    /* Each is the pointer to its segment less the segment's first address. */
    uintptr_t heap_bias;
    uint32_t segment_count;
    uintptr_t segments[KN_SEGMENT_COUNT];
#endif
};

/* ---- Addresses and pointers ---- */

KN_INLINE void *kn_pointer(const JSContext *ctx KN_UNUSED, KnAddress address) {
#if KN_SEGMENTED
    return (void *)(ctx->segments[address >> KN_SEGMENT_SHIFT] + address);
#else
    return (void *)(uintptr_t)address;
#endif
}

/* These two are for addresses within the context's buffer. */
KN_INLINE void *kn_heap_pointer(const JSContext *ctx KN_UNUSED, KnAddress address) {
#if KN_SEGMENTED
    return (void *)(ctx->heap_bias + address);
#else
    return (void *)(uintptr_t)address;
#endif
}

KN_INLINE KnAddress kn_heap_address(const JSContext *ctx KN_UNUSED, const void *pointer) {
#if KN_SEGMENTED
    return (KnAddress)((uintptr_t)pointer - ctx->heap_bias);
#else
    return (KnAddress)(uintptr_t)pointer;
#endif
}

KN_INLINE void *kn_cell(const JSContext *ctx KN_UNUSED, JSValue reference) {
#if KN_SEGMENTED
    return (void *)(ctx->segments[reference >> KN_SEGMENT_SHIFT] + reference - 1);
#else
    return (void *)(uintptr_t)(reference - 1);
#endif
}

/* The cell that a reference points at. The pointer is stale after any allocation. */
#define KN_CELL(Type, reference) ((Type *)kn_cell(ctx, reference))

/* False for a cell in ROM, an image or link data, none of which may be written. */
KN_INLINE bool kn_in_heap(const JSContext *ctx, JSValue reference) {
    return reference - ctx->heap_start < ctx->heap_top - ctx->heap_start;
}

KN_INLINE bool kn_in_rom(const JSContext *ctx, KnAddress address) {
    return address - ctx->rom_address < ctx->rom->word_count * sizeof(JSWord);
}

/* Gives outside memory an address. Returns 0 if the segment table is full. */
KnAddress kn_map_memory(JSContext *ctx, const void *start, size_t size);

/* ---- Names in ROM ---- */

/* romgen finds the uses of these two in the engine's sources, and fills the table.
 * KN_ATOM(length) is the atom "length". KN_ROM(name) is what `name` means in the library: a global
 * (Array), a class's prototype (ArrayPrototype), a well-known symbol (symbolIterator), an entry of
 * js_library_private, or a function that the library exports. Both need `ctx` in scope. */
#define KN_ATOM(name) (ctx->names[KN_ATOM_##name])
#define KN_ROM(name) (ctx->names[KN_ROM_##name])

KN_INLINE JSValue kn_rom_cell(const JSContext *ctx, uint32_t offset) {
    return ctx->rom_address + offset + 1;
}

/* ---- Roots ---- */

typedef struct {
    JSContext *ctx;
    const KnRoots *roots;
} KnRootsGuard;

KN_INLINE KnRootsGuard kn_hold_roots(JSContext *ctx, const void *roots) {
    const void *hidden = roots;
    /* Hides the local's address from GCC, which misses the release and warns that it dangles. */
    __asm__("" : "+r"(hidden));
    ctx->roots = hidden;
    return (KnRootsGuard){ctx, roots};
}

KN_INLINE void kn_release_roots(const KnRootsGuard *guard) {
    guard->ctx->roots = guard->roots->previous;
}

#define KN_JOIN_EXPANDED(left, right) left##right
#define KN_JOIN(left, right) KN_JOIN_EXPANDED(left, right)

/* KN_KEEP(&a, &b) makes the collector update these initialised local variables until the end of
 * the block. A function keeps its own parameters and locals, never a caller's: a variable that is
 * kept twice would be moved twice. */
#define KN_KEEP(...) KN_KEEP_AS(KN_JOIN(kept_, __COUNTER__), __VA_ARGS__)
#define KN_KEEP_AS(name, ...)                                                                      \
    enum {                                                                                         \
        KN_JOIN(name, _count) = sizeof((JSValue *[]){__VA_ARGS__}) / sizeof(JSValue *)             \
    };                                                                                             \
    struct KN_ALIASED {                                                                            \
        const KnRoots *previous;                                                                   \
        uint32_t count;                                                                            \
        JSValue *variables[KN_JOIN(name, _count)];                                                 \
    } name = {ctx->roots, KN_JOIN(name, _count), {__VA_ARGS__}};                                   \
    KnRootsGuard KN_JOIN(name, _guard) __attribute__((cleanup(kn_release_roots), unused)) =        \
        kn_hold_roots(ctx, &name)

/* ---- Preemption ---- */

/* What a power, a sine or their like costs without a floating-point unit. */
#define KN_TRANSCENDENTAL_TICKS 20

/* Charges for work done in C, at about a tick for 100 instructions. Returns true once the budget is
 * spent: a loop without a bound must then save its state in the heap and return to the library. */
KN_INLINE bool kn_charge(JSContext *ctx, uint32_t ticks) {
    if (ctx->budget >= 0)
        ctx->budget -= (int32_t)(ticks & INT32_MAX);
    return ctx->budget < 0;
}

#endif
