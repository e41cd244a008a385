#include "kiln.h"

enum {
    POLYNOMIAL = 0x07
};

/* step(crc, byte) adds one byte to a CRC-8. */
JSValue checksum_step(JSContext *ctx, JSValue *this_val, int argc, JSValue *argv) {
    int crc, byte;
    if (JS_ToInt32(ctx, &crc, argv[0]) || JS_ToInt32(ctx, &byte, argv[1]))
        return JS_EXCEPTION;
    if (byte < 0 || byte > 255)
        return JS_ThrowRangeError(ctx, "%d is not a byte", byte);
    uint8_t bits = (uint8_t)(crc ^ byte);
    for (int i = 0; i < 8; i++)
        bits = (uint8_t)(bits << 1 ^ (bits & 0x80 ? POLYNOMIAL : 0));
    return JS_NewInt32(ctx, bits);
}
