/* An image's snapshot in link data. docs/image-format.md has the section that it comes from. */
#ifndef KN_SNAPSHOT_H
#define KN_SNAPSHOT_H

#include "linker.h"
#include "shape.h"
#include "snapshot_format.h"

/* A KnLink follows it, whose constants are the snapshot's strings, then what it imports from the
 * ROM, then a reference to each of its cells.
 *
 * Cells lie in four zones: those that get a twin when they are written; those that get one at the
 * start, as they refer to the last zone; those that move when they are written; and those that move
 * at the start, as only the heap can hold them. A cell of the third zone follows a reference to a
 * list of the others that must move with it. */
typedef struct KN_ALIASED {
    /* The image's own link data. */
    KnAddress link;
    KnAddress cells;
    uint32_t cell_count;
    /* The number of each zone's first cell. */
    uint32_t first_twinned, first_movable, first_moved;
    uint32_t indexed_prototypes;
    /* A KnSnapshotRoots, which is also where the cells end. */
    KnAddress roots;
    uint32_t change_count;
} KnSnapshot;

/* What start-up did to an object of the ROM, or to a function that captures nothing. */
typedef struct KN_ALIASED {
    /* A KnSnapshotChange, or the attributes of a property to define. */
    uint32_t action;
    JSValue object, key, value, setter;
} KnChange;

/* The changes follow, and then the statics. */
typedef struct KN_ALIASED {
    JSValue main, symbol_registry;
    KnChange changes[];
} KnSnapshotRoots;

KN_INLINE const JSValue *kn_snapshot_cells(const JSContext *ctx, const KnSnapshot *snapshot) {
    return kn_pointer(ctx, snapshot->cells);
}

/* Where the cell with this number lies, or the end of them all. */
KN_INLINE KnAddress kn_snapshot_zone(const JSContext *ctx, const KnSnapshot *snapshot,
                                     uint32_t number) {
    return number < snapshot->cell_count ? kn_snapshot_cells(ctx, snapshot)[number] - 1
                                         : snapshot->roots;
}

/* ---- frozen.c ---- */

/* The snapshot whose link data has this address, or NULL. */
const KnSnapshot *kn_snapshot_at(const JSContext *ctx, KnAddress address);
/* Whether a value is a cell of the last two zones. */
bool kn_is_movable(const JSContext *ctx, const KnSnapshot *snapshot, JSValue value);

/* ---- snapshot_link.c, snapshot_cell.c ---- */

typedef struct {
    KnLinker *linker;
    const KnSnapshotHeader *header;
    KnSnapshot snapshot;
    KnAddress items, shapes, leaves;
    /* The image's strings, the snapshot's, its imports and its cells share one numbering. */
    uint32_t first_import, first_cell;
    /* Whether a value may now refer to a cell that moves at the start. */
    bool allows_moved;
    const char *problem;
} KnSnapshotLinker;

/* Each of these gives something harmless once there is a problem. */
void kn_snapshot_fail(KnSnapshotLinker *state, const char *problem);
/* A number below `limit`. */
uint32_t kn_snapshot_number(KnSnapshotLinker *state, uint32_t limit);
JSValue kn_snapshot_item(const KnSnapshotLinker *state, uint32_t number);
JSValue kn_snapshot_value(KnSnapshotLinker *state);
/* A cell of this kind in the image, or undefined. */
JSValue kn_snapshot_leaf(KnSnapshotLinker *state, uint8_t kind);
/* A function's record, which may be the library's. */
JSValue kn_snapshot_code(KnSnapshotLinker *state);
/* Fills the link data up to an address. */
void kn_snapshot_pad(KnSnapshotLinker *state, KnAddress address);
void kn_link_snapshot_cell(KnSnapshotLinker *state, uint32_t number);

#endif
