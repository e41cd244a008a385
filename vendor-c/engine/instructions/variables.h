/* Part of kn_interpret: registers, constants, statics, closures and literals. */
/* clang-format off */
INSTRUCTION(MOVE) GIVE(3, REG(1));
INSTRUCTION(LOAD_FAR) GIVE(4, fp[kn_read16(pc + 1)]);
INSTRUCTION(LOAD_INT) GIVE(3, kn_int((int8_t)pc[1]));
INSTRUCTION(LOAD_SPECIAL) GIVE(3, pc[1]);
INSTRUCTION(LOAD_CONST) GIVE(3, CONSTANT(1));
INSTRUCTION(LOAD_CONST_WIDE) GIVE(5, WIDE_CONSTANT(1));
INSTRUCTION(CALLEE) GIVE(2, fp[KN_FRAME_CALLEE]);
INSTRUCTION(GET_STATIC) GIVE(3, STATIC(CONSTANT(1)));
INSTRUCTION(GET_STATIC_WIDE) GIVE(5, STATIC(WIDE_CONSTANT(1)));
INSTRUCTION(GET_CAPTURE) GIVE(3, CAPTURES()[pc[1]]);
INSTRUCTION(GET_CAPTURE_WIDE) GIVE(4, CAPTURES()[kn_read16(pc + 1)]);
INSTRUCTION(CLASS_OF) GIVE(3, kn_int(kn_class_of(ctx, REG(1))));
INSTRUCTION(GET_INTERNAL) GIVE(4, kn_fields(ctx, REG(1))[pc[2]]);
/* clang-format on */

INSTRUCTION(STORE_FAR) {
    fp[kn_read16(pc + 2)] = REG(1);
    NEXT(4);
}
INSTRUCTION(SET_STATIC) {
    STATIC(CONSTANT(2)) = REG(1);
    NEXT(3);
}
INSTRUCTION(SET_STATIC_WIDE) {
    STATIC(WIDE_CONSTANT(2)) = REG(1);
    NEXT(5);
}
INSTRUCTION(SET_INTERNAL) {
    kn_fields(ctx, REG(1))[pc[2]] = REG(3);
    NEXT(4);
}

INSTRUCTION(CHECK_INIT) {
    if (KN_LIKELY(REG(1) != KN_HOLE))
        NEXT(5);
    JSValue name = WIDE_CONSTANT(2);
    FINISH_DISCARD(5, kn_throw_uninitialized(ctx, name));
}

/* ---- Closures and boxes. A box in flash is of another kind. ---- */

INSTRUCTION(CLOSURE) {
    JSValue code = WIDE_CONSTANT(1);
    const KnFunctionHeader *header = kn_function_header(ctx, KN_CELL(KnCode, code));
    uint32_t count = kn_read16(header->captures), listed = pc[4];
    uint32_t bytes = sizeof(KnClosure) + count * sizeof(JSValue);
    RESERVE(6 + listed, bytes);
    JSValue function = kn_take_closure(ctx, code, header->flags, count);
    KnClosure *closure = kn_heap_pointer(ctx, function - 1);
    for (uint32_t i = 0; i < listed; i++)
        closure->captures[i] = REG(5 + i);
    while (KN_UNLIKELY(count > listed))
        closure->captures[--count] = JS_UNDEFINED;
    pc += listed;
    GIVE(6, function);
}

INSTRUCTION(SET_CAPTURE) {
    JSValue function = REG(1);
    uint32_t index = kn_read16(pc + 2);
    /* The library trusts its own closures' captures. */
    if (kn_class_of(ctx, function) != JS_CLASS_CLOSURE || !kn_in_heap(ctx, function) ||
        kn_in_rom(ctx, KN_CELL(KnClosure, function)->code) ||
        index >= kn_read16(kn_function_header(ctx, kn_code_of(ctx, function))->captures))
        goto malformed;
    KN_CELL(KnClosure, function)->captures[index] = REG(4);
    NEXT(5);
}

INSTRUCTION(NEW_BOX) {
    RESERVE(3, sizeof(KnBox));
    GIVE(3, kn_take_box(ctx, REG(1)));
}

