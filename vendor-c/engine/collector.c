/* The compacting collector. It never touches a dead cell, and keeps live ones in order.
 *
 * Marking sets a bit for every word of a live cell. A cell's new address is then the number of set
 * bits before it, which a table with an entry for each bitmap word makes quick to count. References
 * are updated while all cells are still in place, and the runs of live words slide last. */
#include "collector.h"
#include "../include/kiln_profile.h"
#include "cache.h"
#include "image.h"
#include "shape.h"

typedef struct {
    JSContext *ctx;
    KnAddress start;
    uint32_t size;
    uint32_t *marks;
    /* The mark stack, and later the forwarding table. */
    uint32_t *table, *stack_top, *stack_end;
    bool overflowed, updating;
    /* Offsets below this do not move. */
    uint32_t settled;
    KnAddress weak_pairs;
    /* In place of a collection: references from `start` on become those to their overlays. */
    bool redirecting;
} Collector;

typedef struct {
    uint32_t words;
    /* The words that hold strong references. */
    uint32_t first, end;
} CellLayout;

KN_INLINE CellLayout object_layout(const JSContext *ctx, const uint32_t *cell) {
    const KnShape *shape = KN_CELL(KnShape, cell[0]);
    uint32_t words = 1 + shape->inline_slots;
    if (shape->class_id == JS_CLASS_OBJECT)
        return (CellLayout){words, 0, words};
    if (shape->class_id >= JS_CLASS_USER)
        return (CellLayout){sizeof(KnUserObject) / 4, 0, 2};
    words += kn_class_fields[shape->class_id];
    if (shape->class_id == JS_CLASS_CLOSURE) {
        const KnCode *code = KN_CELL(KnCode, ((const KnClosure *)cell)->code);
        words += kn_read16(kn_function_header(ctx, code)->captures);
    }
    return (CellLayout){words, 0, words};
}

KN_INLINE CellLayout cell_layout(const JSContext *ctx, const uint32_t *cell) {
    uint32_t header = cell[0], count = header >> 8;
    if (header & 1)
        return object_layout(ctx, cell);
    if (header & KN_STRING) {
        if (header & KN_STRING_SLICE)
            return (CellLayout){3, 1, 2};
        return (CellLayout){kn_flat_size(count, header & KN_STRING_WIDE) / 4, 0, 0};
    }
    switch ((uint8_t)header) {
    case KN_VALUES:
        return (CellLayout){1 + count, 1, 1 + count};
    case KN_DOUBLE:
        return (CellLayout){3, 0, 0};
    case KN_SYMBOL:
    case KN_BOX:
        return (CellLayout){2, 1, 2};
    case KN_SHAPE:
        return (CellLayout){5, 2, 4};
    case KN_KEYS:
        return (CellLayout){kn_keys_size(count) / 4, 1, 1 + count};
    case KN_COROUTINE:
        return (CellLayout){4 + count, 1, 2};
    case KN_WEAK_PAIRS:
        return (CellLayout){2 + count * 2, 1, 1};
    case KN_TEXT_BUFFER:
        return (CellLayout){3 + count, 0, 0};
    default:
        return (CellLayout){1 + count, 0, 0};
    }
}

uint32_t kn_cell_size(const JSContext *ctx, JSValue cell) {
    return cell_layout(ctx, KN_CELL(uint32_t, cell)).words * 4;
}

/* ---- Marking ---- */

KN_INLINE bool is_marked(const Collector *gc, uint32_t offset) {
    return gc->marks[offset >> 7] >> (offset >> 2 & 31) & 1;
}

static bool survives(const Collector *gc, JSValue value) {
    uint32_t offset = value - gc->start;
    return !JS_IsPtr(value) || offset >= gc->size || is_marked(gc, offset);
}

KN_INLINE void set_marks(uint32_t *marks, uint32_t first, uint32_t count) {
    uint32_t *word = marks + (first >> 5), shift = first & 31;
    while (KN_UNLIKELY(shift + count > 32)) {
        *word++ |= ~0u << shift;
        count -= 32 - shift;
        shift = 0;
    }
    *word |= ~0u >> (32 - count) << shift;
}

