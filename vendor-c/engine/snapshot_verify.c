/* Proves that each cell of a linked snapshot has fields of the types that the engine assumes.
 *
 * The library's private state, such as a promise's jobs, has no such types to check. A snapshot
 * that holds some must name this very library, and is trusted in that part. */
#include "../builtins/collection.h"
#include "generator.h"
#include "snapshot.h"

#define LATEST_TIME 8.64e15

typedef struct {
    JSContext *ctx;
    const KnSnapshot *snapshot;
    bool holds_library_state;
} SnapshotCheck;

static bool is_count(JSValue value) {
    return JS_IsInt(value) && kn_int_value(value) >= 0;
}

static bool is_property_key(const JSContext *ctx, JSValue value) {
    return is_count(value) || kn_is_atom(ctx, value) || kn_is_symbol(ctx, value);
}

static bool is_prototype(const SnapshotCheck *check, JSValue value) {
    return value == JS_NULL ||
           (kn_is_object(check->ctx, value) && !kn_is_movable(check->ctx, check->snapshot, value));
}

static bool is_array_length(const JSContext *ctx, JSValue value) {
    if (!kn_is_double(ctx, value))
        return is_count(value);
    uint32_t length = (uint32_t)kn_number_to_int32(ctx, value);
    return length > KN_INT_MAX &&
           kn_float_equal(kn_float_from_long(length), kn_double_value(ctx, value));
}

/* ---- Shapes ---- */

static bool check_frozen_shape(const SnapshotCheck *check, const KnShape *shape) {
    JSContext *ctx = check->ctx;
    const KnKey *keys = kn_shape_keys(ctx, shape);
    for (uint32_t i = 0; i < shape->count; i++) {
        if (!is_property_key(ctx, keys[i]) || kn_find_key(ctx, shape, keys[i]) != (int32_t)i)
            return false;
    }
    if (shape->class_id == JS_CLASS_SPARSE_ARRAY || shape->class_id == JS_CLASS_REGEXP) {
        KnKey first = shape->class_id == JS_CLASS_REGEXP ? KN_ATOM(lastIndex) : KN_ATOM(length);
        if (shape->count == 0 || keys[0] != first ||
            kn_shape_attributes(ctx, shape)[0] & ~KN_WRITABLE)
            return false;
    }
    /* A dense array's length and elements are no stored properties. */
    for (uint32_t i = 0, index; shape->class_id == JS_CLASS_ARRAY && i < shape->count; i++) {
        if (keys[i] == KN_ATOM(length) || kn_array_index(ctx, keys[i], &index))
            return false;
    }
    return is_prototype(check, shape->prototype);
}

/* Whether a chain of prototypes, or of bound functions, ends. Later cells have been checked. */
static bool chain_ends(const SnapshotCheck *check, JSValue start, bool of_targets) {
    const JSContext *ctx = check->ctx;
    JSValue link = start;
    for (uint32_t left = check->snapshot->cell_count; left > 0; left--) {
        link = of_targets ? KN_CELL(KnBoundFunction, link)->target : kn_shape(ctx, link)->prototype;
        if (!kn_is_object(ctx, link) || !kn_is_frozen(ctx, link) || link > start ||
            (of_targets && kn_class_of(ctx, link) != JS_CLASS_BOUND_FUNCTION))
            return true;
    }
    return false;
}

/* ---- Cells ---- */

static bool check_frozen_view(const SnapshotCheck *check, JSValue object) {
    const JSContext *ctx = check->ctx;
    const KnTypedArray *view = KN_CELL(KnTypedArray, object);
    if (kn_class_of(ctx, view->buffer) != JS_CLASS_ARRAY_BUFFER)
        return false;
    int class_id = kn_class_of(ctx, object);
    uint32_t shift = kn_is_typed_class(class_id) ? kn_typed_shift(class_id) : 0;
    uint32_t size = KN_CELL(KnArrayBuffer, view->buffer)->length >> 1, offset = view->offset >> 1;
    return offset <= size && offset % (1u << shift) == 0 &&
           view->data >> 1 <= (size - offset) >> shift;
}

