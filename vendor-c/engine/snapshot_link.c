/* Links an image's snapshot: all of it but the cells. Whatever reads as a value here is a valid
 * one. Where a cell needs a value of some type, snapshot_verify.c checks that afterwards. */
#include "../builtins/bigint.h"
#include "snapshot.h"

#define SHAPE_PAIR_BYTES (2 * KN_THAWED_SHAPE)

const char kn_thrown_problem[] = "";
static const char malformed_snapshot[] = "its snapshot is malformed";

void kn_snapshot_fail(KnSnapshotLinker *state, const char *problem) {
    if (!state->problem)
        state->problem = problem ? problem : malformed_snapshot;
    state->linker->reader.failed = true;
    state->linker->reader.next = state->linker->reader.end;
}

uint32_t kn_snapshot_number(KnSnapshotLinker *state, uint32_t limit) {
    KnLinker *linker = state->linker;
    uint32_t number = kn_read_varint(&linker->reader);
    if (number < limit && !linker->reader.failed && !linker->write_failed)
        return number;
    kn_snapshot_fail(state, NULL);
    return 0;
}

static uint32_t linked_word(const KnSnapshotLinker *state, KnAddress address) {
    return kn_emitted_word(state->linker, (address - state->linker->address) / 4);
}

JSValue kn_snapshot_item(const KnSnapshotLinker *state, uint32_t number) {
    uint32_t own = state->linker->header->string_count;
    KnAddress address = number < own ? state->linker->address + sizeof(KnLink) + number * 4
                                     : state->items + (number - own) * 4;
    return state->problem ? JS_UNDEFINED : linked_word(state, address);
}

void kn_snapshot_pad(KnSnapshotLinker *state, KnAddress address) {
    if (kn_link_position(state->linker) > address)
        kn_snapshot_fail(state, NULL);
    while (!state->problem && kn_link_position(state->linker) < address)
        kn_emit_word(state->linker, 0);
}

/* ---- Values ---- */

/* Leaves hold no references, so any aligned place that reads as one will do. */
JSValue kn_snapshot_leaf(KnSnapshotLinker *state, uint8_t kind) {
    const JSContext *ctx = state->linker->ctx;
    uint32_t words = state->header->leaf_bytes / 4, first = kn_snapshot_number(state, words);
    JSValue leaf = state->leaves + first * 4 + 1;
    if (state->problem)
        return JS_UNDEFINED;
    uint32_t count = kn_count(ctx, leaf);
    bool valid = kn_is_kind(ctx, leaf, kind) && (kind == KN_DOUBLE ? 2 : count) < words - first;
    if (valid && kind == KN_BIGINT) {
        const uint32_t *end = kn_bigint_words(ctx, leaf) + count;
        valid = count - 1 < KN_BIGINT_MAX_WORDS && (count == 1 || end[-1] != -(end[-2] >> 31));
    }
    if (valid && (kind != KN_DOUBLE || count == 0))
        return leaf;
    kn_snapshot_fail(state, NULL);
    return JS_UNDEFINED;
}

static JSValue link_other_value(KnSnapshotLinker *state, uint32_t payload) {
    if (payload < KN_OTHER_INTEGER)
        return JS_UNDEFINED + payload * 4;
    if (payload == KN_OTHER_INTEGER)
        return kn_int(kn_read_signed_varint(&state->linker->reader));
    return kn_snapshot_leaf(state, payload == KN_OTHER_DOUBLE ? KN_DOUBLE : KN_BIGINT);
}

/* `items` counts those that it may name. */
static JSValue link_value_below(KnSnapshotLinker *state, uint32_t items) {
    const JSContext *ctx = state->linker->ctx;
    uint32_t number = kn_snapshot_number(state, UINT32_MAX), payload = number >> 2;
    JSValue value;
    switch (state->problem ? KN_VALUE_INTEGER : number & 3) {
    case KN_VALUE_INTEGER:
        return kn_int((int32_t)(payload >> 1 ^ -(payload & 1)));
    case KN_VALUE_OTHER:
        return link_other_value(state, payload);
    case KN_VALUE_FUNCTION:
        if (payload >= state->linker->header->function_count)
            break;
        value = kn_function_address(state->linker, payload) + 1;
        if (linked_word(state, value - 1) == KN_CODE)
            break;
        return value;
    default:
        if (payload >= items)
            break;
        value = kn_snapshot_item(state, payload);
        if (payload < state->first_cell && kn_is_kind(ctx, value, KN_CODE))
            break;
        return value;
    }
    kn_snapshot_fail(state, NULL);
    return JS_UNDEFINED;
}

