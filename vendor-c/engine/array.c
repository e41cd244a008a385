/* Dense arrays. */
#include "cache.h"
#include "shape.h"

#define LARGE_CAPACITY 128

JSValue kn_new_array(JSContext *ctx, uint32_t capacity) {
    if (capacity > KN_MAX_COUNT)
        return JS_ThrowOutOfMemory(ctx);
    if (!kn_has_room(ctx, kn_array_size(capacity)) &&
        !kn_reserve_slow(ctx, kn_array_size(capacity)))
        return JS_EXCEPTION;
    JSValue array = kn_take_array(ctx, 0, capacity);
    JSValue *items = kn_array_items(ctx, array);
    while (capacity > 0)
        items[--capacity] = KN_HOLE;
    return array;
}

JSValue kn_new_array_from(JSContext *ctx, const JSValue *items, uint32_t count) {
    if (!kn_has_room(ctx, kn_array_size(count)) && !kn_reserve_slow(ctx, kn_array_size(count)))
        return JS_EXCEPTION;
    JSValue array = kn_take_array(ctx, count, count);
    kn_copy_values(kn_array_items(ctx, array), items, count);
    return array;
}

/* The heap's newest cell can grow where it is. */
static bool extend_elements(JSContext *ctx, JSValue elements, uint32_t capacity) {
    uint32_t old = kn_count(ctx, elements), growth = (capacity - old) * sizeof(JSValue);
    bool is_newest = elements - 1 + sizeof(KnValues) + old * sizeof(JSValue) == ctx->heap_top;
    if (!is_newest || capacity > KN_MAX_COUNT || !kn_has_room(ctx, growth) ||
        !kn_in_heap(ctx, elements))
        return false;
    kn_take(ctx, growth);
    KN_CELL(KnValues, elements)->header = KN_HEADER(KN_VALUES, capacity);
    while (old < capacity)
        kn_items(ctx, elements)[old++] = KN_HOLE;
    return true;
}

/* Growth by a share of the size keeps appending linear. */
static uint32_t amortised_capacity(uint32_t old, uint32_t share, uint32_t needed) {
    uint32_t capacity = old + old / share + 3;
    if (capacity > KN_MAX_COUNT)
        capacity = KN_MAX_COUNT;
    return capacity < needed ? needed : capacity;
}

int kn_array_reserve(JSContext *ctx, JSValue array, uint32_t needed) {
    uint32_t old = kn_array_capacity(ctx, array);
    if (needed <= old)
        return 0;
    uint32_t capacity = amortised_capacity(old, 2, needed);
    if (extend_elements(ctx, KN_CELL(KnArray, array)->elements, capacity))
        return 0;
    KN_KEEP(&array);
    /* A large array in a nearly full heap settles for less. The collection may also have left its
     * elements newest. */
    uint32_t bytes = sizeof(KnValues) + capacity * sizeof(JSValue);
    if (old >= LARGE_CAPACITY && !kn_has_room(ctx, bytes) && !kn_make_room(ctx, bytes)) {
        capacity = amortised_capacity(old, 16, needed);
        bytes = (capacity - old) * sizeof(JSValue);
        if ((kn_has_room(ctx, bytes) || kn_make_room(ctx, bytes)) &&
            extend_elements(ctx, KN_CELL(KnArray, array)->elements, capacity))
            return 0;
    }
    JSValue elements = kn_resize_values(ctx, KN_CELL(KnArray, array)->elements, capacity);
    if (JS_IsException(elements))
        return -1;
    KN_CELL(KnArray, array)->elements = elements;
    return 0;
}

int kn_array_append(JSContext *ctx, JSValue array, JSValue item) {
    uint32_t length = kn_array_length(ctx, array);
    if (length == kn_array_capacity(ctx, array)) {
        KN_KEEP(&array, &item);
        if (kn_array_reserve(ctx, array, length + 1) < 0)
            return -1;
    }
    kn_array_items(ctx, array)[length] = item;
    KN_CELL(KnArray, array)->length += kn_int(1);
    return 0;
}

void kn_array_truncate(JSContext *ctx, JSValue array, uint32_t length) {
    KnArray *cell = KN_CELL(KnArray, array);
    KnValues *elements = KN_CELL(KnValues, cell->elements);
    uint32_t end = cell->length >> 1, enough = length * 2 + 8;
    if (elements->header >> 8 > enough * 2) {
        elements->header = KN_HEADER(KN_VALUES, enough);
        end = end < enough ? end : enough;
    }
    while (end > length)
        elements->items[--end] = KN_HOLE;
    cell->length = kn_int((int32_t)length);
}

void kn_array_drop_front(JSContext *ctx, JSValue array, uint32_t count) {
    KnArray *cell = KN_CELL(KnArray, array);
    uint32_t left = (cell->length >> 1) - count;
    /* A short queue is cheaper to slide than to grow again. */
    if (left <= 8) {
        JSValue *items = kn_items(ctx, cell->elements);
        kn_copy_values(items, items + count, left);
        kn_array_truncate(ctx, array, left);
        return;
    }
    uint32_t capacity = kn_array_capacity(ctx, array);
    cell->elements += count * sizeof(JSValue);
    cell->length = kn_int((int32_t)left);
    KN_CELL(KnValues, cell->elements)->header = KN_HEADER(KN_VALUES, capacity - count);
}

bool kn_iterates_plainly(const JSContext *ctx, JSValue value) {
    return kn_is_plain_array(ctx, value) && kn_is_pristine(ctx, KN_ROM(ArrayPrototype)) &&
           kn_is_pristine(ctx, KN_ROM(ArrayIteratorPrototype));
}
