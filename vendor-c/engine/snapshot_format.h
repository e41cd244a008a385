/* The numbers in an image's snapshot section. docs/image-format.md has the format. */
#ifndef KN_SNAPSHOT_FORMAT_H
#define KN_SNAPSHOT_FORMAT_H

#include "cells.h"

typedef struct KN_ALIASED {
    /* 0, or the checksum of the library whose private state the snapshot holds. */
    uint32_t library;
    uint32_t indexed_prototypes;
    uint32_t string_count, leaf_bytes, import_count, shape_count, cell_count;
    uint32_t first_twinned, first_movable, first_moved;
    uint32_t change_count;
    /* The link data that keys and cells take. */
    uint32_t key_bytes, cell_bytes;
} KnSnapshotHeader;

/* The low two bits of a value. */
typedef enum {
    KN_VALUE_ITEM,
    KN_VALUE_INTEGER,
    KN_VALUE_FUNCTION,
    /* The rest is 0 to 4 for undefined, null, false, true and the hole, or a KnSnapshotOther. */
    KN_VALUE_OTHER,
} KnSnapshotTag;

typedef enum {
    KN_OTHER_INTEGER = 5,
    KN_OTHER_DOUBLE,
    KN_OTHER_BIGINT,
} KnSnapshotOther;

typedef enum {
    KN_IMPORT_GLOBAL,
    KN_IMPORT_MODULES,
    KN_IMPORT_CLASS_PROTOTYPE,
    KN_IMPORT_FUNCTION_PROTOTYPE,
    KN_IMPORT_LIBRARY,
    /* These start from an earlier import. */
    KN_IMPORT_PROTOTYPE,
    KN_IMPORT_PROPERTY,
    KN_IMPORT_GETTER,
    KN_IMPORT_SETTER,
    KN_IMPORT_KINDS
} KnSnapshotImport;

typedef enum {
    KN_RECORD_SYMBOL,
    KN_RECORD_BOX,
    KN_RECORD_COROUTINE,
    KN_RECORD_LAZY_CLOSURE,
    /* Plus the number of its shape. */
    KN_RECORD_OBJECT,
} KnSnapshotRecord;

typedef enum {
    KN_CHANGE_DELETE = 16,
    KN_CHANGE_PROTOTYPE,
    KN_CHANGE_PREVENT_EXTENSIONS,
    /* It is a prototype. */
    KN_CHANGE_WATCH,
    KN_CHANGE_END
} KnSnapshotChange;

/* Keys and collections with more entries have an index. */
#define KN_FROZEN_LINEAR_KEYS 16
#define KN_FROZEN_LINEAR_ENTRIES 8
/* An object with more properties has them all in a second cell. */
#define KN_FROZEN_INLINE_SLOTS 48

#endif