static void mark_range(Collector *gc, JSValue *slot, const JSValue *end) {
    const JSContext *ctx = gc->ctx;
    const KnAddress start = gc->start;
    const uint32_t size = gc->size;
    while (slot < end) {
        JSValue value = *slot++;
        uint32_t offset = value - start;
        if (offset >= size || !JS_IsPtr(value) || is_marked(gc, offset))
            continue;
        const uint32_t *cell = kn_heap_pointer(ctx, value - 1);
        const uint32_t alias = KN_STRING | KN_STRING_ALIAS;
        if (KN_UNLIKELY((cell[0] & (alias | 1)) == alias)) {
            *--slot = ((const KnSlice *)cell)->base;
            continue;
        }
        CellLayout layout = cell_layout(ctx, cell);
        set_marks(gc->marks, offset >> 2, layout.words);
        if (layout.end == 0)
            continue;
        if (KN_LIKELY(gc->stack_top < gc->stack_end))
            *gc->stack_top++ = value - 1;
        else
            gc->overflowed = true;
    }
}

/* ---- Forwarding ---- */

KN_INLINE uint32_t count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static void update_range(Collector *gc, JSValue *slot, const JSValue *end) {
    const KnAddress first_moving = gc->start + gc->settled;
    const uint32_t moving_size = gc->size - gc->settled;
    for (; slot < end; slot++) {
        JSValue value = *slot;
        if (value - first_moving >= moving_size || !JS_IsPtr(value))
            continue;
        uint32_t offset = value - gc->start, block = offset >> 7;
        uint32_t before = gc->marks[block] & ~(~0u << (offset >> 2 & 31));
        *slot = gc->table[block] + count_bits(before) * 4 + 1;
    }
}

static void redirect_range(const Collector *gc, JSValue *slot, const JSValue *end) {
    for (; slot < end; slot++) {
        if (*slot - gc->start < gc->size && JS_IsPtr(*slot) &&
            JS_IsPtr(kn_find_overlay(gc->ctx, *slot)))
            *slot = kn_find_overlay(gc->ctx, *slot);
    }
}

/* ---- What both phases visit ---- */

static void visit(Collector *gc, JSValue *slot, const JSValue *end) {
    if (gc->updating)
        update_range(gc, slot, end);
    else if (KN_SNAPSHOTS && KN_UNLIKELY(gc->redirecting))
        redirect_range(gc, slot, end);
    else
        mark_range(gc, slot, end);
}

static void visit_one(Collector *gc, JSValue *slot) {
    visit(gc, slot, slot + 1);
}

static void visit_registers(Collector *gc, JSValue callee, JSValue *registers, const JSValue *end) {
    const KnFunctionHeader *header = kn_function_header(gc->ctx, kn_code_of(gc->ctx, callee));
    visit(gc, registers, registers + header->raw_start);
    visit(gc, registers + header->raw_start + header->raw_count, end);
}

/* A running coroutine's registers are on the stack, and the copies in its cell are stale. */
static void visit_coroutine(Collector *gc, KnCoroutine *coroutine) {
    if (coroutine->state >= KN_STARTING)
        visit_registers(gc, coroutine->callee, coroutine->registers,
                        coroutine->registers + (coroutine->header >> 8));
}

static void visit_stack(Collector *gc) {
    JSContext *ctx = gc->ctx;
    KnAddress frame = ctx->frame;
    JSValue *below = kn_frame(ctx, frame - KN_FRAME_HEADER_BYTES);
    visit(gc, below - ctx->pushed / 4, below);
    while (frame != ctx->stack_base) {
        JSValue *registers = kn_frame(ctx, frame);
        frame = kn_caller_frame(ctx, frame);
        JSValue *end = kn_frame(ctx, frame - KN_FRAME_HEADER_BYTES);
        if (registers[KN_FRAME_LINK] & KN_LINK_STAGED)
            visit(gc, registers, end);
        else
            visit_registers(gc, registers[KN_FRAME_CALLEE], registers, end);
        visit_one(gc, &registers[KN_FRAME_CALLEE]);
    }
}

