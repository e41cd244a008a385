/* An insertion-ordered hash table with live iteration.
 *
 * Entries are appended to one cell and deleted by leaving a hole; when the cell is full or mostly
 * holes it is compacted. A small table is searched in order. A larger one has an open-addressed
 * index, whose slots hold positions plus one.
 *
 * A cursor counts insertions, so the table need not know who is iterating. An entry's serial number
 * is its position until a compaction moves it; only then, and only in a table that has ever been
 * iterated, are the survivors' numbers written down. */
#include "../engine/snapshot_format.h"
#include "collection.h"

#define LINEAR_ENTRIES 8
/* With room for half as many again, a Map's entries still fit one cell. */
#define MAX_ENTRIES 5000000
#define NARROW_SLOT_LIMIT 0x10000

/* Serial numbers alternate between two ranges of this size, so that they never overflow. */
#define SERIAL_EPOCH 0x20000000

typedef struct KN_ALIASED {
    uint32_t header;
    /* ctx->collections when the keys were hashed. */
    uint32_t collections;
    /* No entry before this one is live, which makes taking the oldest O(1). */
    uint32_t first;
    /* There are 1 << bits slots. */
    uint16_t bits;
    uint16_t hashes_addresses;
    uint32_t slots[];
} CollectionIndex;

/* A KN_VALUES cell. Entries past those in `serials` have their position plus `base`. */
typedef struct KN_ALIASED {
    uint32_t header;
    JSValue base;
    /* The last numbering of the other epoch, or undefined. Its nth entry became this epoch's nth.
     */
    JSValue former;
    JSValue serials[];
} CollectionNumbering;

#define NUMBERING_FIELDS 2

/* A view of a collection, stale after any allocation. */
typedef struct {
    KnCollection *collection;
    JSValue *entries;
    uint32_t width, used;
} Table;

KN_INLINE Table open_table(JSContext *ctx, JSValue collection) {
    KnCollection *cell = KN_CELL(KnCollection, collection);
    int class_id = kn_shape(ctx, collection)->class_id;
    return (Table){cell, kn_items(ctx, cell->entries) + kn_is_weak_class(class_id),
                   kn_entry_width(class_id), cell->used >> 1};
}

/* How many entries each unit of the count in the header of `entries` stands for, as a shift. */
KN_INLINE uint32_t capacity_shift(JSContext *ctx, JSValue collection) {
    return kn_shape(ctx, collection)->class_id == JS_CLASS_MAP;
}

KN_INLINE uint32_t table_capacity(JSContext *ctx, JSValue collection) {
    return kn_count(ctx, KN_CELL(KnCollection, collection)->entries) >>
           capacity_shift(ctx, collection);
}

/* ---- Keys ---- */

/* Negative zero is the only key with two forms. */
KN_INLINE JSValue normal_key(JSContext *ctx, JSValue key) {
    if (KN_UNLIKELY(kn_is_double(ctx, key))) {
        const KnDouble *number = KN_CELL(KnDouble, key);
        if (number->low == 0 && number->high << 1 == 0)
            return kn_int(0);
    }
    return key;
}

static uint32_t hash_by_content(JSContext *ctx, JSValue key) {
    if (kn_is_string(ctx, key)) {
        KnText text = kn_text(ctx, key);
        return kn_hash_text(&text);
    }
    if (kn_is_double(ctx, key) && !kn_strictly_equal(ctx, key, key))
        return 0;
    const uint32_t *words = KN_CELL(KnBytes, key)->words;
    uint32_t hash = 0;
    for (uint32_t i = kn_is_double(ctx, key) ? 2 : kn_count(ctx, key); i > 0; i--)
        hash = (hash ^ hash >> 15) * 0x2c1b3c6d + words[i - 1];
    return hash;
}

/* ---- The index ---- */

