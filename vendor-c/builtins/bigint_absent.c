/* A build with KILN_NO_BIGINT. Whatever would make a BigInt throws, so none ever exists, and the
 * functions that take one are never called. */
#include "number.h"

#ifdef KILN_NO_BIGINT
static JSValue throw_no_bigint(JSContext *ctx) {
    return JS_ThrowTypeError(ctx, "BigInt is left out of this build (KILN_NO_BIGINT)");
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

JSValue kn_bigint_operate(JSContext *ctx, int opcode, JSValue left, JSValue right) {
    return throw_no_bigint(ctx);
}
JSValue kn_bigint_to_string(JSContext *ctx, JSValue bigint, uint32_t radix) {
    return throw_no_bigint(ctx);
}
JSValue kn_string_to_bigint(JSContext *ctx, JSValue string) {
    return throw_no_bigint(ctx);
}
JSValue kn_primitive_to_bigint(JSContext *ctx, JSValue primitive) {
    return throw_no_bigint(ctx);
}
JSValue kn_bigint_from_bits(JSContext *ctx, uint64_t bits, bool is_signed) {
    return throw_no_bigint(ctx);
}
KN_NATIVE(js_bigint_literal) {
    return throw_no_bigint(ctx);
}
KN_NATIVE(js_bigint_constructor) {
    return throw_no_bigint(ctx);
}
KN_NATIVE_MAGIC(js_bigint_wrap) {
    return throw_no_bigint(ctx);
}
KN_NATIVE(js_bigint_value_of) {
    return throw_no_bigint(ctx);
}
KN_NATIVE_MAGIC(js_bigint_to_string) {
    return throw_no_bigint(ctx);
}

int kn_bigint_compare(const JSContext *ctx, JSValue bigint, JSValue numeric) {
    return 2;
}
uint64_t kn_bigint_bits(const JSContext *ctx, JSValue bigint) {
    return 0;
}
double kn_bigint_to_double(JSContext *ctx, JSValue bigint) {
    return 0;
}

#pragma GCC diagnostic pop
#endif
