/* The iteration instructions. What needs no iterator object stands for its own iterator, with a
 * cursor in a register; the library has the protocol for everything else. */
#include "operators.h"

JSValue kn_iteration_open(JSContext *ctx, JSValue iterable) {
    if (kn_iterates_plainly(ctx, iterable))
        return iterable;
    return kn_tail_call(ctx, KN_ROM(iteratorOpen), JS_UNDEFINED, 1, iterable);
}

static bool is_any_array(const JSContext *ctx, JSValue value) {
    int class_id = kn_class_of(ctx, value);
    return class_id == JS_CLASS_ARRAY || class_id == JS_CLASS_SPARSE_ARRAY;
}

JSValue kn_iteration_next(JSContext *ctx, JSValue iterator, JSValue *cursor) {
    if (!is_any_array(ctx, iterator))
        return kn_tail_call(ctx, KN_ROM(iteratorStep), JS_UNDEFINED, 1, iterator);
    JSValue index = *cursor, length = kn_peek(ctx, iterator, KN_ATOM(length));
    bool within = JS_IsInt(index) && index < (JS_IsInt(length) ? length : kn_int(KN_INT_MAX));
    /* An array that has ended stays so, however it grows. */
    *cursor = within ? index + kn_int(1) : kn_int(-1);
    return within ? kn_get(ctx, iterator, index) : KN_HOLE;
}

JSValue kn_iteration_close(JSContext *ctx, JSValue iterator, JSValue quietly) {
    if (!is_any_array(ctx, iterator))
        return kn_tail_call(ctx, KN_ROM(iteratorClose), JS_UNDEFINED, 2, iterator, quietly);
    if (kn_peek(ctx, KN_ROM(ArrayIteratorPrototype), KN_ATOM(return )) == JS_UNDEFINED)
        return JS_UNDEFINED;
    return kn_tail_call(ctx, KN_ROM(closeArrayIteration), JS_UNDEFINED, 2, iterator, quietly);
}