/* It must go on just after the instruction that suspended it. */
static bool check_frozen_coroutine(const JSContext *ctx, const KnCoroutine *coroutine) {
    if (kn_class_of(ctx, coroutine->callee) != JS_CLASS_CLOSURE)
        return false;
    const KnCode *code = kn_code_of(ctx, coroutine->callee);
    const KnFunctionHeader *header = kn_function_header(ctx, code);
    uint32_t offset = coroutine->pc - code->entry;
    /* The pc lies in the function that laid out the registers. */
    if (offset >= kn_read24(header->code_size) ||
        coroutine->header >> 8 != kn_read16(header->registers))
        return false;
    if (coroutine->state < KN_STARTING)
        return true;
    const uint8_t *first = kn_pointer(ctx, code->entry), *last = first, *next;
    int32_t jump;
    while ((next = kn_step_instruction(last, &jump)) < first + offset)
        last = next;
    return next == first + offset &&
           *last == (coroutine->state == KN_STARTING ? KN_OP_COROUTINE : KN_OP_SUSPEND);
}

static bool check_frozen_generator(const SnapshotCheck *check, const JSValue *fields) {
    const JSContext *ctx = check->ctx;
    JSValue coroutine = fields[KN_GENERATOR_COROUTINE], delegate = fields[KN_GENERATOR_DELEGATE];
    if (coroutine == JS_UNDEFINED)
        return delegate == JS_UNDEFINED && fields[KN_GENERATOR_RESUMER] == JS_UNDEFINED;
    return kn_is_kind(ctx, coroutine, KN_COROUTINE) &&
           fields[KN_GENERATOR_RESUMER] == JS_UNDEFINED &&
           (delegate == JS_UNDEFINED || kn_class_of(ctx, delegate) == JS_CLASS_GENERATOR ||
            check->holds_library_state);
}

static bool check_frozen_iterator(const JSContext *ctx, int class_id, const JSValue *fields) {
    JSValue target = fields[KN_ITERATOR_TARGET];
    if (!is_count(fields[KN_ITERATOR_CURSOR]))
        return false;
    if (class_id == JS_CLASS_STRING_ITERATOR)
        return kn_is_string(ctx, target);
    if (!JS_IsInt(fields[KN_ITERATOR_KIND]) ||
        fields[KN_ITERATOR_KIND] > kn_int(KN_ITERATE_ENTRIES))
        return false;
    if (class_id == JS_CLASS_ARRAY_ITERATOR)
        return target == JS_UNDEFINED || kn_is_object(ctx, target);
    return target == JS_UNDEFINED ||
           kn_class_of(ctx, target) ==
               (class_id == JS_CLASS_MAP_ITERATOR ? JS_CLASS_MAP : JS_CLASS_SET);
}

static bool check_frozen_promise(const SnapshotCheck *check, const JSValue *fields, bool moves) {
    if (fields[0] == kn_int(JS_PROMISE_PENDING))
        return moves && (check->holds_library_state ||
                         (fields[1] == JS_UNDEFINED && fields[2] == JS_UNDEFINED));
    return (fields[0] == kn_int(JS_PROMISE_FULFILLED) ||
            fields[0] == kn_int(JS_PROMISE_REJECTED)) &&
           fields[2] == JS_UNDEFINED;
}

static bool check_frozen_time(const JSContext *ctx, JSValue time) {
    if (!kn_is_double(ctx, time))
        return JS_IsInt(time);
    double number = kn_double_value(ctx, time);
    return !kn_float_less(LATEST_TIME, number) && !kn_float_less(number, -LATEST_TIME);
}

