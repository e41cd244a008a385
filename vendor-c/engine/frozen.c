/* Starts a snapshot, and thaws its cells. ctx->overlays maps a frozen cell to its copy. It maps one
 * that has moved, and a shape of which an object has a twin, to JS_TRUE. */
#include "../builtins/collection.h"
#include "cache.h"
#include "collector.h"
#include "snapshot.h"

const KnSnapshot *kn_snapshot_at(const JSContext *ctx, KnAddress address) {
    for (const KnLink *link = kn_newest_link(ctx); link; link = kn_previous_link(ctx, link)) {
        const KnSnapshot *snapshot = link->snapshot ? kn_pointer(ctx, link->snapshot) : NULL;
        if (snapshot && address - snapshot->link < snapshot->roots - snapshot->link)
            return snapshot;
    }
    return NULL;
}

bool kn_is_movable(const JSContext *ctx, const KnSnapshot *snapshot, JSValue value) {
    KnAddress first = kn_snapshot_zone(ctx, snapshot, snapshot->first_movable);
    return JS_IsPtr(value) && value - first < snapshot->roots - first;
}

bool kn_frozen_can_thaw(const JSContext *ctx, JSValue flash_object) {
    const KnSnapshot *snapshot = kn_snapshot_at(ctx, flash_object);
    return snapshot &&
           (kn_is_frozen(ctx, flash_object) || kn_is_movable(ctx, snapshot, flash_object));
}

bool kn_frozen_shape_varies(const JSContext *ctx, JSValue shape) {
    return kn_find_overlay(ctx, shape) != KN_HOLE;
}

/* ---- Copying ---- */

static JSValue copy_frozen_cell(JSContext *ctx, JSValue cell) {
    bool is_box = kn_is_kind(ctx, cell, KN_FROZEN_BOX);
    uint32_t size = is_box ? sizeof(KnBox) : kn_cell_size(ctx, cell);
    JSValue copy = kn_allocate(ctx, size);
    if (JS_IsException(copy))
        return copy;
    kn_copy_values(KN_CELL(JSValue, copy), KN_CELL(JSValue, cell), size / sizeof(JSValue));
    if (is_box)
        KN_CELL(KnBox, copy)->header = KN_BOX;
    kn_charge(ctx, size / 64);
    return copy;
}

/* Gives a cell in the heap, which is a root, its own copy of the cell in one of its words. */
static bool copy_frozen_part(JSContext *ctx, const JSValue *owner, uint32_t offset) {
    JSValue part = KN_CELL(JSValue, *owner)[offset / sizeof(JSValue)];
    if (!kn_in_rom(ctx, part))
        part = copy_frozen_cell(ctx, part);
    if (!JS_IsException(part))
        KN_CELL(JSValue, *owner)[offset / sizeof(JSValue)] = part;
    return !JS_IsException(part);
}

/* A pair of accessors is never written, so it needs copying only if they may move. */
static bool copy_movable_accessors(JSContext *ctx, const KnSnapshot *snapshot,
                                   const JSValue *copy) {
    const KnShape *shape = kn_shape(ctx, *copy);
    for (uint32_t i = 0; i < shape->count; i++) {
        JSValue pair = *kn_slot(ctx, *copy, shape, i);
        if (!(kn_shape_attributes(ctx, shape)[i] & KN_ACCESSOR) ||
            !(kn_is_movable(ctx, snapshot, kn_items(ctx, pair)[0]) ||
              kn_is_movable(ctx, snapshot, kn_items(ctx, pair)[1])))
            continue;
        if (JS_IsException(pair = copy_frozen_cell(ctx, pair)))
            return false;
        *kn_slot(ctx, *copy, shape, i) = pair;
    }
    return true;
}

static bool copy_frozen_fields(JSContext *ctx, const JSValue *copy) {
    switch (kn_class_of(ctx, *copy)) {
    case JS_CLASS_ARRAY:
        return copy_frozen_part(ctx, copy, offsetof(KnArray, elements));
    case JS_CLASS_ARRAY_BUFFER:
        return copy_frozen_part(ctx, copy, offsetof(KnArrayBuffer, data));
    case JS_CLASS_BOUND_FUNCTION: {
        if (!copy_frozen_part(ctx, copy, offsetof(KnBoundFunction, arguments)))
            return false;
        JSValue arguments = KN_CELL(KnBoundFunction, *copy)->arguments;
        KN_KEEP(&arguments);
        return copy_frozen_part(ctx, &arguments, offsetof(KnArray, elements));
    }
    case JS_CLASS_MAP ... JS_CLASS_WEAK_SET:
        return kn_collection_take_entries(ctx, *copy);
    default:
        return true;
    }
}

