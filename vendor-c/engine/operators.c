/* Arithmetic, conversion and comparison instructions. An object operand goes to the library, which
 * converts it and comes back through js_execute. */
#include "operators.h"
#include "float.h"

static JSValue convert_operands(JSContext *ctx, KnOpcode opcode, JSValue left, JSValue right,
                                KnConversion conversion) {
    return kn_tail_call(ctx, KN_ROM(convertOperands), JS_UNDEFINED, 4, kn_int(opcode), left, right,
                        kn_int(conversion));
}

static JSValue to_numeric(JSContext *ctx, JSValue primitive) {
    if (kn_is_number(ctx, primitive) || kn_is_bigint(ctx, primitive))
        return primitive;
    double number;
    return kn_primitive_to_number(ctx, primitive, &number) < 0 ? JS_EXCEPTION
                                                               : kn_new_number(ctx, number);
}

/* ---- Binary operators ---- */

static JSValue add_as_strings(JSContext *ctx, JSValue left, JSValue right) {
    KN_KEEP(&left, &right);
    left = kn_primitive_to_string(ctx, left);
    if (JS_IsException(left))
        return left;
    right = kn_primitive_to_string(ctx, right);
    return JS_IsException(right) ? right : kn_concat(ctx, left, right);
}

static KN_NOINLINE JSValue operate_on_others(JSContext *ctx, JSValue left, JSValue right,
                                             KnOpcode opcode) {
    bool adding = opcode == KN_OP_ADD;
    if (adding && kn_is_string(ctx, left) && kn_is_string(ctx, right))
        return kn_concat(ctx, left, right);
    if (kn_is_object(ctx, left) || kn_is_object(ctx, right))
        return convert_operands(ctx, opcode, left, right,
                                adding ? KN_CONVERT_DEFAULT : KN_CONVERT_NUMERIC);
    if (adding && (kn_is_string(ctx, left) || kn_is_string(ctx, right)))
        return add_as_strings(ctx, left, right);
    KN_KEEP(&left, &right);
    left = to_numeric(ctx, left);
    if (JS_IsException(left) || JS_IsException(right = to_numeric(ctx, right)))
        return JS_EXCEPTION;
    if (kn_is_bigint(ctx, left) != kn_is_bigint(ctx, right))
        return JS_ThrowTypeError(ctx, "cannot mix a BigInt and another type; convert one of them");
    if (kn_is_bigint(ctx, left))
        return kn_bigint_operate(ctx, (int)opcode, left, right);
    return kn_binary(ctx, left, right, opcode);
}

JSValue kn_binary(JSContext *ctx, JSValue left, JSValue right, KnOpcode opcode) {
    if (!kn_is_number(ctx, left) || !kn_is_number(ctx, right))
        return operate_on_others(ctx, left, right, opcode);
    if (opcode == KN_OP_POW)
        kn_charge(ctx, KN_TRANSCENDENTAL_TICKS);
    if (opcode < KN_OP_AND)
        return kn_new_number(ctx, kn_operate_on_doubles(kn_number_value(ctx, left),
                                                        kn_number_value(ctx, right), opcode));
    uint32_t bits = kn_operate_on_bits((uint32_t)kn_number_to_int32(ctx, left),
                                       (uint32_t)kn_number_to_int32(ctx, right), opcode);
    return opcode == KN_OP_SHR ? JS_NewUint32(ctx, bits) : JS_NewInt32(ctx, (int32_t)bits);
}

/* ---- Unary operators ---- */

uint32_t kn_type_of(const JSContext *ctx, JSValue value) {
    if (JS_IsInt(value))
        return KN_TYPE_NUMBER;
    if (!JS_IsPtr(value))
        return JS_IsBool(value)   ? KN_TYPE_BOOLEAN
               : value == JS_NULL ? KN_TYPE_OBJECT
                                  : KN_TYPE_UNDEFINED;
    uint8_t kind = (uint8_t)kn_header(ctx, value);
    if (kind & 1)
        return kn_is_callable(ctx, value) ? KN_TYPE_FUNCTION : KN_TYPE_OBJECT;
    if (kind & KN_STRING)
        return KN_TYPE_STRING;
    if (kind == KN_DOUBLE)
        return KN_TYPE_NUMBER;
    return kind == KN_SYMBOL   ? KN_TYPE_SYMBOL
           : kind == KN_BIGINT ? KN_TYPE_BIGINT
                               : KN_TYPE_UNDEFINED;
}

static JSValue type_name(const JSContext *ctx, JSValue value) {
    switch (kn_type_of(ctx, value)) {
    case KN_TYPE_BOOLEAN:
        return KN_ATOM(boolean);
    case KN_TYPE_NUMBER:
        return KN_ATOM(number);
    case KN_TYPE_STRING:
        return KN_ATOM(string);
    case KN_TYPE_SYMBOL:
        return KN_ATOM(symbol);
    case KN_TYPE_BIGINT:
        return KN_ATOM(bigint);
    case KN_TYPE_FUNCTION:
        return KN_ATOM(function);
    case KN_TYPE_OBJECT:
        return KN_ATOM(object);
    default:
        return KN_ATOM(undefined);
    }
}

static KnConversion unary_conversion(KnOpcode opcode) {
    switch (opcode) {
    case KN_OP_TO_STRING:
        return KN_CONVERT_STRING;
    case KN_OP_TO_KEY:
        return KN_CONVERT_KEY;
    case KN_OP_TO_PRIMITIVE:
        return KN_CONVERT_DEFAULT;
    default:
        return KN_CONVERT_PRIMITIVE;
    }
}