static void visit_roots(Collector *gc) {
    JSContext *ctx = gc->ctx;
    visit_stack(gc);
    visit(gc, kn_statics(ctx), kn_statics(ctx) + ctx->rom->static_count);
    for (const KnLink *link = kn_newest_link(ctx); link; link = kn_previous_link(ctx, link)) {
        JSValue *statics = kn_statics(ctx) + link->first_static;
        visit(gc, statics, statics + link->static_count);
    }
    for (const KnRoots *roots = ctx->roots; roots; roots = roots->previous) {
        for (uint32_t i = 0; i < roots->count; i++)
            visit_one(gc, roots->variables[i]);
    }
    for (JSGCRef *ref = ctx->pushed_refs; ref; ref = ref->prev)
        visit_one(gc, &ref->val);
    for (JSGCRef *ref = ctx->added_refs; ref; ref = ref->prev)
        visit_one(gc, &ref->val);
    visit_one(gc, &ctx->overlays);
    visit_one(gc, &ctx->exception);
    if (ctx->pending_kept) {
        KnPendingCall *call = &ctx->pending;
        int32_t count = call->count == KN_ARRAY_ARGUMENTS ? 2 : call->count;
        visit_one(gc, &call->function);
        visit_one(gc, &call->receiver);
        visit(gc, call->arguments, call->arguments + (count > 0 ? count : 0));
    }
}

/* The first word from `word` on whose mark is `marked`, or the heap's size in words. */
static uint32_t find_mark(const Collector *gc, uint32_t word, bool marked) {
    const uint32_t end = gc->size / 4, flip = marked ? 0 : ~0u;
    while (word < end) {
        uint32_t bits = (gc->marks[word >> 5] ^ flip) >> (word & 31);
        if (bits != 0) {
            word += count_bits(~bits & (bits - 1));
            break;
        }
        word = (word | 31) + 1;
    }
    return word < end ? word : end;
}

KN_INLINE uint32_t next_live_word(const Collector *gc, uint32_t word) {
    return word < gc->size / 4 && is_marked(gc, word * 4) ? word : find_mark(gc, word, true);
}

/* ---- The mark phase ---- */

/* Returns the cell's size in words. */
KN_INLINE uint32_t scan_cell(Collector *gc, KnAddress address, bool first_time) {
    uint32_t *cell = kn_heap_pointer(gc->ctx, address);
    CellLayout layout = cell_layout(gc->ctx, cell);
    if (KN_UNLIKELY((uint8_t)cell[0] == KN_COROUTINE))
        visit_coroutine(gc, (KnCoroutine *)cell);
    if (KN_UNLIKELY((uint8_t)cell[0] == KN_WEAK_PAIRS) && first_time) {
        ((KnWeakPairs *)cell)->collector_link = gc->weak_pairs;
        gc->weak_pairs = address;
    }
    mark_range(gc, cell + layout.first, cell + layout.end);
    return layout.words;
}

static void drain_stack(Collector *gc, bool first_time) {
    while (gc->stack_top > gc->table)
        scan_cell(gc, *--gc->stack_top, first_time);
}

/* A cell that found the mark stack full is marked but not scanned, so all marked cells are scanned
 * again. The last pass finds nothing new, and lists each table of weak pairs once. */
static void finish_marking(Collector *gc) {
    drain_stack(gc, true);
    if (KN_LIKELY(!gc->overflowed))
        return;
    for (bool last = false; !last;) {
        last = !gc->overflowed;
        gc->overflowed = false;
        gc->weak_pairs = 0;
        for (uint32_t word = next_live_word(gc, 0); word < gc->size / 4;) {
            uint32_t words = scan_cell(gc, gc->start + word * 4, last);
            drain_stack(gc, false);
            word = next_live_word(gc, word + words);
        }
    }
}

/* Marks the values whose keys are marked. Returns whether there was a new one. One pass follows a
 * whole chain of pairs that runs its way. */