static JSValue copy_frozen(JSContext *ctx, const KnSnapshot *snapshot, JSValue cell) {
    if (!kn_is_object(ctx, cell) || !kn_is_frozen(ctx, cell))
        return copy_frozen_cell(ctx, cell);
    JSValue source = kn_first_holder(ctx, cell), copy = copy_frozen_cell(ctx, source);
    if (JS_IsException(copy))
        return copy;
    KN_KEEP(&copy);
    if (source == cell)
        KN_CELL(KnObject, copy)->shape += KN_THAWED_SHAPE;
    const KnShape *shape = kn_shape(ctx, copy);
    if ((shape->flags & KN_SHAPE_SPILLED &&
         !copy_frozen_part(ctx, &copy, shape->inline_slots * sizeof(JSValue))) ||
        !copy_movable_accessors(ctx, snapshot, &copy) || !copy_frozen_fields(ctx, &copy))
        return JS_EXCEPTION;
    if (kn_shape(ctx, cell)->flags & KN_SHAPE_WATCHED) {
        if (!kn_own_shape(ctx, copy))
            return JS_EXCEPTION;
        kn_shape(ctx, copy)->flags |= KN_SHAPE_WATCHED;
    }
    return copy;
}

static bool enter_frozen_copy(JSContext *ctx, const KnSnapshot *snapshot, JSValue cell) {
    JSValue copy = copy_frozen(ctx, snapshot, cell);
    return !JS_IsException(copy) && kn_put_overlay(ctx, cell, copy);
}

/* ---- Twins ---- */

static bool make_twin(JSContext *ctx, const KnSnapshot *snapshot, JSValue cell) {
    if (kn_is_object(ctx, cell)) {
        JSValue shape = kn_header(ctx, cell);
        bool first = !kn_frozen_shape_varies(ctx, shape);
        if (first && !kn_put_overlay(ctx, shape, JS_TRUE))
            return false;
        if (first || kn_shape(ctx, cell)->flags & KN_SHAPE_WATCHED)
            kn_cache_clear(ctx);
    }
    return enter_frozen_copy(ctx, snapshot, cell);
}

/* ---- Moving ---- */

static void redirect_to_copies(JSContext *ctx, const KnSnapshot *snapshot) {
    KnAddress first = kn_snapshot_zone(ctx, snapshot, snapshot->first_movable);
    kn_frozen_redirect(ctx, first, snapshot->roots - first);
    kn_set_limits(ctx, 0);
}

/* Lets go of the copies of movable cells, and leaves `mark` in their place. */
static void release_copies(JSContext *ctx, const KnSnapshot *snapshot, JSValue mark) {
    JSValue *pair = kn_items(ctx, ctx->overlays);
    for (const JSValue *end = pair + kn_count(ctx, ctx->overlays); pair != end; pair += 2) {
        if (JS_IsPtr(pair[1]) && kn_is_movable(ctx, snapshot, pair[0]))
            pair[1] = mark;
    }
}

static JSValue move_to_heap(JSContext *ctx, const KnSnapshot *snapshot, JSValue cell) {
    JSValue referrers = KN_CELL(JSValue, cell)[-1];
    bool copied = enter_frozen_copy(ctx, snapshot, cell);
    for (uint32_t i = 0; copied && i < kn_count(ctx, referrers); i++) {
        JSValue referrer = kn_items(ctx, referrers)[i];
        copied =
            kn_find_overlay(ctx, referrer) != KN_HOLE || enter_frozen_copy(ctx, snapshot, referrer);
    }
    if (copied)
        redirect_to_copies(ctx, snapshot);
    JSValue copy = copied ? kn_find_overlay(ctx, cell) : JS_EXCEPTION;
    release_copies(ctx, snapshot, copied ? JS_TRUE : KN_HOLE);
    return copy;
}

JSValue kn_frozen_thaw(JSContext *ctx, JSValue cell) {
    JSValue twin = kn_find_overlay(ctx, cell);
    if (JS_IsPtr(twin))
        return twin;
    const KnSnapshot *snapshot = kn_snapshot_at(ctx, cell);
    if (kn_is_movable(ctx, snapshot, cell))
        return move_to_heap(ctx, snapshot, cell);
    return make_twin(ctx, snapshot, cell) ? kn_find_overlay(ctx, cell) : JS_EXCEPTION;
}

/* ---- Boxes ---- */