JSValue kn_snapshot_value(KnSnapshotLinker *state) {
    uint32_t cells = state->allows_moved ? state->header->cell_count : state->header->first_moved;
    return link_value_below(state, state->first_cell + cells);
}

JSValue kn_snapshot_code(KnSnapshotLinker *state) {
    const JSContext *ctx = state->linker->ctx;
    uint32_t functions = state->linker->header->function_count;
    uint32_t imports = state->header->library ? state->header->import_count : 0;
    uint32_t number = kn_snapshot_number(state, functions + imports);
    if (number < functions)
        return kn_function_address(state->linker, number) + 1;
    JSValue code = kn_snapshot_item(state, state->first_import + number - functions);
    if (kn_is_kind(ctx, code, KN_CODE) ||
        (kn_class_of(ctx, code) == JS_CLASS_CLOSURE && KN_CELL(KnCode, code)->code == code))
        return code;
    kn_snapshot_fail(state, NULL);
    return kn_function_address(state->linker, 0) + 1;
}

/* ---- Imports: what the snapshot names in the ROM ---- */

static JSValue import_from_library(KnSnapshotLinker *state) {
    const KnRomSnapshots *tables = state->linker->ctx->rom->snapshots;
    uint32_t name = kn_read_varint(&state->linker->reader);
    for (uint32_t i = 0; state->header->library && i < tables->private_count; i++) {
        if (tables->private_values[i * 2] == name)
            return tables->private_values[i * 2 + 1];
    }
    return KN_HOLE;
}

/* The object's own shape is read, so changes to the ROM do not count. */
static JSValue import_member(KnSnapshotLinker *state, uint32_t kind, uint32_t number) {
    JSContext *ctx = state->linker->ctx;
    JSValue owner =
        kn_snapshot_item(state, state->first_import + kn_snapshot_number(state, number));
    if (!kn_is_object(ctx, owner))
        return KN_HOLE;
    const KnShape *shape = kn_shape(ctx, owner);
    if (kind == KN_IMPORT_PROTOTYPE)
        return shape->prototype;
    /* A function's record may still be in the buffer, where it cannot be described. */
    KnKey key = link_value_below(state, state->first_import + number);
    if (JS_IsPtr(key) && key - state->linker->address < state->items - state->linker->address)
        return KN_HOLE;
    int32_t index = kn_find_key(ctx, shape, key);
    if (index < 0 ||
        !(kn_shape_attributes(ctx, shape)[index] & KN_ACCESSOR) != (kind == KN_IMPORT_PROPERTY)) {
        kn_throw_about(ctx, JS_CLASS_TYPE_ERROR,
                       "this firmware has no %, which the image's snapshot uses", key);
        kn_snapshot_fail(state, kn_thrown_problem);
        return KN_HOLE;
    }
    JSValue value = *kn_slot(ctx, owner, shape, (uint32_t)index);
    return kind == KN_IMPORT_PROPERTY ? value : kn_items(ctx, value)[kind == KN_IMPORT_SETTER];
}

static JSValue link_import(KnSnapshotLinker *state, uint32_t number) {
    const JSContext *ctx = state->linker->ctx;
    uint32_t kind = kn_snapshot_number(state, KN_IMPORT_KINDS);
    switch (kind) {
    case KN_IMPORT_GLOBAL:
        return KN_ROM(globalThis);
    case KN_IMPORT_MODULES:
        return KN_ROM(romModules);
    case KN_IMPORT_CLASS_PROTOTYPE:
        return KN_CELL(KnShape, ctx->rom->class_shapes[kn_snapshot_number(state, JS_CLASS_USER)])
            ->prototype;
    case KN_IMPORT_FUNCTION_PROTOTYPE:
        return KN_CELL(KnShape,
                       ctx->rom->function_shapes[kn_snapshot_number(state, KN_FUNCTION_KIND + 1)])
            ->prototype;
    case KN_IMPORT_LIBRARY:
        return import_from_library(state);
    default:
        return import_member(state, kind, number);
    }
}

static void link_items(KnSnapshotLinker *state) {
    KnLinker *linker = state->linker;
    const KnSnapshotHeader *header = state->header;
    const char *problem = kn_link_strings(linker, header->string_count);
    state->leaves = kn_reader_address(linker);
    if (problem || !kn_read_bytes(&linker->reader, header->leaf_bytes))
        kn_snapshot_fail(state, problem);
    for (uint32_t i = 0; !state->problem && i < header->import_count; i++) {
        JSValue value = link_import(state, i);
        if (value == KN_HOLE)
            kn_snapshot_fail(state, "its snapshot uses a part of the library that is not here");
        kn_emit_word(linker, value);
    }
    KnAddress cell = state->snapshot.roots - header->cell_bytes;
    for (uint32_t i = 0; !state->problem && i < header->cell_count; i++) {
        cell += kn_snapshot_number(state, (state->snapshot.roots - cell) / 4) * 4;
        kn_emit_word(linker, cell + 1);
    }
}

