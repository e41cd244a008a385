/* Links a snapshot's cells. The parts that only one cell refers to come before it, in the image and
 * in link data, so no reference to one can be false. */
#include "../builtins/collection.h"
#include "../builtins/regexp.h"
#include "snapshot.h"

#define MOST_FIELDS 5

static JSValue next_linked_cell(const KnSnapshotLinker *state) {
    return kn_link_position(state->linker) + 1;
}

/* A number of things, each of which takes a word or more of what is left. */
static uint32_t read_cell_count(KnSnapshotLinker *state) {
    KnAddress position = kn_link_position(state->linker), end = state->snapshot.roots;
    uint32_t room = position < end ? (end - position) / 4 : 0;
    return kn_snapshot_number(state, (room < KN_MAX_COUNT ? room : KN_MAX_COUNT) + 1);
}

static void link_values(KnSnapshotLinker *state, uint32_t count) {
    for (uint32_t i = 0; !state->problem && i < count; i++)
        kn_emit_word(state->linker, kn_snapshot_value(state));
}

/* A cell that moves with another must be listed, and no other may be. */
static JSValue link_referrers(KnSnapshotLinker *state) {
    const KnSnapshotHeader *header = state->header;
    JSValue list = next_linked_cell(state);
    uint32_t count = read_cell_count(state);
    kn_emit_word(state->linker, KN_HEADER(KN_VALUES, count));
    for (uint32_t i = 0; !state->problem && i < count; i++) {
        uint32_t number = kn_snapshot_number(state, header->first_moved - header->first_movable);
        kn_emit_word(state->linker,
                     kn_snapshot_item(state, state->first_cell + header->first_movable + number));
    }
    return list;
}

/* Starts the cell itself. `referrers` is 0 unless it is movable. */
static void begin_linked_cell(KnSnapshotLinker *state, JSValue cell, JSValue referrers,
                              uint32_t first_word) {
    kn_snapshot_pad(state, cell - 1 - (referrers ? sizeof(JSValue) : 0));
    if (referrers)
        kn_emit_word(state->linker, referrers);
    kn_emit_word(state->linker, first_word);
}

/* ---- The fields of each class ---- */

static void link_elements(KnSnapshotLinker *state, JSValue *fields) {
    uint32_t count = read_cell_count(state);
    fields[0] = kn_int((int32_t)count);
    fields[1] = kn_rom_cell(state->linker->ctx, KN_ROM_EMPTY_VALUES);
    if (count == 0)
        return;
    fields[1] = next_linked_cell(state);
    kn_emit_word(state->linker, KN_HEADER(KN_VALUES, count));
    link_values(state, count);
}

static JSValue link_bound_arguments(KnSnapshotLinker *state) {
    JSValue array[] = {state->linker->ctx->array_shape, JS_UNDEFINED, 0, 0};
    link_elements(state, array + 2);
    kn_emit_words(state->linker, array, sizeof array);
    return next_linked_cell(state) - sizeof array;
}

static void link_buffer(KnSnapshotLinker *state, JSValue *fields) {
    const JSContext *ctx = state->linker->ctx;
    /* 0 says that it is detached. */
    uint32_t size = kn_snapshot_number(state, KN_MAX_COUNT * 4u + 2);
    fields[0] = kn_int(size ? (int32_t)size - 1 : 0);
    fields[1] = size ? kn_snapshot_leaf(state, KN_BYTES) : kn_detached_data(ctx);
    if (!state->problem && fields[0] >> 1 > kn_count(ctx, fields[1]) * 4)
        kn_snapshot_fail(state, NULL);
}