static bool mark_weak_values(Collector *gc, bool backwards) {
    bool progress = false;
    for (KnAddress address = gc->weak_pairs; address != 0;) {
        KnWeakPairs *pairs = kn_heap_pointer(gc->ctx, address);
        for (uint32_t count = pairs->header >> 8, i = 0; i < count; i++) {
            JSValue *pair = pairs->items + (backwards ? count - 1 - i : i) * 2;
            if (survives(gc, pair[0]) && !survives(gc, pair[1])) {
                visit_one(gc, &pair[1]);
                finish_marking(gc);
                progress = true;
            }
        }
        address = pairs->collector_link;
    }
    return progress;
}

static void mark_heap(Collector *gc) {
    JSContext *ctx = gc->ctx;
    visit_roots(gc);
    finish_marking(gc);
    for (bool backwards = false; mark_weak_values(gc, backwards);)
        backwards = !backwards;
    if (ctx->atoms != JS_UNDEFINED) {
        JSValue *atoms = KN_CELL(KnBytes, ctx->atoms)->words;
        for (uint32_t i = kn_count(ctx, ctx->atoms); i-- > 0;) {
            if (!survives(gc, atoms[i]))
                atoms[i] = KN_HOLE;
        }
        visit_one(gc, &ctx->atoms);
    }
}

/* ---- The update and slide phases ---- */

void kn_finalize(JSContext *ctx, JSValue object) {
    JSCFinalizer finalizer = ctx->rom->finalizers[kn_shape(ctx, object)->class_id - JS_CLASS_USER];
    if (finalizer)
        finalizer(ctx, JS_GetOpaque(ctx, object));
}

static void update_weak_references(Collector *gc) {
    JSContext *ctx = gc->ctx;
    for (JSValue *next = &ctx->user_objects; *next != JS_UNDEFINED;) {
        JSValue object = *next;
        if (survives(gc, object)) {
            visit_one(gc, next);
            next = &KN_CELL(KnUserObject, object)->next;
        } else {
            *next = KN_CELL(KnUserObject, object)->next;
            kn_finalize(ctx, object);
        }
    }
    for (KnAddress address = gc->weak_pairs; address != 0;) {
        KnWeakPairs *pairs = kn_heap_pointer(ctx, address);
        JSValue *end = pairs->items + (pairs->header >> 8) * 2;
        for (JSValue *pair = pairs->items; pair < end; pair += 2) {
            if (!survives(gc, pair[0]))
                pair[0] = pair[1] = KN_HOLE;
        }
        visit(gc, pairs->items, end);
        address = pairs->collector_link;
    }
    if (ctx->atoms != JS_UNDEFINED) {
        JSValue *atoms = KN_CELL(KnBytes, ctx->atoms)->words;
        visit(gc, atoms, atoms + kn_count(ctx, ctx->atoms));
        visit_one(gc, &ctx->atoms);
    }
}

/* Returns the live shared shapes, chained by their new addresses. */
static JSValue update_cells(Collector *gc, KnAddress target) {
    JSValue shapes = 0;
    for (uint32_t word = next_live_word(gc, 0); word < gc->size / 4;) {
        uint32_t *cell = kn_heap_pointer(gc->ctx, gc->start + word * 4);
        CellLayout layout = cell_layout(gc->ctx, cell);
        uint8_t kind = (uint8_t)cell[0];
        if (KN_UNLIKELY(kind == KN_COROUTINE))
            visit_coroutine(gc, (KnCoroutine *)cell);
        if (kind == KN_SHAPE && !(((KnShape *)cell)->flags & KN_SHAPE_OWNED)) {
            ((KnShape *)cell)->link = shapes;
            shapes = target + 1;
        }
        if (layout.end != 0)
            update_range(gc, cell + layout.first, cell + layout.end);
        target += layout.words * 4;
        word = next_live_word(gc, word + layout.words);
    }
    return shapes;
}