KN_INLINE uint32_t home_slot(const CollectionIndex *index, uint32_t hash) {
    return hash * 0x9e3779b1u >> (32 - index->bits);
}

KN_INLINE bool has_narrow_slots(uint32_t bits) {
    return 1u << bits <= NARROW_SLOT_LIMIT;
}

KN_INLINE uint32_t read_slot(const CollectionIndex *index, uint32_t slot) {
    return has_narrow_slots(index->bits) ? ((const KnUnit *)index->slots)[slot]
                                         : index->slots[slot];
}

static uint32_t index_bytes(uint32_t bits) {
    return sizeof(CollectionIndex) + ((has_narrow_slots(bits) ? 2u : 4u) << bits);
}

/* Enters a key that the index lacks. It takes over the slot of a deleted entry if it meets one, so
 * that deleting and adding one key does not lengthen its run. */
static void index_entry(JSContext *ctx, const Table *table, uint32_t position, uint32_t hash) {
    CollectionIndex *index = KN_CELL(CollectionIndex, table->collection->index);
    JSValue key = table->entries[position * table->width];
    if (JS_IsPtr(key) && hash == key)
        index->hashes_addresses = true;
    uint32_t slot = home_slot(index, hash), mask = (1u << index->bits) - 1, held;
    while ((held = read_slot(index, slot)) != 0 &&
           table->entries[(held - 1) * table->width] != KN_HOLE)
        slot = (slot + 1) & mask;
    if (has_narrow_slots(index->bits))
        ((KnUnit *)index->slots)[slot] = (uint16_t)(position + 1);
    else
        index->slots[slot] = position + 1;
}

KN_INLINE uint32_t hash_key(JSContext *ctx, JSValue key) {
    return kn_equals_by_identity(ctx, key) ? key : hash_by_content(ctx, key);
}

static KN_NOINLINE void rebuild_index(JSContext *ctx, JSValue collection) {
    Table table = open_table(ctx, collection);
    CollectionIndex *index = KN_CELL(CollectionIndex, table.collection->index);
    memset(index->slots, 0, index_bytes(index->bits) - sizeof *index);
    index->collections = ctx->collections;
    index->hashes_addresses = false;
    for (uint32_t position = index->first; position < table.used; position++) {
        JSValue key = table.entries[position * table.width];
        if (key != KN_HOLE)
            index_entry(ctx, &table, position, hash_key(ctx, key));
    }
    kn_charge(ctx, table.used / 2);
}

/* Finds a normal key. If there is an index, leaves it up to date and the key's hash in `hash`. */
static JSValue *find_entry(JSContext *ctx, JSValue collection, JSValue key, uint32_t *hash) {
    Table table = open_table(ctx, collection);
    bool by_content = !kn_equals_by_identity(ctx, key);
    if (table.collection->index == JS_UNDEFINED) {
        JSValue *entry = table.entries;
        for (uint32_t left = table.used; left > 0; left--, entry += table.width) {
            if (*entry == key || (by_content && kn_has_same_content(ctx, *entry, key)))
                return entry;
        }
        return NULL;
    }
    CollectionIndex *index = KN_CELL(CollectionIndex, table.collection->index);
    if (KN_UNLIKELY(index->collections != ctx->collections)) {
        if (index->hashes_addresses)
            rebuild_index(ctx, collection);
        index->collections = ctx->collections;
    }
    *hash = by_content ? hash_by_content(ctx, key) : key;
    uint32_t mask = (1u << index->bits) - 1, held;
    for (uint32_t slot = home_slot(index, *hash); (held = read_slot(index, slot)) != 0;
         slot = (slot + 1) & mask) {
        JSValue *entry = table.entries + (held - 1) * table.width;
        if (*entry == key || (by_content && kn_has_same_content(ctx, *entry, key)))
            return entry;
    }
    return NULL;
}

