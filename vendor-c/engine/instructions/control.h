/* Part of kn_interpret: jumps, exceptions, iteration and coroutines. */
INSTRUCTION(JUMP) {
    JUMP(2);
}
INSTRUCTION(JUMP_FAR) {
    pc += kn_read_signed24(pc + 1) + 4;
    TICK();
    NEXT(0);
}

#define JUMP_PAIR(name, size, condition)                                                           \
    INSTRUCTION(JUMP_IF_##name) BRANCH(size, condition);                                           \
    INSTRUCTION(JUMP_IF_NOT_##name) BRANCH(size, !(condition))

JUMP_PAIR(TRUE, 3, kn_is_truthy(ctx, REG(1)));
JUMP_PAIR(NULLISH, 3, kn_is_nullish(REG(1)));
JUMP_PAIR(SPECIAL, 4, REG(1) == pc[2]);
JUMP_PAIR(TYPE, 4, kn_has_type(ctx, REG(1), pc[2]));
JUMP_PAIR(SAME, 4, kn_are_strictly_equal(ctx, REG(1), REG(2)));
JUMP_PAIR(SAME_K, 4, kn_equals_int(ctx, REG(1), CONSTANT(2)));
JUMP_PAIR(SAME_NAME, 4, kn_equals_atom(ctx, REG(1), CONSTANT(2)));

{
    JSValue left, right;
    KnOpcode opcode;

#define COMPARISON(name, general, second, tagged, operator)                                        \
    INSTRUCTION(JUMP_IF_##name) {                                                                  \
        left = REG(1);                                                                             \
        right = (second);                                                                          \
        if (KN_LIKELY(JS_IsInt(tagged)))                                                           \
            BRANCH(4, (int32_t)left operator(int32_t) right);                                      \
        opcode = KN_OP_JUMP_IF_##general;                                                          \
        goto compare;                                                                              \
    }
#define RELATION(name, operator)                                                                   \
    COMPARISON(name, name, REG(2), left | right, operator)                                         \
    COMPARISON(name##_K, name, CONSTANT(2), left, operator)

    /* clang-format off */
    COMPARISON(EQUAL, EQUAL, REG(2), left | right, ==)
    COMPARISON(NOT_EQUAL, NOT_EQUAL, REG(2), left | right, !=)
    RELATION(LESS, <)
    RELATION(NOT_LESS, >=)
    RELATION(AT_MOST, <=)
    RELATION(NOT_AT_MOST, >)
    RELATION(GREATER, >)
    RELATION(NOT_GREATER, <=)
    RELATION(AT_LEAST, >=)
    RELATION(NOT_AT_LEAST, <)
    /* clang-format on */

compare:
    if (opcode >= KN_OP_JUMP_IF_LESS) {
        double first, second;
        if (kn_read_double(ctx, left, &first) && kn_read_double(ctx, right, &second))
            BRANCH(4, kn_doubles_relate(first, second, opcode));
    } else if (kn_is_object(ctx, left) && kn_is_object(ctx, right)) {
        BRANCH(4, (left == right) == (opcode == KN_OP_JUMP_IF_EQUAL));
    } else if (kn_is_nullish(left) || kn_is_nullish(right)) {
        BRANCH(4, ((left | 4) == (right | 4)) == (opcode == KN_OP_JUMP_IF_EQUAL));
    }
    pc += 4;
    SAVE_STATE();
    result = kn_compare(ctx, left, right, opcode);
    if (KN_LIKELY(!KN_IS_UNUSUAL(result)))
        BRANCH(0, result == JS_TRUE);
    mode = KN_RETURN_JUMP_IF_TRUE;
    goto unusual_result;
}

INSTRUCTION(THROW) {
    ctx->exception = REG(1);
    FINISH_DISCARD(2, JS_EXCEPTION);
}

/* ---- Iteration ---- */

INSTRUCTION(ITER_OPEN) {
    JSValue iterable = REG(1);
    FINISH_STORE(3, kn_iteration_open(ctx, iterable));
}

INSTRUCTION(ITER_NEXT) {
    JSValue iterator = REG(1), *cursor = &REG(2), item;
    if (KN_LIKELY(kn_step_array(ctx, iterator, cursor, &item)))
        GIVE(4, item);
    if (kn_class_of(ctx, iterator) == JS_CLASS_GENERATOR) {
        const JSValue *generator = &REG(1);
        FINISH(4, invoked, kn_generator_step(ctx, generator));
    }
    FINISH_STORE(4, kn_iteration_next(ctx, iterator, cursor));
}

INSTRUCTION(ITER_CLOSE) {
    JSValue iterator = REG(1), quietly = JS_NewBool(pc[2]);
    FINISH_DISCARD(3, kn_iteration_close(ctx, iterator, quietly));
}

/* ---- Coroutines ---- */

INSTRUCTION(COROUTINE) {
    uint32_t destination = pc[1] / 4u;
    FINISH(2, invoked, kn_start_coroutine(ctx, destination));
}

INSTRUCTION(SUSPEND) {
    JSValue coroutine = REG(1);
    uint32_t state = pc[3];
    result = REG(2);
    pc += 5;
    SAVE_STATE();
    if (KN_UNLIKELY(!kn_suspend_coroutine(ctx, coroutine, state)))
        goto unwind;
    goto return_result;
}

INSTRUCTION(RESUME) {
    JSValue coroutine = REG(1), value = REG(2);
    uint32_t state = REG(3) >> 1;
    FINISH(5, invoked, kn_resume_coroutine(ctx, coroutine, value, state, 0));
}

INSTRUCTION(COROUTINE_STATE) {
    if (KN_UNLIKELY(!kn_is_kind(ctx, REG(1), KN_COROUTINE)))
        goto malformed;
    GIVE(3, kn_int((int32_t)KN_CELL(KnCoroutine, REG(1))->state));
}
