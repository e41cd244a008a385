/* The layout of everything that a reference can point at, in the heap, in ROM and in link data.
 *
 * A cell is a run of 32-bit words. An object's first word is a reference to its shape, and so is
 * odd. Any other cell starts with an even kind byte and a 24-bit count. The collector finds cells
 * only through references, so a cell may shrink in place at either end. */
#ifndef KN_CELLS_H
#define KN_CELLS_H

#include "../generated/isa_generated.h"
#include "../include/kiln.h"

#define KN_ALIASED __attribute__((may_alias))

/* Where a byte lies: its address on a 32-bit machine, a segment and an offset on a 64-bit one. A
 * reference is its cell's KnAddress plus one. */
typedef uint32_t KnAddress;
/* A property key: an integer from 0 to KN_INT_MAX, an atom or a symbol. Equal keys are identical.
 */
typedef JSValue KnKey;
typedef uint16_t KN_ALIASED KnUnit;
typedef uint32_t KN_ALIASED KnWord;

#define KN_INT_MIN (-0x40000000)
#define KN_INT_MAX 0x3fffffff
/* The largest count in a header: a string's length, a dense array's capacity. */
#define KN_MAX_COUNT 0xffffff
/* A missing array element, an uninitialised binding, the end of an iteration. */
#define KN_HOLE JS_UNINITIALIZED

#define KN_HEADER(kind, count) ((uint32_t)(kind) | (uint32_t)(count) << 8)

/* isa_generated.h has KN_STRING and its KN_STRING_WIDE and KN_STRING_ATOM bits, which images use.
 */
enum {
    KN_DOUBLE = 0x02,
    KN_SYMBOL = 0x04,
    KN_BIGINT = 0x06,
    KN_VALUES = 0x08,
    KN_BYTES = 0x0a,
    KN_BOX = 0x0c,
    KN_SHAPE = 0x0e,
    KN_KEYS = 0x10,
    KN_CODE = 0x12,
    KN_COROUTINE = 0x14,
    KN_WEAK_PAIRS = 0x16,
    KN_TEXT_BUFFER = 0x18,
    /* A box, and keys with an index, in a snapshot (frozen.h). */
    KN_FROZEN_BOX = 0x1a,
    KN_FROZEN_KEYS = 0x1c,

    KN_STRING_SLICE = 0x08,
    KN_STRING_ALIAS = 0x10,
};

/* Never holds a value that fits a tagged integer. */
typedef struct KN_ALIASED {
    uint32_t header;
    uint32_t low, high;
} KnDouble;

/* `count` Latin-1 bytes and a NUL, or with KN_STRING_WIDE `count` UTF-16 units. An atom is the
 * only atom with its text, is wide only if it must be, and does not spell an integer key. */
typedef struct KN_ALIASED {
    uint32_t header;
    uint8_t bytes[];
} KnFlatString;

/* A string whose text lies `offset` bytes from the start of a flat string or a text buffer. An
 * alias has only `base`: it was a string until an atom with its text was found. */
typedef struct KN_ALIASED {
    uint32_t header;
    JSValue base;
    uint32_t offset;
} KnSlice;

/* `count` words of text with room at both ends, so that repeated concatenation is linear. Slices
 * cover parts of [start, end), which are byte offsets from the start of the cell. */
typedef struct KN_ALIASED {
    uint32_t header;
    uint32_t start, end;
} KnTextBuffer;

/* The count holds these flags. */
enum {
    KN_SYMBOL_PRIVATE = 1,
    KN_SYMBOL_REGISTERED = 2
};
typedef struct KN_ALIASED {
    uint32_t header;
    JSValue description;
} KnSymbol;

/* KN_VALUES: `count` values. */
typedef struct KN_ALIASED {
    uint32_t header;
    JSValue items[];
} KnValues;

/* KN_BYTES and KN_BIGINT: `count` words that the collector does not read. A BigInt is two's
 * complement, least significant word first, in as few words as hold it. */
typedef struct KN_ALIASED {
    uint32_t header;
    uint32_t words[];
} KnBytes;

/* A captured variable that changes. */
typedef struct KN_ALIASED {
    uint32_t header;
    JSValue value;
} KnBox;

/* `count` pairs of a key and a value. A pair keeps its value alive only while something else keeps
 * its key alive; after that the collector writes KN_HOLE to both. */
typedef struct KN_ALIASED {
    uint32_t header;
    KnAddress collector_link;
    JSValue items[];
} KnWeakPairs;

/* ---- Shapes ---- */

enum {
    KN_WRITABLE = 1,
    KN_ENUMERABLE = 2,
    KN_CONFIGURABLE = 4,
    KN_PLAIN = 7,
    /* The slot holds a KN_VALUES cell: the getter, then the setter. */
    KN_ACCESSOR = 8,
};