/* A program cannot be verified, so it is compiled again. */
static void link_regexp(KnSnapshotLinker *state, JSValue cell, JSValue *fields) {
    JSContext *ctx = state->linker->ctx;
    JSValue source = kn_snapshot_item(state, kn_snapshot_number(state, state->first_import));
    uint32_t flags = kn_snapshot_number(state, KN_REGEXP_STICKY * 2);
    if (state->problem)
        return;
    JSValue program = kn_regexp_compile(ctx, source, flags);
    if (JS_IsException(program)) {
        kn_snapshot_fail(state, kn_thrown_problem);
        return;
    }
    fields[KN_REGEXP_SOURCE_FIELD] = source;
    fields[KN_REGEXP_PROGRAM_FIELD] = next_linked_cell(state);
    if (next_linked_cell(state) + kn_cell_size(ctx, program) > cell)
        kn_snapshot_fail(state, "a regular expression is larger than the room that it has");
    else
        kn_emit_words(state->linker, kn_cell(ctx, program), kn_cell_size(ctx, program));
}

static JSValue link_trace(KnSnapshotLinker *state) {
    const KnLinker *linker = state->linker;
    JSValue trace = next_linked_cell(state);
    uint32_t count = kn_snapshot_number(state, KN_TRACE_DEPTH + 1);
    kn_emit_word(state->linker, KN_HEADER(KN_BYTES, count));
    for (uint32_t i = 0; i < count; i++)
        kn_emit_word(state->linker,
                     linker->link.image + kn_snapshot_number(state, linker->header->sites));
    return trace;
}

/* The former numbering, if there is one, comes first. JS_TRUE says only that there may be cursors.
 */
static JSValue link_numbering(KnSnapshotLinker *state) {
    JSValue numbering = JS_UNDEFINED;
    for (uint32_t left = kn_snapshot_number(state, 3); left > 0; left--) {
        JSValue former = numbering;
        uint32_t count = read_cell_count(state);
        numbering = next_linked_cell(state);
        kn_emit_word(state->linker, KN_HEADER(KN_VALUES, 2 + count));
        for (uint32_t i = 0; !state->problem && i <= count; i++) {
            kn_emit_word(state->linker, kn_int(kn_read_signed_varint(&state->linker->reader)));
            if (i == 0)
                kn_emit_word(state->linker, former);
        }
        if (count > KN_MAX_COUNT - 2)
            kn_snapshot_fail(state, NULL);
    }
    return numbering == JS_UNDEFINED ? JS_TRUE : numbering;
}

static void link_collection(KnSnapshotLinker *state, int class_id, JSValue *fields) {
    KnLinker *linker = state->linker;
    uint32_t used = read_cell_count(state), size = 0, width = kn_entry_width(class_id);
    bool weak = kn_is_weak_class(class_id);
    if (used > KN_MAX_COUNT / 2)
        kn_snapshot_fail(state, NULL);
    if (used > KN_FROZEN_LINEAR_ENTRIES)
        kn_emit_word(linker, kn_snapshot_leaf(state, KN_BYTES));
    JSValue entries = next_linked_cell(state);
    kn_emit_word(linker,
                 weak ? KN_HEADER(KN_WEAK_PAIRS, used) : KN_HEADER(KN_VALUES, used * width));
    if (weak)
        kn_emit_word(linker, 0);
    for (uint32_t i = 0; !state->problem && i < used; i++) {
        JSValue key = kn_snapshot_value(state);
        size += key != KN_HOLE;
        kn_emit_word(linker, key);
        link_values(state, width - 1);
    }
    const KnCollection collection = {
        .entries = entries,
        .size = kn_int((int32_t)size),
        .used = kn_int((int32_t)used),
        .index = JS_UNDEFINED,
        .numbering = link_numbering(state),
    };
    memcpy(fields, &collection.entries, sizeof collection - sizeof(KnInstance));
}