/* ---- Shapes ---- */

static uint32_t frozen_keys_size(uint32_t count) {
    return (count > KN_FROZEN_LINEAR_KEYS) * sizeof(JSValue) + sizeof(KnKeys) +
           count * sizeof(KnKey) + ((count + 3) & ~3u);
}

/* Emits a frozen shape and the one that follows it. Returns the size of their keys. */
static uint32_t link_shape(KnSnapshotLinker *state, KnAddress keys) {
    const JSContext *ctx = state->linker->ctx;
    KnShape shape = {.kind = KN_SHAPE, .inline_slots = 1};
    shape.class_id = (uint8_t)kn_snapshot_number(state, JS_CLASS_USER);
    uint32_t flags = kn_snapshot_number(state, 256), slots = kn_snapshot_number(state, 256);
    uint32_t count = kn_snapshot_number(state, state->header->key_bytes / 4 + 1);
    if (count > KN_MAX_COUNT)
        kn_snapshot_fail(state, NULL);
    shape.count = count & KN_MAX_COUNT;
    shape.prototype = kn_snapshot_value(state);
    shape.keys = keys + (count > KN_FROZEN_LINEAR_KEYS) * sizeof(JSValue) + 1;
    if (shape.class_id == JS_CLASS_OBJECT && count - 1 < KN_FROZEN_INLINE_SLOTS)
        shape.inline_slots = (uint8_t)count;
    shape.flags = count > shape.inline_slots ? KN_SHAPE_SPILLED : 0;
    if (shape.class_id != JS_CLASS_ARRAY)
        shape.flags |= flags & KN_SHAPE_NOT_EXTENSIBLE;
    if (kn_is_typed_class(shape.class_id) || shape.class_id == JS_CLASS_DATA_VIEW)
        shape.flags |= KN_SHAPE_INDIRECT;

    KnShape frozen = shape;
    if (shape.class_id == JS_CLASS_ARRAY) {
        frozen.class_id = JS_CLASS_SPARSE_ARRAY;
        frozen.flags = KN_SHAPE_INDIRECT;
        frozen.count = 0;
        frozen.keys = kn_rom_cell(ctx, KN_ROM_EMPTY_KEYS);
    }
    frozen.flags |= KN_SHAPE_FROZEN | (flags & (KN_SHAPE_OWNED | KN_SHAPE_WATCHED));
    frozen.instance_slots = slots & UINT8_MAX;
    kn_emit_words(state->linker, &frozen, KN_THAWED_SHAPE);
    kn_emit_words(state->linker, &shape, KN_THAWED_SHAPE);
    return frozen_keys_size(count);
}

static void link_shape_keys(KnSnapshotLinker *state, uint32_t count) {
    KnLinker *linker = state->linker;
    bool indexed = count > KN_FROZEN_LINEAR_KEYS;
    if (indexed)
        kn_emit_word(linker, kn_snapshot_leaf(state, KN_BYTES));
    kn_emit_word(linker, KN_HEADER(indexed ? KN_FROZEN_KEYS : KN_KEYS, count));
    for (uint32_t i = 0; !state->problem && i < count; i++)
        kn_emit_word(linker, kn_snapshot_value(state));
    for (uint32_t first = 0; !state->problem && first < count; first += 4) {
        uint32_t attributes = 0;
        for (uint32_t i = first; i < first + 4 && i < count; i++)
            attributes |= kn_snapshot_number(state, KN_CHANGE_DELETE) << i % 4 * 8;
        kn_emit_word(linker, attributes);
    }
}

static void link_shapes(KnSnapshotLinker *state) {
    const KnSnapshotHeader *header = state->header;
    KnAddress first = state->shapes + header->shape_count * SHAPE_PAIR_BYTES, keys = first;
    for (uint32_t i = 0; !state->problem && i < header->shape_count; i++) {
        keys += link_shape(state, keys);
        if (keys - first > header->key_bytes)
            kn_snapshot_fail(state, NULL);
    }
    for (uint32_t i = 0; !state->problem && i < header->shape_count; i++) {
        KnAddress shape = state->shapes + i * SHAPE_PAIR_BYTES + KN_THAWED_SHAPE;
        link_shape_keys(state, linked_word(state, shape + 4) & KN_MAX_COUNT);
    }
    /* From here on, shapes and functions can be read at their addresses. */
    while (state->linker->buffered_words % 4 != 0 && !state->problem)
        kn_emit_word(state->linker, 0);
    if (!state->problem)
        kn_flush_link(state->linker);
}