static KN_NOINLINE JSValue *find_frozen_entry(JSContext *ctx, JSValue collection, JSValue key) {
    uint32_t hash;
    JSValue holder = kn_frozen_holder(ctx, collection);
    Table table = open_table(ctx, holder);
    if (holder != collection || table.used <= KN_FROZEN_LINEAR_ENTRIES)
        return find_entry(ctx, holder, key, &hash);
    int32_t position =
        kn_frozen_find(ctx, table.collection->entries, table.entries, table.used, table.width, key);
    return position < 0 ? NULL : table.entries + (uint32_t)position * table.width;
}

JSValue *kn_collection_find(JSContext *ctx, JSValue collection, JSValue key) {
    uint32_t hash;
    if (kn_is_frozen(ctx, collection))
        return find_frozen_entry(ctx, collection, normal_key(ctx, key));
    return find_entry(ctx, collection, normal_key(ctx, key), &hash);
}

/* ---- Cursors. All serial numbers here are tagged. ---- */

KN_INLINE uint32_t recorded_count(const CollectionNumbering *numbering) {
    return (numbering->header >> 8) - NUMBERING_FIELDS;
}

static JSValue serial_at(JSContext *ctx, JSValue numbering_cell, uint32_t position) {
    if (!JS_IsPtr(numbering_cell))
        return kn_int((int32_t)position);
    const CollectionNumbering *numbering = KN_CELL(CollectionNumbering, numbering_cell);
    return position < recorded_count(numbering) ? numbering->serials[position]
                                                : numbering->base + kn_int((int32_t)position);
}

