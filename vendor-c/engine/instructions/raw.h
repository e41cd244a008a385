/* Part of kn_interpret: unboxed doubles and 32-bit integers. */
#define FLOAT(n) kn_load_double(&REG(n))
#define GIVE_FLOAT(size, number)                                                                   \
    do {                                                                                           \
        double given = (number);                                                                   \
        kn_store_double(&REG((size)-1), given);                                                    \
        NEXT(size);                                                                                \
    } while (0)

INSTRUCTION(FLOAT_FROM) {
    JSValue value = REG(1);
    if (JS_IsInt(value))
        GIVE_FLOAT(3, kn_float_from_int(kn_int_value(value)));
    if (KN_LIKELY(JS_IsPtr(value) && kn_header(ctx, value) == KN_DOUBLE))
        GIVE_FLOAT(3, kn_double_value(ctx, value));
    mode = KN_RETURN_FLOAT;
    goto unbox_slowly;
}

INSTRUCTION(WORD_FROM) {
    JSValue value = REG(1);
    if (KN_LIKELY(kn_is_number(ctx, value)))
        GIVE(3, (uint32_t)kn_number_to_int32(ctx, value));
    mode = KN_RETURN_WORD;
}

unbox_slowly : pc += 3;
SAVE_STATE();
result = kn_unary(ctx, REG(-2), KN_OP_TO_NUMBER);
if (KN_IS_UNUSUAL(result))
    goto unusual_result;

/* `result` should be a number, and `mode` says which kind of raw register gets it. */
unbox_result : if (!kn_is_number(ctx, result)) result = kn_int(0);
if (mode == KN_RETURN_FLOAT)
    GIVE_FLOAT(0, kn_number_value(ctx, result));
GIVE(0, (uint32_t)kn_number_to_int32(ctx, result));

INSTRUCTION(WORD_BOX) {
    if (kn_fits_int((int32_t)REG(1)))
        GIVE(3, kn_int((int32_t)REG(1)));
    FINISH_STORE(3, JS_NewInt32(ctx, (int32_t)REG(-2)));
}
INSTRUCTION(WORD_BOX_UNSIGNED) {
    if (REG(1) <= KN_INT_MAX)
        GIVE(3, kn_int((int32_t)REG(1)));
    FINISH_STORE(3, JS_NewUint32(ctx, REG(-2)));
}

/* clang-format off */
INSTRUCTION(FLOAT_CONST) GIVE_FLOAT(3, kn_number_value(ctx, CONSTANT(1)));
INSTRUCTION(FLOAT_MOVE) GIVE_FLOAT(3, FLOAT(1));
INSTRUCTION(FLOAT_NEG) GIVE_FLOAT(3, -FLOAT(1));
INSTRUCTION(FLOAT_ADD) GIVE_FLOAT(4, kn_float_add(FLOAT(1), FLOAT(2)));
INSTRUCTION(FLOAT_SUB) GIVE_FLOAT(4, kn_float_sub(FLOAT(1), FLOAT(2)));
INSTRUCTION(FLOAT_MUL) GIVE_FLOAT(4, kn_float_mul(FLOAT(1), FLOAT(2)));
INSTRUCTION(FLOAT_DIV) GIVE_FLOAT(4, kn_float_div(FLOAT(1), FLOAT(2)));
JUMP_PAIR(FLOAT_LESS, 4, kn_float_less(FLOAT(1), FLOAT(2)));
JUMP_PAIR(FLOAT_AT_MOST, 4, kn_float_at_most(FLOAT(1), FLOAT(2)));

INSTRUCTION(WORD_CONST) GIVE(6, kn_read32(pc + 1));
INSTRUCTION(WORD_MOVE) GIVE(3, REG(1));
INSTRUCTION(WORD_ADD) GIVE(4, REG(1) + REG(2));
INSTRUCTION(WORD_SUB) GIVE(4, REG(1) - REG(2));
INSTRUCTION(WORD_AND) GIVE(4, REG(1) & REG(2));
INSTRUCTION(WORD_OR) GIVE(4, REG(1) | REG(2));
INSTRUCTION(WORD_XOR) GIVE(4, REG(1) ^ REG(2));
INSTRUCTION(WORD_SHL) GIVE(4, REG(1) << (REG(2) & 31));
INSTRUCTION(WORD_SAR) GIVE(4, (uint32_t)((int32_t)REG(1) >> (REG(2) & 31)));
INSTRUCTION(WORD_SHR) GIVE(4, REG(1) >> (REG(2) & 31));
INSTRUCTION(WORD_SHL_I) GIVE(4, REG(1) << pc[2]);
INSTRUCTION(WORD_SAR_I) GIVE(4, (uint32_t)((int32_t)REG(1) >> pc[2]));
INSTRUCTION(WORD_SHR_I) GIVE(4, REG(1) >> pc[2]);
/* clang-format on */