/* ---- The whole ---- */

static void link_roots(KnSnapshotLinker *state) {
    KnLinker *linker = state->linker;
    kn_snapshot_pad(state, state->snapshot.roots);
    state->allows_moved = true;
    kn_emit_word(linker, kn_snapshot_value(state));
    state->allows_moved = false;
    kn_emit_word(linker, kn_snapshot_value(state));
    for (uint32_t i = 0; !state->problem && i < state->header->change_count; i++) {
        uint32_t action = kn_snapshot_number(state, KN_CHANGE_END);
        kn_emit_word(linker, action);
        for (int word = 0; word < 4; word++) {
            state->allows_moved = word >= 2 && action < KN_CHANGE_DELETE;
            kn_emit_word(linker, kn_snapshot_value(state));
        }
    }
    state->allows_moved = true;
    for (uint32_t i = 0; !state->problem && i < linker->header->static_count; i++)
        kn_emit_word(linker, kn_snapshot_value(state));
}

/* Lays out the link data. Returns false unless it is what the image's header allows for. */
static bool plan_snapshot(KnSnapshotLinker *state) {
    const KnLinker *linker = state->linker;
    const KnSnapshotHeader *header = state->header;
    uint64_t items = (uint64_t)header->string_count + header->import_count + header->cell_count;
    uint64_t shapes = sizeof(KnSnapshot) + sizeof(KnLink) + items * sizeof(JSValue);
    /* Some room after the keys lets them be flushed. */
    uint64_t roots = shapes + (uint64_t)header->shape_count * SHAPE_PAIR_BYTES + header->key_bytes +
                     sizeof(KnSeal) + header->cell_bytes;
    uint64_t size = roots + sizeof(KnSnapshotRoots) +
                    (uint64_t)header->change_count * sizeof(KnChange) +
                    linker->header->static_count * sizeof(JSValue);
    KnAddress start = linker->link.snapshot;
    state->items = start + sizeof(KnSnapshot) + sizeof(KnLink);
    state->shapes = start + (uint32_t)shapes;
    state->first_import = linker->header->string_count + header->string_count;
    state->first_cell = state->first_import + header->import_count;
    state->snapshot = (KnSnapshot){
        .link = linker->address,
        .cells = state->shapes - header->cell_count * sizeof(JSValue),
        .cell_count = header->cell_count,
        .first_twinned = header->first_twinned,
        .first_movable = header->first_movable,
        .first_moved = header->first_moved,
        .indexed_prototypes = header->indexed_prototypes,
        .roots = start + (uint32_t)roots,
        .change_count = header->change_count,
    };
    return size <= linker->header->snapshot_bytes &&
           (header->leaf_bytes | header->key_bytes | header->cell_bytes) % 4 == 0 &&
           header->first_twinned <= header->first_movable &&
           header->first_movable <= header->first_moved &&
           header->first_moved <= header->cell_count;
}

const char *kn_frozen_link(KnLinker *linker) {
    JSContext *ctx = linker->ctx;
    const KnImageHeader *image = linker->header;
    if (image->snapshot % 4 != 0 || image->snapshot > image->length)
        return malformed_snapshot;
    linker->reader.next = (const uint8_t *)image + image->snapshot;
    KnSnapshotLinker state = {
        linker, .header = (const void *)kn_read_bytes(&linker->reader, sizeof(KnSnapshotHeader))};
    if (!state.header || !plan_snapshot(&state))
        return malformed_snapshot;
    if (state.header->library && state.header->library != ctx->rom->snapshots->library) {
        JS_ThrowTypeError(ctx, "the image's snapshot holds the state of another version of Kiln's "
                               "library: build it again");
        return kn_thrown_problem;
    }
    const KnLink strings = {
        .previous = linker->address,
        .string_count = state.header->string_count,
        .basis = linker->link.basis,
    };
    kn_snapshot_pad(&state, linker->link.snapshot);
    kn_emit_words(linker, &state.snapshot, sizeof state.snapshot);
    kn_emit_words(linker, &strings, sizeof strings);
    link_items(&state);
    link_shapes(&state);
    for (uint32_t i = 0; !state.problem && i < state.header->cell_count; i++)
        kn_link_snapshot_cell(&state, i);
    if (!state.problem)
        link_roots(&state);
    return state.problem || !linker->reader.failed ? state.problem : malformed_snapshot;
}

KnAddress kn_frozen_strings(const KnLink *link) {
    return link->snapshot + sizeof(KnSnapshot);
}