/* `count` keys, then `count` attribute bytes padded to a word. Unused and deleted keys are KN_HOLE.
 * A heap cell of more than KN_LINEAR_KEYS keys also has a hash index (shape.c). */
typedef struct KN_ALIASED {
    uint32_t header;
    KnKey keys[];
} KnKeys;

enum {
    /* One object has this shape, and changes it in place. */
    KN_SHAPE_OWNED = 1,
    /* The last inline slot refers to a KN_VALUES cell with that property and the later ones. */
    KN_SHAPE_SPILLED = 2,
    KN_SHAPE_NOT_EXTENSIBLE = 4,
    /* Caches may depend on this object through another, so a change must tell them. */
    KN_SHAPE_WATCHED = 8,
    /* A function whose length, name and prototype properties are made on first use. */
    KN_SHAPE_LAZY = 16,
    /* frozen.h explains these two. */
    KN_SHAPE_FROZEN = 32,
    KN_SHAPE_INDIRECT = 64,
};

typedef struct KN_ALIASED {
    uint8_t kind;
    uint8_t class_id;
    uint8_t flags;
    /* At least 1. Exactly 1 in any class but JS_CLASS_OBJECT. */
    uint8_t inline_slots;
    /* How many of `keys` belong to this shape. Shapes share a keys cell by prefix. */
    uint32_t count : 24;
    /* In a prototype's shape: the inline slots that its instances have come to need. */
    uint32_t instance_slots : 8;
    JSValue prototype;
    JSValue keys;
    /* A shared shape's successor in its hash bucket; an owned shape's number of deleted keys.
     * A shape in ROM ends before it. */
    uint32_t link;
} KnShape;

/* ---- Objects ---- */

/* JS_CLASS_OBJECT: property slots only. */
typedef struct KN_ALIASED {
    JSValue shape;
    JSValue slots[];
} KnObject;

/* Any other class: one property slot, then the class's fields (kn_class_fields), all values. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    JSValue fields[];
} KnInstance;

/* A dense array: extensible, with a writable length and plain elements. Items from `length` to the
 * capacity are KN_HOLE. Any other array is a JS_CLASS_SPARSE_ARRAY, whose length and elements are
 * ordinary properties. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    JSValue length;
    JSValue elements;
} KnArray;

/* JS_CLASS_ARRAY_BUFFER. `data` is a KN_BYTES cell. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    JSValue length;
    JSValue data;
} KnArrayBuffer;

/* A typed array or a DataView. `length` counts elements and `offset` bytes, both as tagged
 * integers. `buffer` is undefined until a program asks for it. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    JSValue length;
    JSValue data;
    JSValue offset;
    JSValue buffer;
} KnTypedArray;

/* A function's record in ROM or link data. Without captures it is itself a function object, whose
 * `code` refers to itself; with captures its first word is a KN_CODE header. Its properties can
 * only be in an overlay, so `name` takes the place of the slot. */
typedef struct KN_ALIASED {
    JSValue shape, name, code;
    /* The function's window in its image's constant table. */
    KnAddress constants;
    /* The first instruction. A KnFunctionHeader lies just before it. */
    KnAddress entry;
    /* KN_FRAME_HEADER_BYTES plus the registers, or KN_SLOW_ENTRY if the function has any of
     * KN_FUNCTION_SLOW_ENTRY_FLAGS: that fails the stack check, which a call makes anyway. */
    uint32_t entry_bytes;
} KnCode;

#define KN_FRAME_HEADER_BYTES 12
#define KN_SLOW_ENTRY 0x7ffffff0

typedef struct KN_ALIASED {
    JSValue shape, slot, code;
    JSValue captures[];
} KnClosure;

/* JS_CLASS_C_FUNCTION. `index` is a tagged index into the ROM's native table. While the shape is
 * lazy, `slot` holds the name. In ROM, only a JS_CFUNC_generic_params function has `params`. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    JSValue index;
    JSValue params;
} KnNative;

/* `arguments` is a dense array. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    JSValue target, receiver, arguments;
} KnBoundFunction;

/* A revoked proxy has a null handler, and keeps its target. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    JSValue target, handler;
    /* A tagged integer: 0, 1 if the target can be called, 2 if it can also be constructed. */
    JSValue callability;
} KnProxy;

/* The pointer takes 8 bytes everywhere, so that heap figures agree between machines. */
typedef struct KN_ALIASED {
    JSValue shape, slot;
    /* The next user object, weakly: the collector walks this list to run finalizers. */
    JSValue next;
    uint8_t opaque[8];
} KnUserObject;

/* A suspended frame of `count` registers. */
typedef struct KN_ALIASED {
    uint32_t header;
    JSValue callee;
    KnAddress pc;
    uint32_t state;
    JSValue registers[];
} KnCoroutine;

#endif