/* A twin takes the place of elements and entries, but of no other field that holds a value. */
static void link_fields(KnSnapshotLinker *state, int class_id, JSValue cell, bool moves,
                        JSValue *fields) {
    if (class_id == JS_CLASS_ARRAY) {
        link_elements(state, fields);
        return;
    }
    if (class_id >= JS_CLASS_MAP && class_id <= JS_CLASS_WEAK_SET) {
        link_collection(state, class_id, fields);
        return;
    }
    bool allowed = state->allows_moved;
    state->allows_moved = moves;
    switch (class_id) {
    case JS_CLASS_SPARSE_ARRAY:
        break;
    case JS_CLASS_CLOSURE:
        fields[0] = kn_snapshot_code(state);
        break;
    case JS_CLASS_BOUND_FUNCTION:
        fields[0] = kn_snapshot_value(state);
        fields[1] = kn_snapshot_value(state);
        fields[2] = link_bound_arguments(state);
        break;
    case JS_CLASS_UINT8C_ARRAY ... JS_CLASS_DATA_VIEW:
        fields[0] = kn_int(0);
        fields[1] = kn_int((int32_t)kn_snapshot_number(state, KN_INT_MAX));
        fields[2] = kn_int((int32_t)kn_snapshot_number(state, KN_INT_MAX));
        fields[3] = kn_snapshot_value(state);
        break;
    case JS_CLASS_ARRAY_BUFFER:
        link_buffer(state, fields);
        break;
    case JS_CLASS_REGEXP:
        link_regexp(state, cell, fields);
        break;
    case JS_CLASS_ERROR ... JS_CLASS_INTERNAL_ERROR:
        fields[0] = link_trace(state);
        break;
    default:
        for (uint32_t i = 0; i < kn_class_fields[class_id]; i++)
            fields[i] = kn_snapshot_value(state);
    }
    state->allows_moved = allowed;
}

/* ---- Objects ---- */

static const KnFunctionHeader *header_of_code(const JSContext *ctx, JSValue code) {
    return kn_function_header(ctx, KN_CELL(KnCode, code));
}

/* `pairs` is the first of the pairs of accessors. */
static void link_slots(KnSnapshotLinker *state, const KnShape *shape, JSValue pairs) {
    const uint8_t *attributes = kn_shape_attributes(state->linker->ctx, shape);
    for (uint32_t i = 0; !state->problem && i < shape->count; i++) {
        kn_emit_word(state->linker, attributes[i] & KN_ACCESSOR ? pairs : kn_snapshot_value(state));
        if (attributes[i] & KN_ACCESSOR)
            pairs += sizeof(KnValues) + 2 * sizeof(JSValue);
    }
}

static void link_object(KnSnapshotLinker *state, JSValue cell, JSValue referrers, JSValue frozen,
                        bool moves) {
    KnLinker *linker = state->linker;
    const JSContext *ctx = linker->ctx;
    JSValue thawed = frozen + KN_THAWED_SHAPE, pairs = next_linked_cell(state);
    const KnShape *shape = KN_CELL(KnShape, thawed);
    for (uint32_t i = 0; !state->problem && i < shape->count; i++) {
        if (kn_shape_attributes(ctx, shape)[i] & KN_ACCESSOR) {
            kn_emit_word(linker, KN_HEADER(KN_VALUES, 2));
            link_values(state, 2);
        }
    }
    JSValue spill = JS_UNDEFINED;
    if (shape->flags & KN_SHAPE_SPILLED) {
        spill = next_linked_cell(state);
        kn_emit_word(linker, KN_HEADER(KN_VALUES, shape->count));
        link_slots(state, shape, pairs);
    }
    JSValue fields[MOST_FIELDS] = {JS_UNDEFINED, JS_UNDEFINED};
    link_fields(state, shape->class_id, cell, moves, fields);

    JSValue dense = shape->class_id == JS_CLASS_ARRAY ? next_linked_cell(state) : 0;
    if (!dense)
        begin_linked_cell(state, cell, referrers, frozen);
    else if (shape->count == 0 && shape->prototype == KN_ROM(ArrayPrototype))
        kn_emit_word(linker, ctx->array_shape);
    else
        kn_emit_word(linker, thawed);
    if (shape->count == 0 || spill != JS_UNDEFINED)
        kn_emit_word(linker, spill);
    else
        link_slots(state, shape, pairs);
    kn_emit_words(linker, fields, kn_class_fields[shape->class_id] * sizeof(JSValue));
    if (dense) {
        begin_linked_cell(state, cell, referrers, frozen);
        kn_emit_words(linker, (JSValue[]){JS_UNDEFINED, fields[0], dense}, 3 * sizeof(JSValue));
    }
    state->allows_moved = moves;
    if (shape->class_id == JS_CLASS_CLOSURE && !state->problem)
        link_values(state, kn_read16(header_of_code(ctx, fields[0])->captures));
}