static void slide_cells(const Collector *gc, KnAddress new_start, uint32_t live_bytes) {
    JSValue *heap = kn_heap_pointer(gc->ctx, gc->start);
    uint32_t target = find_mark(gc, 0, false);
    for (uint32_t word = find_mark(gc, target, true); word < gc->size / 4;) {
        uint32_t end = find_mark(gc, word, false);
        kn_copy_values(heap + target, heap + word, end - word);
        target += end - word;
        word = find_mark(gc, end, true);
    }
#ifdef KILN_STRESS
    if (gc->ctx->stress)
        memset(heap + target, 0xdd, gc->size - live_bytes);
#endif
    if (new_start != gc->start)
        memmove(kn_heap_pointer(gc->ctx, new_start), heap, live_bytes);
}

/* The cell that holds the bytes cannot be found, as there are gaps between cells. If it is dead,
 * though, they can become a cell themselves. Returns a reference to their first word. */
static JSValue mark_bytes(Collector *gc, KnAddress bytes, uint32_t size) {
    KnAddress first = bytes & ~3u;
    if (!is_marked(gc, first - gc->start)) {
        KnBytes *cell = kn_heap_pointer(gc->ctx, first - sizeof *cell);
        cell->header = KN_HEADER(KN_BYTES, (bytes + size - first + 3) / 4);
        JSValue reference = first - sizeof *cell + 1;
        visit_one(gc, &reference);
    }
    return first + 1;
}

KnAddress kn_collect_keeping(JSContext *ctx, KnAddress new_start, KnAddress bytes, uint32_t size) {
    Collector gc = {.ctx = ctx, .start = ctx->heap_start, .size = ctx->heap_top - ctx->heap_start};
    uint32_t blocks = (gc.size + 127) / 128;
    gc.marks = (uint32_t *)ctx->cache;
    gc.table = gc.stack_top = gc.marks + blocks;
    gc.stack_end = gc.marks + kn_scratch_size(ctx->heap_size) / 4;
    memset(gc.marks, 0, blocks * 4);
    mark_heap(&gc);
    JSValue kept = size > 0 ? mark_bytes(&gc, bytes, size) : JS_UNDEFINED;

    KnAddress top = new_start;
    for (uint32_t block = 0; block < blocks; block++) {
        gc.table[block] = top;
        if (gc.marks[block] != 0)
            top += count_bits(gc.marks[block]) * 4;
    }
    gc.settled = new_start == gc.start ? find_mark(&gc, 0, false) * 4 : 0;
    gc.updating = true;
    visit_one(&gc, &kept);
    update_weak_references(&gc);
    visit_roots(&gc);
    JSValue shapes = update_cells(&gc, new_start);
    slide_cells(&gc, new_start, top - new_start);

#ifdef KILN_PROFILE
    if (ctx->hooks && ctx->hooks->profiler)
        ctx->hooks->profiler->counted_top += top - ctx->heap_top;
#endif
    ctx->heap_start = new_start;
    ctx->heap_top = top;
    ctx->collections++;
    /* A program that does little but fill a nearly full heap must still come to a safe point. */
    kn_charge(ctx, (top - new_start + (ctx->stack_base - ctx->frame)) / 16 + blocks / 8);
    kn_reset_scratch(ctx);
    kn_register_shapes(ctx, shapes);
    return kept - 1 + bytes % 4;
}

void kn_collect(JSContext *ctx, KnAddress new_start) {
    kn_collect_keeping(ctx, new_start, 0, 0);
}

KN_COLD void kn_frozen_redirect(JSContext *ctx, KnAddress first, uint32_t size) {
    kn_collect(ctx, ctx->heap_start);
    Collector gc = {.ctx = ctx, .start = first, .size = size, .redirecting = true};
    visit_roots(&gc);
    for (JSValue next = ctx->heap_start + 1; next < ctx->heap_top;
         next += kn_cell_size(ctx, next)) {
        uint32_t *cell = KN_CELL(uint32_t, next);
        CellLayout layout = cell_layout(ctx, cell);
        if ((uint8_t)cell[0] == KN_COROUTINE)
            visit_coroutine(&gc, (KnCoroutine *)cell);
        if ((uint8_t)cell[0] == KN_WEAK_PAIRS)
            layout = (CellLayout){layout.words, 2, layout.words};
        if (next != ctx->overlays)
            redirect_range(&gc, cell + layout.first, cell + layout.end);
    }
}