static JSValue throw_not_a_box(JSContext *ctx) {
    return JS_ThrowTypeError(ctx, "the image is damaged: an operand has the wrong type");
}

JSValue kn_frozen_box_value(JSContext *ctx, JSValue box) {
    if (!kn_is_kind(ctx, box, KN_FROZEN_BOX))
        return throw_not_a_box(ctx);
    JSValue twin = kn_find_overlay(ctx, box);
    return KN_CELL(KnBox, JS_IsPtr(twin) ? twin : box)->value;
}

JSValue kn_frozen_box_set(JSContext *ctx, JSValue box, JSValue value) {
    if (!kn_is_kind(ctx, box, KN_FROZEN_BOX))
        return throw_not_a_box(ctx);
    KN_KEEP(&value);
    JSValue twin = kn_frozen_thaw(ctx, box);
    if (JS_IsException(twin))
        return twin;
    KN_CELL(KnBox, twin)->value = value;
    return JS_UNDEFINED;
}

/* ---- Starting ---- */

static JSValue after_moving(const JSContext *ctx, const KnSnapshot *snapshot, JSValue value) {
    JSValue copy = kn_is_movable(ctx, snapshot, value) ? kn_find_overlay(ctx, value) : KN_HOLE;
    return JS_IsPtr(copy) ? copy : value;
}

/* Returns whether it was allowed, or -1 after throwing. */
static int apply_change(JSContext *ctx, const KnSnapshot *snapshot, const KnChange *change) {
    switch (change->action) {
    case KN_CHANGE_DELETE:
        return kn_delete_own(ctx, change->object, change->key);
    case KN_CHANGE_PROTOTYPE:
        return kn_set_prototype(ctx, change->object, change->value);
    case KN_CHANGE_PREVENT_EXTENSIONS:
        return kn_prevent_extensions(ctx, change->object);
    case KN_CHANGE_WATCH:
        return kn_watch(ctx, change->object) ? true : -1;
    default: {
        uint32_t stated = change->action & KN_ACCESSOR ? KN_HAS_GETTER | KN_HAS_SETTER |
                                                             KN_HAS_ENUMERABLE | KN_HAS_CONFIGURABLE
                                                       : KN_HAS_DATA;
        return kn_define_own(ctx, change->object, change->key,
                             (KnProperty){after_moving(ctx, snapshot, change->value),
                                          after_moving(ctx, snapshot, change->setter),
                                          (change->action & KN_PLAIN) | stated});
    }
    }
}

JSValue kn_frozen_start(JSContext *ctx, const KnLink *link) {
    const KnSnapshot *snapshot = kn_pointer(ctx, link->snapshot);
    const KnSnapshotRoots *roots = kn_pointer(ctx, snapshot->roots);
    const JSValue *cells = kn_snapshot_cells(ctx, snapshot);
    /* kn_holder looks no further while the table is empty. */
    bool ready = kn_put_overlay(ctx, link->snapshot + 1, JS_TRUE);
    for (uint32_t i = snapshot->first_twinned; ready && i < snapshot->first_movable; i++)
        ready = make_twin(ctx, snapshot, cells[i]);
    for (uint32_t i = snapshot->first_moved; ready && i < snapshot->cell_count; i++)
        ready = enter_frozen_copy(ctx, snapshot, cells[i]);
    if (!ready)
        return JS_EXCEPTION;

    ctx->indexed_prototypes |= snapshot->indexed_prototypes != 0;
    /* Compiled code may have set statics of its own. */
    const JSValue *initial = (const JSValue *)(roots->changes + snapshot->change_count);
    JSValue *statics = kn_statics(ctx) + link->first_static;
    for (uint32_t i = link->static_count - 1; i-- > 0;) {
        if (initial[i] != JS_UNDEFINED)
            statics[i] = initial[i];
    }
    if (snapshot->first_moved < snapshot->cell_count)
        redirect_to_copies(ctx, snapshot);
    int allowed = true;
    for (uint32_t i = 0; allowed > 0 && i < snapshot->change_count; i++)
        allowed = apply_change(ctx, snapshot, &roots->changes[i]);
    JSValue main = after_moving(ctx, snapshot, roots->main);
    release_copies(ctx, snapshot, JS_TRUE);
    if (allowed == 0)
        JS_ThrowTypeError(ctx, "a built-in object refuses a change that the snapshot holds");
    if (allowed <= 0)
        return JS_EXCEPTION;
    return kn_tail_call(ctx, KN_ROM(startSnapshot), JS_UNDEFINED, 2, main, roots->symbol_registry);
}