/* How many of the recorded entries come before a cursor. */
static uint32_t count_before(const CollectionNumbering *numbering, JSValue cursor) {
    uint32_t low = 0, high = recorded_count(numbering);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (numbering->serials[middle] < cursor)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t cursor_position(JSContext *ctx, const CollectionNumbering *numbering,
                                JSValue cursor) {
    JSValue epoch = numbering->base & kn_int(SERIAL_EPOCH);
    if ((cursor & kn_int(SERIAL_EPOCH)) != epoch && numbering->former != JS_UNDEFINED) {
        uint32_t before = count_before(KN_CELL(CollectionNumbering, numbering->former), cursor);
        cursor = epoch + kn_int((int32_t)before);
    }
    if (cursor >= numbering->base + kn_int((int32_t)recorded_count(numbering)))
        return (cursor - numbering->base) >> 1;
    return count_before(numbering, cursor);
}

const JSValue *kn_collection_next(JSContext *ctx, JSValue collection, JSValue *cursor) {
    Table table = open_table(ctx, kn_current(ctx, collection));
    JSValue numbering = table.collection->numbering;
    uint32_t position = *cursor >> 1;
    if (JS_IsPtr(numbering))
        position = cursor_position(ctx, KN_CELL(CollectionNumbering, numbering), *cursor);
    else if (numbering == JS_UNDEFINED)
        table.collection->numbering = JS_TRUE;
    for (; position < table.used; position++) {
        const JSValue *entry = table.entries + position * table.width;
        if (*entry != KN_HOLE) {
            *cursor = serial_at(ctx, numbering, position) + kn_int(1);
            return entry;
        }
        if (table.collection->index != JS_UNDEFINED) {
            uint32_t first = KN_CELL(CollectionIndex, table.collection->index)->first;
            if (position < first)
                position = first - 1;
        }
    }
    return NULL;
}

/* ---- Compaction ---- */

static uint32_t numbering_bytes(uint32_t count) {
    return sizeof(CollectionNumbering) + count * sizeof(JSValue);
}

static JSValue take_numbering(JSContext *ctx, uint32_t count, JSValue base, JSValue former) {
    JSValue cell = kn_take(ctx, numbering_bytes(count));
    CollectionNumbering *numbering = KN_CELL(CollectionNumbering, cell);
    numbering->header = KN_HEADER(KN_VALUES, NUMBERING_FIELDS + count);
    numbering->base = base;
    numbering->former = former;
    return cell;
}

/* Records the serial numbers of the first `kept` live entries, which are all that will remain. */
static void record_serials(JSContext *ctx, const Table *table, uint32_t kept) {
    JSValue old = table->collection->numbering;
    JSValue next = serial_at(ctx, old, table->used);
    JSValue former = JS_IsPtr(old) ? KN_CELL(CollectionNumbering, old)->former : JS_UNDEFINED;
    JSValue cell = take_numbering(ctx, kept, next - kn_int((int32_t)kept), former);
    CollectionNumbering *numbering = KN_CELL(CollectionNumbering, cell);
    for (uint32_t position = 0, count = 0; count < kept; position++) {
        if (table->entries[position * table->width] != KN_HOLE)
            numbering->serials[count++] = serial_at(ctx, old, position);
    }
    if (next & kn_int(SERIAL_EPOCH / 2)) {
        numbering->former = JS_UNDEFINED;
        cell = take_numbering(ctx, 0, ~next & kn_int(SERIAL_EPOCH), cell);
    }
    table->collection->numbering = cell;
}

static uint32_t count_live_entries(const Table *table) {
    uint32_t count = 0;
    for (uint32_t position = 0; position < table->used; position++)
        count += table->entries[position * table->width] != KN_HOLE;
    return count;
}

static uint32_t capacity_for(uint32_t entries) {
    if (entries < LINEAR_ENTRIES)
        return entries < LINEAR_ENTRIES / 2 ? LINEAR_ENTRIES / 2 : LINEAR_ENTRIES;
    return entries + entries / 2;
}

/* Drops the holes, or with `clear` everything, and leaves room for half as many entries again.
 * Returns false, with nothing changed and nothing thrown, if the heap is too full. */
static KN_COLD bool reshape_table(JSContext *ctx, JSValue collection, bool clear) {
    Table table = open_table(ctx, collection);
    bool weak = kn_is_weak_class(kn_shape(ctx, collection)->class_id);
    uint32_t kept = clear ? 0 : weak ? count_live_entries(&table) : table.collection->size >> 1;
    uint32_t capacity = clear ? 0 : capacity_for(kept);
    uint32_t count = capacity << capacity_shift(ctx, collection), bits = 4;
    while (1u << bits < capacity + capacity / 3)
        bits++;

    /* Cells shrink in place. All that must be new is reserved at once. */
    bool grows = capacity > table_capacity(ctx, collection) ||
                 (KN_SNAPSHOTS && capacity > 0 && !kn_in_heap(ctx, table.collection->entries));
    bool indexed = capacity > LINEAR_ENTRIES;
    bool new_index = indexed && (table.collection->index == JS_UNDEFINED ||
                                 KN_CELL(CollectionIndex, table.collection->index)->bits < bits);
    bool renumbers = table.collection->numbering != JS_UNDEFINED && kept != table.used;
    uint32_t entry_bytes = (1 + weak + capacity * table.width) * sizeof(JSValue);
    uint32_t bytes = (grows ? entry_bytes : 0) + (new_index ? index_bytes(bits) : 0) +
                     (renumbers ? numbering_bytes(kept) + numbering_bytes(0) : 0);
    if (!kn_has_room(ctx, bytes)) {
        KN_KEEP(&collection);
        if (!kn_make_room(ctx, bytes))
            return false;
        table = open_table(ctx, collection);
    }

    if (renumbers)
        record_serials(ctx, &table, kept);
    KnCollection *cell = table.collection;
    cell->entries = capacity == 0 ? kn_rom_cell(ctx, KN_ROM_EMPTY_VALUES)
                    : grows       ? kn_take(ctx, entry_bytes)
                                  : cell->entries;
    uint32_t live = 0;
    if (capacity > 0) {
        KnValues *entries = KN_CELL(KnValues, cell->entries);
        entries->header = KN_HEADER(weak ? KN_WEAK_PAIRS : KN_VALUES, count);
        if (weak)
            KN_CELL(KnWeakPairs, cell->entries)->collector_link = 0;
        JSValue *target = entries->items + weak, *end = target + capacity * table.width;
        const JSValue *source = table.entries;
        for (uint32_t left = table.used; left > 0; left--, source += table.width) {
            if (*source == KN_HOLE)
                continue;
            target[0] = source[0];
            target[table.width - 1] = source[table.width - 1];
            target += table.width;
            live++;
        }
        while (target != end)
            *target++ = KN_HOLE;
    }
    cell->size = cell->used = kn_int((int32_t)live);

    cell->index = !indexed    ? JS_UNDEFINED
                  : new_index ? kn_take(ctx, index_bytes(bits))
                              : cell->index;
    if (indexed) {
        CollectionIndex *index = KN_CELL(CollectionIndex, cell->index);
        index->header = KN_HEADER(KN_BYTES, index_bytes(bits) / 4 - 1);
        index->bits = (uint16_t)bits;
        index->first = 0;
        rebuild_index(ctx, collection);
    }
    return true;
}

/* ---- Changes ---- */

/* Counts, because the keys of a weak collection may have gone. */
static KN_COLD bool is_at_limit(JSContext *ctx, JSValue collection) {
    Table table = open_table(ctx, collection);
    table.collection->size = kn_int((int32_t)count_live_entries(&table));
    return table.collection->size >= kn_int(MAX_ENTRIES);
}

JSValue *kn_collection_add(JSContext *ctx, const JSValue *collection, JSValue *key) {
    *key = normal_key(ctx, *key);
    uint32_t hash = 0;
    JSValue *entry = find_entry(ctx, *collection, *key, &hash);
    if (entry)
        return entry;
    if (KN_UNLIKELY(KN_CELL(KnCollection, *collection)->size >= kn_int(MAX_ENTRIES)) &&
        is_at_limit(ctx, *collection)) {
        JS_ThrowRangeError(ctx, "a collection can have at most %d entries", MAX_ENTRIES);
        return NULL;
    }
    if (KN_CELL(KnCollection, *collection)->used >> 1 == table_capacity(ctx, *collection)) {
        if (!reshape_table(ctx, *collection, false)) {
            JS_ThrowOutOfMemory(ctx);
            return NULL;
        }
        hash = hash_key(ctx, *key);
    }
    Table table = open_table(ctx, *collection);
    entry = table.entries + table.used * table.width;
    *entry = *key;
    table.collection->used += kn_int(1);
    table.collection->size += kn_int(1);
    if (table.collection->index != JS_UNDEFINED)
        index_entry(ctx, &table, table.used, hash);
    return entry;
}

void kn_collection_remove(JSContext *ctx, JSValue collection, JSValue *entry) {
    Table table = open_table(ctx, collection);
    entry[0] = entry[table.width - 1] = KN_HOLE;
    table.collection->size -= kn_int(1);
    if (table.collection->index == JS_UNDEFINED)
        return;
    CollectionIndex *index = KN_CELL(CollectionIndex, table.collection->index);
    while (index->first < table.used && table.entries[index->first * table.width] == KN_HOLE)
        index->first++;
    if (table.collection->size >> 1 == table_capacity(ctx, collection) / 4)
        reshape_table(ctx, collection, false);
}

static bool reshape_or_throw(JSContext *ctx, JSValue collection, bool clear) {
    if (reshape_table(ctx, collection, clear))
        return true;
    JS_ThrowOutOfMemory(ctx);
    return false;
}

int kn_collection_clear(JSContext *ctx, JSValue collection) {
    return reshape_or_throw(ctx, collection, true) ? 0 : -1;
}

bool kn_collection_take_entries(JSContext *ctx, JSValue collection) {
    return reshape_or_throw(ctx, collection, false);
}
