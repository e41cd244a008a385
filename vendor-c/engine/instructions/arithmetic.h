/* Part of kn_interpret: arithmetic. */
{
    JSValue left, right, computed;
    KnOpcode opcode;
    double number;

#define ARITHMETIC(name, operation, second, tagged, quick, operand)                                \
    INSTRUCTION(name) {                                                                            \
        left = REG(1);                                                                             \
        right = (second);                                                                          \
        if (KN_LIKELY(JS_IsInt(tagged) && quick(left, operand, &computed)))                        \
            GIVE(4, computed);                                                                     \
        opcode = KN_OP_##operation;                                                                \
        goto binary;                                                                               \
    }
#define ON_REGISTERS(name, quick) ARITHMETIC(name, name, REG(2), left | right, quick, right)
#define ON_CONSTANT(name, quick) ARITHMETIC(name##_K, name, CONSTANT(2), left, quick, right)
#define ON_BYTE(name, quick) ARITHMETIC(name##_I, name, kn_int((int8_t)pc[2]), left, quick, right)
#define SHIFTS(name, quick)                                                                        \
    ARITHMETIC(name, name, REG(2), left | right, quick, kn_shift_count(right))                     \
    ARITHMETIC(name##_I, name, kn_int((int8_t)pc[2]), left, quick, pc[2])
#define NEVER(left, right, result) (*(result) = 0, false)

    /* clang-format off */
    ON_REGISTERS(ADD, kn_add_ints)
    ON_REGISTERS(SUB, kn_sub_ints)
    ON_REGISTERS(MUL, kn_mul_ints)
    ON_REGISTERS(DIV, kn_div_ints)
    ON_REGISTERS(MOD, kn_mod_ints)
    ON_REGISTERS(POW, NEVER)
    ON_REGISTERS(AND, kn_and_ints)
    ON_REGISTERS(OR, kn_or_ints)
    ON_REGISTERS(XOR, kn_xor_ints)
    SHIFTS(SHL, kn_shl_int)
    SHIFTS(SAR, kn_sar_int)
    SHIFTS(SHR, kn_shr_int)

    ON_BYTE(ADD, kn_add_ints)
    ON_BYTE(SUB, kn_sub_ints)
    ON_CONSTANT(ADD, kn_add_ints)
    ON_CONSTANT(MUL, kn_mul_by_positive)
    ON_CONSTANT(MOD, kn_mod_by_positive)
    ON_CONSTANT(AND, kn_and_ints)
    ON_CONSTANT(OR, kn_or_ints)
    ON_CONSTANT(XOR, kn_xor_ints)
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
            GIVE(3, computed);                                                                     \
        goto unary;                                                                                \
    }

#define ALWAYS(expression) (computed = (expression), true)

    /* clang-format off */
    UNARY(NEG, JS_IsInt(left) && kn_neg_int(left, &computed))
    UNARY(BIT_NOT, JS_IsInt(left) && kn_bit_not_int(left, &computed))
    UNARY(INC, JS_IsInt(left) && kn_inc_int(left, &computed))
    UNARY(DEC, JS_IsInt(left) && kn_dec_int(left, &computed))
    UNARY(TO_NUMBER, kn_is_number(ctx, left) && ALWAYS(left))
    UNARY(TO_NUMERIC, kn_is_number(ctx, left) && ALWAYS(left))
    UNARY(TO_STRING, kn_is_string(ctx, left) && ALWAYS(left))
    UNARY(TO_PRIMITIVE, !kn_is_object(ctx, left) && ALWAYS(left))
    UNARY(TO_KEY, (JS_IsInt(left) ? (int32_t)left >= 0 : kn_is_atom(ctx, left)) && ALWAYS(left))
    UNARY(NOT, ALWAYS(JS_NewBool(!kn_is_truthy(ctx, left))))
    UNARY(TYPE_OF, false)
    /* clang-format on */

unary:
    opcode = (KnOpcode)*pc;
    FINISH_STORE(3, kn_unary(ctx, left, opcode));
}