#define READ_BOX(reference)                                                                        \
    JSValue box = (reference);                                                                     \
    if (KN_LIKELY(kn_is_kind(ctx, box, KN_BOX)))                                                   \
        GIVE(3, KN_CELL(KnBox, box)->value);                                                       \
    if (KN_SNAPSHOTS)                                                                              \
        FINISH_STORE(3, kn_frozen_box_value(ctx, box));                                            \
    goto malformed
#define WRITE_BOX(reference, written)                                                              \
    JSValue box = (reference), content = (written);                                                \
    if (KN_LIKELY(kn_is_kind(ctx, box, KN_BOX))) {                                                 \
        KN_CELL(KnBox, box)->value = content;                                                      \
        NEXT(3);                                                                                   \
    }                                                                                              \
    if (KN_SNAPSHOTS)                                                                              \
        FINISH_DISCARD(3, kn_frozen_box_set(ctx, box, content));                                   \
    goto malformed

INSTRUCTION(GET_BOX) {
    READ_BOX(REG(1));
}
INSTRUCTION(GET_CAPTURED_BOX) {
    READ_BOX(CAPTURES()[pc[1]]);
}
INSTRUCTION(SET_BOX) {
    WRITE_BOX(REG(1), REG(2));
}
INSTRUCTION(SET_CAPTURED_BOX) {
    WRITE_BOX(CAPTURES()[pc[2]], REG(1));
}

/* The compiler never gives these operands, but the verifier cannot know their types. */
malformed : {
    int32_t jump;
    FINISH_DISCARD(kn_step_instruction(pc, &jump) - pc,
                   JS_ThrowTypeError(ctx, "the image is damaged: an operand has the wrong type"));
}

/* ---- Literals ---- */

INSTRUCTION(NEW_OBJECT) {
    uint32_t slots = pc[1];
    FINISH_STORE(3, kn_new_object(ctx, slots));
}

INSTRUCTION(OBJECT) {
    uint32_t count = pc[2], bytes = sizeof(KnObject) + count * sizeof(JSValue);
    const KnCacheEntry *entry =
        kn_cache_slot(ctx, KN_LITERAL_CACHE_SHAPE, CONSTANT(1), KN_CACHE_READ);
    JSValue shape = entry->extra;
    if (KN_UNLIKELY(!kn_cache_hit(entry, KN_LITERAL_CACHE_SHAPE, CONSTANT(1), KN_CACHE_READ) ||
                    !kn_has_room(ctx, bytes))) {
        SAVE_STATE();
        ctx->pc += 4 + count;
        shape = kn_literal_shape(ctx, CONSTANT(1));
        if (JS_IsException(shape))
            goto unwind;
        budget = ctx->budget;
    }
    JSValue object = kn_take(ctx, bytes);
    JSValue *word = kn_heap_pointer(ctx, object - 1);
    *word = shape;
    for (const uint8_t *end = pc + count; pc != end; pc++)
        *++word = REG(3);
    GIVE(4, object);
}

INSTRUCTION(ARRAY) {
    uint32_t count = pc[1];
    RESERVE(3 + count, kn_array_size(count));
    JSValue array = kn_take_array(ctx, count, count);
    JSValue *item = kn_heap_pointer(ctx, array - 1 + sizeof(KnArray) + sizeof(KnValues));
    for (const uint8_t *end = pc + count; pc != end; pc++)
        *item++ = REG(2);
    GIVE(3, array);
}

INSTRUCTION(APPEND) {
    if (KN_UNLIKELY(kn_class_of(ctx, REG(1)) != JS_CLASS_ARRAY))
        goto malformed;
    uint32_t count = pc[2], length = kn_array_length(ctx, REG(1));
    if (KN_UNLIKELY(length + count > kn_count(ctx, KN_CELL(KnArray, REG(1))->elements))) {
        SAVE_STATE();
        ctx->pc += 3 + count;
        if (kn_array_reserve(ctx, REG(1), length + count) < 0)
            goto unwind;
        budget = ctx->budget;
    }
    KN_CELL(KnArray, REG(1))->length = kn_int((int32_t)(length + count));
    JSValue *item = kn_array_items(ctx, REG(1)) + length;
    for (const uint8_t *end = pc + count; pc != end; pc++)
        *item++ = REG(3);
    NEXT(3);
}

INSTRUCTION(CONCAT) {
    const uint8_t *list = pc + 1;
    FINISH_STORE(3 + *list, kn_concat_registers(ctx, fp, list));
}
