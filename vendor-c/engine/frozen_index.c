/* Finds a key in a frozen cell. A large one follows a reference to a hash index, which lies in the
 * image: so a hash depends on no address. The index is not verified, so it only suggests. */
#include "../builtins/array.h"
#include "snapshot.h"

/* One more than its number among the snapshot's cells or the image's functions, or else 0. */
static uint32_t frozen_identity_hash(const JSContext *ctx, JSValue owner, JSValue key) {
    const KnSnapshot *snapshot = kn_snapshot_at(ctx, owner);
    const KnLink *link = kn_pointer(ctx, snapshot->link);
    uint32_t function = (key - kn_link_functions(link)->code) / sizeof(KnCode);
    if (function < link->function_count)
        return function + 1;
    const JSValue *cells = kn_snapshot_cells(ctx, snapshot), *cell = cells;
    for (uint32_t count = snapshot->cell_count; count > 1; count -= count / 2) {
        if (cell[count / 2] <= key)
            cell += count / 2;
    }
    return *cell == key ? (uint32_t)(cell - cells) + 1 : 0;
}

static uint32_t frozen_hash(const JSContext *ctx, JSValue owner, JSValue key) {
    if (!JS_IsPtr(key))
        return key;
    if (kn_is_string(ctx, key)) {
        KnText text = kn_text(ctx, key);
        return kn_hash_text(&text);
    }
    if (kn_equals_by_identity(ctx, key))
        return frozen_identity_hash(ctx, owner, key);
    const uint32_t *words = KN_CELL(KnBytes, key)->words;
    if (kn_is_double(ctx, key))
        return kn_strictly_equal(ctx, key, key) ? words[0] ^ words[1] : 0;
    return kn_is_bigint(ctx, key) ? words[0] ^ words[kn_count(ctx, key) - 1] << 1 : 0;
}

int32_t kn_frozen_find(const JSContext *ctx, JSValue cell, const JSValue *first, uint32_t count,
                       uint32_t width, JSValue key) {
    const KnBytes *index = KN_CELL(KnBytes, KN_CELL(JSValue, cell)[-1]);
    bool narrow = count <= UINT16_MAX;
    bool by_content = !kn_equals_by_identity(ctx, key) && !kn_is_atom(ctx, key);
    uint32_t slots = index->header >> 8 << narrow;
    uint32_t slot = (uint32_t)((uint64_t)(frozen_hash(ctx, cell, key) * 0x9e3779b1u) * slots >> 32);
    for (uint32_t left = slots; left > 0; left--) {
        uint32_t position =
            (narrow ? ((const KnUnit *)index->words)[slot] : index->words[slot]) - 1;
        if (position >= count)
            break;
        JSValue candidate = first[position * width];
        if (candidate == key || (by_content && kn_has_same_content(ctx, candidate, key)))
            return (int32_t)position;
        slot = slot + 1 == slots ? 0 : slot + 1;
    }
    return -1;
}
