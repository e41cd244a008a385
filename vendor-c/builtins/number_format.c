/* Lays out a number's digits as text. */
#include "number.h"

char *kn_write_unsigned(char *out, uint32_t value, uint32_t width) {
    uint32_t length = 1;
    for (uint32_t tenth = value / 10, power = 1; power <= tenth; power *= 10)
        length++;
    char *end = out + (length > width ? length : width), *cursor = end;
    do {
        *--cursor = (char)('0' + value % 10);
        value /= 10;
    } while (cursor != out);
    return end;
}

uint32_t kn_format_int(char buffer[KN_NUMBER_CHARS], int32_t integer) {
    buffer[0] = '-';
    uint32_t magnitude = integer < 0 ? -(uint32_t)integer : (uint32_t)integer;
    return (uint32_t)(kn_write_unsigned(buffer + (integer < 0), magnitude, 1) - buffer);
}

/* Negative zero prints without a sign. */
KN_INLINE bool prints_minus(double number) {
    return kn_double_bits(number) > KN_SIGN_BIT;
}

/* Writes the digits with the point after `point` of them, padded with zeros to `decimals` places.
 */
static char *write_positional(char *out, const KnDigits *digits, int point, int decimals) {
    uint32_t count = (uint32_t)digits->count;
    int end = decimals > 0 ? point + decimals : point;
    for (int i = point > 0 ? 0 : point - 1; i < end; i++) {
        if (i == point)
            *out++ = '.';
        *out++ = (uint32_t)i < count ? digits->text[i] : '0';
    }
    return out;
}

static char *write_exponential(char *out, const KnDigits *digits, int decimals) {
    int exponent = digits->point - 1;
    out = write_positional(out, digits, 1, decimals);
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    return kn_write_unsigned(out, (uint32_t)(exponent < 0 ? -exponent : exponent), 1);
}

/* Writes `count` significant digits, with an exponent if the point is beyond -5 to `last_point`. */
static char *write_general(char *out, const KnDigits *digits, int count, int last_point) {
    if (digits->point < -5 || digits->point > last_point)
        return write_exponential(out, digits, count - 1);
    return write_positional(out, digits, digits->point, count - digits->point);
}

uint32_t kn_format_double(char buffer[KN_NUMBER_CHARS], double number) {
    if (kn_is_not_a_number(number)) {
        memcpy(buffer, "NaN", 3);
        return 3;
    }
    buffer[0] = '-';
    char *out = buffer + prints_minus(number);
    if (kn_is_finite(number)) {
        KnDigits digits;
        kn_shortest_digits(&digits, number, 10);
        out = write_general(out, &digits, digits.count, 21);
    } else {
        memcpy(out, "Infinity", 8);
        out += 8;
    }
    return (uint32_t)(out - buffer);
}

static JSValue small_integer_in_radix(JSContext *ctx, int32_t integer, uint32_t radix) {
    char buffer[33], *end = buffer + sizeof buffer, *start = end;
    uint32_t magnitude = integer < 0 ? -(uint32_t)integer : (uint32_t)integer;
    do {
        *--start = kn_digit_character(magnitude % radix);
        magnitude /= radix;
    } while (magnitude);
    if (integer < 0)
        *--start = '-';
    return kn_new_latin1(ctx, start, (uint32_t)(end - start));
}

JSValue kn_number_in_radix(JSContext *ctx, JSValue number, uint32_t radix) {
    if (JS_IsInt(number))
        return small_integer_in_radix(ctx, kn_int_value(number), radix);
    double value = kn_double_value(ctx, number);
    if (radix == 10 || !kn_is_finite(value) || !kn_magnitude_bits(value))
        return kn_primitive_to_string(ctx, number);
    KnDigits digits;
    kn_shortest_digits(&digits, value, radix);
    int decimals = digits.count - digits.point;
    int length = prints_minus(value) + (digits.point > 0 ? digits.point : 1) +
                 (decimals > 0 ? decimals + 1 : 0);
    JSValue string = kn_new_flat_string(ctx, (uint32_t)length, false);
    if (string == JS_EXCEPTION)
        return string;
    char *out = (char *)kn_flat_bytes(ctx, string);
    *out = '-';
    write_positional(out + prints_minus(value), &digits, digits.point, decimals);
    return string;
}

JSValue kn_number_in_style(JSContext *ctx, double number, int style, int precision) {
    KnDigits digits;
    char buffer[sizeof digits.text + 2];
    buffer[0] = '-';
    char *out = buffer + prints_minus(number);
    if (precision < 0) {
        kn_shortest_digits(&digits, number, 10);
        precision = digits.count - 1;
    } else {
        kn_rounded_digits(&digits, number, precision + (style == KN_STYLE_EXPONENTIAL),
                          style == KN_STYLE_FIXED);
    }
    if (style == KN_STYLE_FIXED)
        out = write_positional(out, &digits, digits.point, precision);
    else if (style == KN_STYLE_EXPONENTIAL)
        out = write_exponential(out, &digits, precision);
    else
        out = write_general(out, &digits, precision, precision);
    return kn_new_latin1(ctx, buffer, (uint32_t)(out - buffer));
}