JSValue kn_unary(JSContext *ctx, JSValue operand, KnOpcode opcode) {
    if (opcode == KN_OP_TYPE_OF)
        return type_name(ctx, operand);
    if (opcode == KN_OP_NOT)
        return JS_NewBool(!kn_truthy(ctx, operand));
    if (kn_is_object(ctx, operand))
        return convert_operands(ctx, opcode, operand, kn_int(0), unary_conversion(opcode));
    if (opcode == KN_OP_TO_STRING)
        return kn_primitive_to_string(ctx, operand);
    if (opcode == KN_OP_TO_KEY)
        return kn_primitive_to_key(ctx, operand);
    if (opcode == KN_OP_TO_PRIMITIVE)
        return operand;
    if (opcode == KN_OP_TO_NUMERIC || (opcode == KN_OP_TO_NUMBER && kn_is_number(ctx, operand)))
        return to_numeric(ctx, operand);
    if (kn_is_bigint(ctx, operand) && opcode != KN_OP_TO_NUMBER)
        return kn_bigint_operate(ctx, (int)opcode, operand, JS_UNDEFINED);
    double number;
    if (kn_primitive_to_number(ctx, operand, &number) < 0)
        return JS_EXCEPTION;
    if (opcode == KN_OP_BIT_NOT)
        return kn_new_int32(ctx, ~kn_wrap_int32(number));
    if (opcode == KN_OP_INC || opcode == KN_OP_DEC)
        number = kn_float_add(number, opcode == KN_OP_INC ? 1 : -1);
    return kn_new_number(ctx, opcode == KN_OP_NEG ? -number : number);
}

/* ---- Comparisons ---- */

enum {
    UNORDERED = 2,
    ORDER_FAILED = 3
};

/* Orders two primitives, as -1, 0, 1, UNORDERED or ORDER_FAILED. */
static int order_primitives(JSContext *ctx, JSValue left, JSValue right) {
    if (kn_is_string(ctx, left) && kn_is_string(ctx, right)) {
        int difference = kn_compare_strings(ctx, left, right);
        return (difference > 0) - (difference < 0);
    }
    if (kn_is_bigint(ctx, left) || kn_is_bigint(ctx, right)) {
        bool swapped = !kn_is_bigint(ctx, left);
        JSValue bigint = swapped ? right : left, other = swapped ? left : right;
        KN_KEEP(&bigint);
        other = kn_is_string(ctx, other) ? kn_string_to_bigint(ctx, other) : to_numeric(ctx, other);
        if (JS_IsException(other) || other == JS_UNDEFINED)
            return JS_IsException(other) ? ORDER_FAILED : UNORDERED;
        int order = kn_bigint_compare(ctx, bigint, other);
        return swapped && order != UNORDERED ? -order : order;
    }
    double first, second;
    if (kn_primitive_to_number(ctx, left, &first) < 0 ||
        kn_primitive_to_number(ctx, right, &second) < 0)
        return ORDER_FAILED;
    return kn_float_less(first, second)      ? -1
           : kn_float_less(second, first)    ? 1
           : kn_float_at_most(first, second) ? 0
                                             : UNORDERED;
}

static JSValue loosely_equal(JSContext *ctx, JSValue left, JSValue right, KnOpcode opcode) {
    bool equal, first_is_object = kn_is_object(ctx, left),
                second_is_object = kn_is_object(ctx, right);
    if (kn_is_nullish(left) || kn_is_nullish(right)) {
        equal = kn_is_nullish(left) && kn_is_nullish(right);
    } else if (first_is_object != second_is_object) {
        return convert_operands(ctx, opcode, left, right, KN_CONVERT_DEFAULT);
    } else if (first_is_object || kn_is_symbol(ctx, left) || kn_is_symbol(ctx, right)) {
        equal = left == right;
    } else if (kn_is_string(ctx, left) && kn_is_string(ctx, right)) {
        equal = kn_strings_equal(ctx, left, right);
    } else {
        int order = order_primitives(ctx, left, right);
        if (order == ORDER_FAILED)
            return JS_EXCEPTION;
        equal = order == 0;
    }
    return JS_NewBool(equal == (opcode == KN_OP_JUMP_IF_EQUAL));
}

JSValue kn_compare(JSContext *ctx, JSValue left, JSValue right, KnOpcode opcode) {
    if (opcode < KN_OP_JUMP_IF_LESS)
        return loosely_equal(ctx, left, right, opcode);
    if (kn_is_object(ctx, left) || kn_is_object(ctx, right))
        return convert_operands(ctx, opcode, left, right, KN_CONVERT_PRIMITIVE);
    int order = order_primitives(ctx, left, right);
    if (order == ORDER_FAILED)
        return JS_EXCEPTION;
    uint32_t relation = opcode - KN_OP_JUMP_IF_LESS;
    bool holds = order == (relation & KN_RELATION_SWAPPED ? 1 : -1) ||
                 (relation & KN_RELATION_OR_EQUAL && order == 0);
    return JS_NewBool(holds != (relation & KN_RELATION_NEGATED));
}

/* For the library: (opcode, first, second, third) repeats an instruction with primitives. */
KN_NATIVE(js_execute) {
    KnOpcode opcode = (KnOpcode)kn_int_value(argv[0]);
    if (opcode >= KN_OP_JUMP_IF_EQUAL)
        return kn_compare(ctx, argv[1], argv[2], opcode);
    if (opcode >= KN_OP_NEG)
        return kn_unary(ctx, argv[1], opcode);
    if (opcode >= KN_OP_ADD)
        return kn_binary(ctx, argv[1], argv[2], opcode);
    return kn_keyed(ctx, argv[1], argv[2], argv[3], opcode);
}