static void link_lazy_closure(KnSnapshotLinker *state, JSValue cell, JSValue referrers) {
    const JSContext *ctx = state->linker->ctx;
    JSValue code = kn_snapshot_code(state);
    const KnFunctionHeader *header = header_of_code(ctx, code);
    begin_linked_cell(state, cell, referrers,
                      ctx->rom->function_shapes[header->flags & KN_FUNCTION_KIND]);
    kn_emit_word(state->linker, JS_UNDEFINED);
    kn_emit_word(state->linker, code);
    link_values(state, kn_read16(header->captures));
}

static void link_coroutine(KnSnapshotLinker *state, JSValue cell) {
    KnLinker *linker = state->linker;
    const JSContext *ctx = linker->ctx;
    JSValue code = kn_snapshot_code(state);
    const KnFunctionHeader *header = header_of_code(ctx, code);
    uint32_t count = kn_read16(header->registers);
    begin_linked_cell(state, cell, 0, KN_HEADER(KN_COROUTINE, count));
    link_values(state, 1);
    kn_emit_word(linker, KN_CELL(KnCode, code)->entry +
                             kn_snapshot_number(state, kn_read24(header->code_size)));
    kn_emit_word(linker, kn_snapshot_number(state, KN_DELEGATING + 1));
    for (uint32_t i = 0; !state->problem && i < count; i++)
        kn_emit_word(linker, i - header->raw_start < header->raw_count
                                 ? kn_read_varint(&linker->reader)
                                 : kn_snapshot_value(state));
}

void kn_link_snapshot_cell(KnSnapshotLinker *state, uint32_t number) {
    const KnSnapshotHeader *header = state->header;
    JSValue cell = kn_snapshot_item(state, state->first_cell + number);
    bool moves = number >= header->first_moved;
    bool movable = number >= header->first_movable && !moves;
    bool twinned = number >= header->first_twinned && number < header->first_movable;
    JSValue referrers = movable ? link_referrers(state) : 0;
    uint32_t kind = kn_snapshot_number(state, KN_RECORD_OBJECT + header->shape_count);
    state->allows_moved = moves || twinned;
    if (state->problem)
        return;
    if (kind >= KN_RECORD_OBJECT) {
        JSValue shape = state->shapes + (kind - KN_RECORD_OBJECT) * 2 * KN_THAWED_SHAPE + 1;
        link_object(state, cell, referrers, shape, moves);
    } else if (kind == KN_RECORD_BOX) {
        begin_linked_cell(state, cell, referrers, KN_FROZEN_BOX);
        link_values(state, 1);
    } else if (kind == KN_RECORD_LAZY_CLOSURE && !twinned) {
        link_lazy_closure(state, cell, referrers);
    } else if (kind == KN_RECORD_COROUTINE && moves) {
        link_coroutine(state, cell);
    } else if (kind == KN_RECORD_SYMBOL && number < header->first_twinned) {
        uint32_t flags = kn_snapshot_number(state, KN_SYMBOL_REGISTERED + 1);
        begin_linked_cell(state, cell, 0, KN_HEADER(KN_SYMBOL, flags));
        link_values(state, 1);
    } else {
        kn_snapshot_fail(state, NULL);
    }
}