/* `moves` says that it goes to the heap at the start, as what changes its own fields must. */
static bool check_frozen_fields(const SnapshotCheck *check, JSValue object, bool moves) {
    const JSContext *ctx = check->ctx;
    const KnShape *shape = kn_shape(ctx, object);
    const JSValue *fields = kn_fields(ctx, object);
    switch (shape->class_id) {
    case JS_CLASS_OBJECT:
    case JS_CLASS_CLOSURE:
    case JS_CLASS_REGEXP:
    case JS_CLASS_ARGUMENTS:
    case JS_CLASS_ERROR ... JS_CLASS_INTERNAL_ERROR:
    case JS_CLASS_MAP ... JS_CLASS_WEAK_SET:
        return true;
    case JS_CLASS_SPARSE_ARRAY:
        return shape->flags & KN_SHAPE_INDIRECT ||
               is_array_length(ctx, *kn_slot(ctx, object, shape, 0));
    case JS_CLASS_BOUND_FUNCTION:
        return kn_is_callable(ctx, fields[0]) && chain_ends(check, object, true);
    case JS_CLASS_PROXY:
        return kn_is_object(ctx, fields[0]) &&
               (fields[1] == JS_NULL || kn_is_object(ctx, fields[1])) && JS_IsInt(fields[2]) &&
               fields[2] <= kn_int(2) && shape->prototype == JS_NULL;
    case JS_CLASS_UINT8C_ARRAY ... JS_CLASS_DATA_VIEW:
        return check_frozen_view(check, object);
    case JS_CLASS_ARRAY_BUFFER:
        return !kn_is_movable(ctx, check->snapshot, object);
    case JS_CLASS_STRING:
        return kn_is_string(ctx, fields[0]);
    case JS_CLASS_NUMBER:
        return kn_is_number(ctx, fields[0]);
    case JS_CLASS_BOOLEAN:
        return JS_IsBool(fields[0]);
    case JS_CLASS_SYMBOL:
        return kn_is_symbol(ctx, fields[0]);
    case JS_CLASS_BIGINT:
        return kn_is_bigint(ctx, fields[0]);
    case JS_CLASS_DATE:
        return check_frozen_time(ctx, fields[0]);
    case JS_CLASS_PROMISE:
        return check_frozen_promise(check, fields, moves);
    case JS_CLASS_GENERATOR:
        return moves && check_frozen_generator(check, fields);
    case JS_CLASS_ARRAY_ITERATOR ... JS_CLASS_SET_ITERATOR:
        return moves && check_frozen_iterator(ctx, shape->class_id, fields);
    case JS_CLASS_ASYNC_GENERATOR:
    case JS_CLASS_REGEXP_STRING_ITERATOR:
    case JS_CLASS_BRANDED:
        return moves && check->holds_library_state;
    default:
        return false;
    }
}

static bool check_frozen_cell(const SnapshotCheck *check, JSValue cell, bool moves) {
    const JSContext *ctx = check->ctx;
    if (kn_is_symbol(ctx, cell)) {
        JSValue description = KN_CELL(KnSymbol, cell)->description;
        return description == JS_UNDEFINED || kn_is_string(ctx, description);
    }
    if (kn_is_kind(ctx, cell, KN_COROUTINE))
        return check_frozen_coroutine(ctx, KN_CELL(KnCoroutine, cell));
    return !kn_is_object(ctx, cell) ||
           (chain_ends(check, cell, false) && check_frozen_fields(check, cell, moves));
}

static bool check_change(const SnapshotCheck *check, const KnChange *change) {
    const JSContext *ctx = check->ctx;
    if (!kn_is_object(ctx, change->object) || kn_is_frozen(ctx, change->object) ||
        kn_is_movable(ctx, check->snapshot, change->object))
        return false;
    if (change->action == KN_CHANGE_PROTOTYPE)
        return is_prototype(check, change->value);
    if (change->action > KN_CHANGE_DELETE)
        return true;
    return is_property_key(ctx, change->key) &&
           (change->key != KN_ATOM(length) ||
            kn_class_of(ctx, change->object) != JS_CLASS_SPARSE_ARRAY ||
            kn_is_number(ctx, change->value));
}

const char *kn_frozen_verify(const KnLinker *linker) {
    JSContext *ctx = linker->ctx;
    const KnSnapshotHeader *header =
        (const void *)((const char *)linker->header + linker->header->snapshot);
    const KnSnapshot *snapshot = kn_pointer(ctx, linker->link.snapshot);
    const SnapshotCheck check = {ctx, snapshot, header->library != 0};
    const JSValue *cells = kn_snapshot_cells(ctx, snapshot);
    const char *shapes = (const char *)(cells + snapshot->cell_count);
    /* Look-ups find the snapshot through the context. */
    KnAddress loaded = ctx->images;
    ctx->images = linker->address;
    bool valid = true;
    for (uint32_t i = 0; valid && i < header->shape_count; i++)
        valid = check_frozen_shape(&check, (const void *)(shapes + (i * 2 + 1) * KN_THAWED_SHAPE));
    ctx->images = loaded;
    for (uint32_t i = snapshot->cell_count; valid && i-- > 0;)
        valid = check_frozen_cell(&check, cells[i], i >= snapshot->first_moved);
    const KnSnapshotRoots *roots = kn_pointer(ctx, snapshot->roots);
    for (uint32_t i = 0; valid && i < snapshot->change_count; i++)
        valid = check_change(&check, &roots->changes[i]);
    return valid ? NULL : "its snapshot has a value of the wrong type";
}
