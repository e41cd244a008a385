/* How the engine asks the library to convert an object. The library sees these as constants. */
#ifndef KN_CONVERSIONS_H
#define KN_CONVERSIONS_H

typedef enum {
    KN_CONVERT_NUMBER,
    KN_CONVERT_NUMERIC,
    KN_CONVERT_STRING,
    KN_CONVERT_KEY,
    /* ToPrimitive with the hint "number", and with the default hint. */
    KN_CONVERT_PRIMITIVE,
    KN_CONVERT_DEFAULT,
} KnConversion;

enum {
    KN_CONVERSION_BITS = 3
};

#endif
