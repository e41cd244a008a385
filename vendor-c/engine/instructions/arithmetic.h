/* Part of kn_interpret: arithmetic. A tagged integer is twice its value, so most operations work on
 * it as it is, and overflow when the result needs a box. */
{
    JSValue left, right;
    KnOpcode opcode;
    int32_t computed;
    double number;

/* `fits` says whether `computed`, which it may set, is the tagged result. */
#define ARITHMETIC(name, operation, second, tagged, fits)                                          \
    INSTRUCTION(name) {                                                                            \
        left = REG(1);                                                                             \
        right = (second);                                                                          \
        if (KN_LIKELY(JS_IsInt(tagged) && (fits)))                                                 \
            GIVE(4, (JSValue)computed);                                                            \
        opcode = KN_OP_##operation;                                                                \
        goto binary;                                                                               \
    }
#define ON_REGISTERS(name, fits) ARITHMETIC(name, name, REG(2), left | right, fits)
#define ON_CONSTANT(name, fits) ARITHMETIC(name##_K, name, CONSTANT(2), left, fits)
#define ON_BYTE(name, fits) ARITHMETIC(name##_I, name, kn_int((int8_t)pc[2]), left, fits)

#define SIGNED(value) ((int32_t)(value))
#define ALWAYS(expression) (computed = SIGNED(expression), true)
#define SUM_FITS !__builtin_add_overflow(SIGNED(left), SIGNED(right), &computed)
#define DIFFERENCE_FITS !__builtin_sub_overflow(SIGNED(left), SIGNED(right), &computed)
#define PRODUCT_FITS !__builtin_mul_overflow(SIGNED(left), kn_int_value(right), &computed)
#define SHIFT (right >> 1 & 31)
#define LEFT_SHIFT_FITS (computed = SIGNED(left << SHIFT), computed >> SHIFT == SIGNED(left))
#define RIGHT_SHIFT_FITS ALWAYS(SIGNED(left) >> SHIFT & ~1)
#define UNSIGNED_SHIFT_FITS                                                                        \
    (computed = SIGNED(kn_int((uint32_t)kn_int_value(left) >> SHIFT)),                             \
     (uint32_t)kn_int_value(left) >> SHIFT <= KN_INT_MAX)

    /* A zero product or remainder of a negative operand is -0, which needs a box. */
    /* clang-format off */
    ON_REGISTERS(ADD, SUM_FITS)
    ON_REGISTERS(SUB, DIFFERENCE_FITS)
    ON_REGISTERS(MUL, PRODUCT_FITS && (computed != 0 || SIGNED(left | right) >= 0))
    ON_REGISTERS(DIV, SIGNED(right) > 0 && SIGNED(left) % SIGNED(right) == 0 && ALWAYS(kn_int(SIGNED(left) / SIGNED(right))))
    ON_REGISTERS(MOD, SIGNED(right) > 0 && ALWAYS(SIGNED(left) % SIGNED(right)) && (SIGNED(left) >= 0 || computed != 0))
    ON_REGISTERS(POW, false)
    ON_REGISTERS(AND, ALWAYS(left & right))
    ON_REGISTERS(OR, ALWAYS(left | right))
    ON_REGISTERS(XOR, ALWAYS(left ^ right))
    ON_REGISTERS(SHL, LEFT_SHIFT_FITS)
    ON_REGISTERS(SAR, RIGHT_SHIFT_FITS)
    ON_REGISTERS(SHR, UNSIGNED_SHIFT_FITS)

    ON_BYTE(ADD, SUM_FITS)
    ON_BYTE(SUB, DIFFERENCE_FITS)
    ON_CONSTANT(ADD, SUM_FITS)
    ON_CONSTANT(MUL, PRODUCT_FITS)
    ON_CONSTANT(MOD, ALWAYS(SIGNED(left) % SIGNED(right)) && (SIGNED(left) >= 0 || computed != 0))
    ON_CONSTANT(AND, ALWAYS(left & right))
    ON_CONSTANT(OR, ALWAYS(left | right))
    ON_CONSTANT(XOR, ALWAYS(left ^ right))
#undef SHIFT
#define SHIFT pc[2]
    ON_BYTE(SHL, LEFT_SHIFT_FITS)
    ON_BYTE(SAR, RIGHT_SHIFT_FITS)
    ON_BYTE(SHR, UNSIGNED_SHIFT_FITS)
    /* clang-format on */

binary:
    if (opcode < KN_OP_AND) {
        double first, second;
        if (kn_read_double(ctx, left, &first) && kn_read_double(ctx, right, &second)) {
            if (KN_UNLIKELY(opcode == KN_OP_POW))
                budget -= KN_TRANSCENDENTAL_TICKS;
            number = kn_operate_on_doubles(first, second, opcode);
            pc += 4;
            goto box_number;
        }
        if (opcode == KN_OP_ADD && kn_is_string(ctx, left) && kn_is_string(ctx, right))
            FINISH_STORE(4, kn_concat(ctx, left, right));
    } else if (KN_LIKELY(kn_is_number(ctx, left) && kn_is_number(ctx, right))) {
        uint32_t bits = kn_operate_on_bits((uint32_t)kn_number_to_int32(ctx, left),
                                           (uint32_t)kn_number_to_int32(ctx, right), opcode);
        if (opcode == KN_OP_SHR ? bits <= KN_INT_MAX : kn_fits_int((int32_t)bits))
            GIVE(4, bits << 1);
        FINISH_STORE(4, opcode == KN_OP_SHR ? JS_NewUint32(ctx, bits)
                                            : JS_NewInt32(ctx, (int32_t)bits));
    }
    FINISH_STORE(4, kn_binary(ctx, left, right, opcode));

    INSTRUCTION(FLOAT_BOX) {
        number = kn_load_double(&REG(1));
        pc += 3;
    }
box_number:
    if (KN_LIKELY(kn_surely_needs_box(number) && kn_has_room(ctx, sizeof(KnDouble))))
        GIVE(0, kn_take_double(ctx, number));
    FINISH_STORE(0, kn_new_number(ctx, number));

#define UNARY(name, quick)                                                                         \
    INSTRUCTION(name) {                                                                            \
        left = REG(1);                                                                             \
        if (KN_LIKELY(quick))                                                                      \
            GIVE(3, (JSValue)computed);                                                            \
        goto unary;                                                                                \
    }

    /* clang-format off */
    UNARY(NEG, JS_IsInt(left) && left << 1 != 0 && ALWAYS(-left))
    UNARY(BIT_NOT, JS_IsInt(left) && ALWAYS(left ^ ~1u))
    UNARY(INC, JS_IsInt(left) && ALWAYS(left + kn_int(1)) && computed != INT32_MIN)
    UNARY(DEC, JS_IsInt(left) && left != kn_int(KN_INT_MIN) && ALWAYS(left - kn_int(1)))
    UNARY(TO_NUMBER, kn_is_number(ctx, left) && ALWAYS(left))
    UNARY(TO_NUMERIC, kn_is_number(ctx, left) && ALWAYS(left))
    UNARY(TO_STRING, kn_is_string(ctx, left) && ALWAYS(left))
    UNARY(TO_PRIMITIVE, !kn_is_object(ctx, left) && ALWAYS(left))
    UNARY(TO_KEY, (JS_IsInt(left) ? SIGNED(left) >= 0 : kn_is_atom(ctx, left)) && ALWAYS(left))
    UNARY(NOT, ALWAYS(JS_NewBool(!is_truthy(ctx, left))))
    UNARY(TYPE_OF, false)
    /* clang-format on */

unary:
    opcode = (KnOpcode)*pc;
    FINISH_STORE(3, kn_unary(ctx, left, opcode));
}
