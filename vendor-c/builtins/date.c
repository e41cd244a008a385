/* Date's getters and printing. What converts arguments is in library/date.ts. */
#include "date.h"

/* The calendar repeats every 400 years. Counting from March of a distant multiple of 400 keeps
 * everything positive, and puts each leap day at the end of a year. */
#define DAYS_IN_400_YEARS 146097
#define YEARS_BEFORE_ZERO 1000400
#define DAYS_BEFORE_1970 (YEARS_BEFORE_ZERO / 400 * DAYS_IN_400_YEARS + 719468)

const char kn_date_names[] = "JanFebMarAprMayJunJulAugSepOctNovDecSunMonTueWedThuFriSat";

static uint32_t days_before_year(uint32_t year) {
    return year * 365 + year / 4 - year / 100 + year / 400;
}

/* From March on, every five months have 153 days. */
static uint32_t days_since_march(uint32_t months) {
    return (months * 153 + 2) / 5;
}

int32_t kn_days_to_month(int32_t year, int32_t month) {
    uint32_t days = days_before_year((uint32_t)(year + YEARS_BEFORE_ZERO - (month < 2))) +
                    days_since_march((uint32_t)(month + 10) % 12);
    return (int32_t)days - DAYS_BEFORE_1970;
}

/* `time` is a valid time value. */
static void split_time(int32_t parts[KN_DATE_PARTS], double time) {
    int exponent;
    uint64_t magnitude = kn_split_double(time, &exponent);
    magnitude = magnitude ? magnitude >> -exponent : 0;
    uint64_t total = (uint64_t)DAYS_BEFORE_1970 * KN_DAY_MILLISECONDS +
                     (kn_has_sign(time) ? -magnitude : magnitude);
    uint32_t words[] = {(uint32_t)total, (uint32_t)(total >> 32)};
    uint32_t rest = kn_words_divide(words, 2, KN_DAY_MILLISECONDS), days = words[0];
    parts[KN_DATE_MILLISECOND] = (int32_t)(rest % 1000);
    parts[KN_DATE_SECOND] = (int32_t)(rest / 1000 % 60);
    parts[KN_DATE_MINUTE] = (int32_t)(rest / 60000 % 60);
    parts[KN_DATE_HOUR] = (int32_t)(rest / 3600000);
    /* Each cycle starts on a Wednesday. */
    parts[KN_DATE_WEEKDAY] = (int32_t)((days + 3) % 7);
    parts[KN_DATE_ZONE] = 0;

    uint32_t year = days / DAYS_IN_400_YEARS * 400 + days % DAYS_IN_400_YEARS / 365;
    year -= days_before_year(year) > days;
    days -= days_before_year(year);
    uint32_t months = (days * 5 + 2) / 153;
    parts[KN_DATE_DAY] = (int32_t)(days - days_since_march(months) + 1);
    parts[KN_DATE_MONTH] = (int32_t)((months + 2) % 12);
    parts[KN_DATE_YEAR] = (int32_t)(year + (months >= 10)) - YEARS_BEFORE_ZERO;
}

static JSValue this_time(JSContext *ctx, JSValue value) {
    if (kn_class_of(ctx, value) == JS_CLASS_DATE)
        return kn_fields(ctx, kn_current(ctx, value))[0];
    return kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not an instance of Date", value);
}

/* Returns false for an invalid date. */
static bool split_time_value(const JSContext *ctx, int32_t parts[KN_DATE_PARTS], JSValue time) {
    double number = kn_number_value(ctx, time);
    if (!kn_is_finite(number))
        return false;
    split_time(parts, number);
    return true;
}

KN_NATIVE_MAGIC(js_date_get) {
    JSValue time = this_time(ctx, *this_val);
    int32_t parts[KN_DATE_PARTS];
    if (time == JS_EXCEPTION || magic == KN_DATE_TIME || !split_time_value(ctx, parts, time))
        return time;
    return kn_int(parts[magic]);
}

KN_NATIVE_MAGIC(js_date_set) {
    if (this_time(ctx, *this_val) == JS_EXCEPTION)
        return JS_EXCEPTION;
    int most = magic / KN_DATE_ARGUMENT;
    JSValue values = kn_new_array_from(ctx, argv, (uint32_t)(argc > most ? most : argc ? argc : 1));
    if (values == JS_EXCEPTION)
        return values;
    return kn_tail_call(ctx, KN_ROM(setDateParts), JS_UNDEFINED, 3, *this_val,
                        kn_int(magic % KN_DATE_ARGUMENT), values);
}

/* splitTime(time) gives the parts of a valid time value, as an array. */
KN_NATIVE(js_date_split) {
    int32_t parts[KN_DATE_PARTS];
    JSValue values[KN_DATE_WEEKDAY];
    split_time(parts, kn_number_value(ctx, argv[0]));
    for (int i = 0; i < KN_DATE_WEEKDAY; i++)
        values[i] = kn_int(parts[i]);
    return kn_new_array_from(ctx, values, KN_DATE_WEEKDAY);
}

/* daysToMonth(year, month) */
KN_NATIVE(js_date_days_to_month) {
    return kn_int(kn_days_to_month(kn_int_value(argv[0]), kn_int_value(argv[1])));
}

KN_NATIVE(js_date_now) {
    if (!ctx->hooks || !ctx->hooks->now)
        return JS_ThrowInternalError(ctx, "there is no clock: set JSHostHooks.now");
    double now = ctx->hooks->now(ctx->opaque);
    return kn_new_number(ctx, kn_float_sub(now, kn_remainder(now, 1)));
}

KN_NATIVE(js_date_parse) {
    if (kn_string_argument(ctx, argv))
        return JS_EXCEPTION;
    KnText text = kn_text(ctx, argv[0]);
    kn_charge(ctx, text.length / 2);
    return kn_new_number(ctx, kn_parse_date(&text));
}

/* Writes one field of a pattern. A digit is that part, with two digits or for milliseconds three.
 */
static char *write_date_field(char *out, char field, const int32_t parts[KN_DATE_PARTS]) {
    int32_t year = parts[KN_DATE_YEAR], value = year;
    uint32_t width = 1;
    switch (field) {
    case 'b':
    case 'w':
        value =
            field == 'b' ? parts[KN_DATE_MONTH] : KN_FIRST_WEEKDAY_NAME + parts[KN_DATE_WEEKDAY];
        memcpy(out, kn_date_names + value * 3, 3);
        return out + 3;
    case 'p':
        *out = parts[KN_DATE_HOUR] < 12 ? 'A' : 'P';
        return out + 1;
    case 'Y':
        width = year < 0 || year > 9999 ? 6 : 4;
        if (year > 9999)
            *out++ = '+';
        break;
    case 'y':
        width = 4;
        break;
    case 'n':
        break;
    case 'm':
        value = parts[KN_DATE_MONTH] + 1;
        break;
    case 'd':
        value = parts[KN_DATE_DAY];
        break;
    case 'h':
        value = (parts[KN_DATE_HOUR] + 11) % 12 + 1;
        break;
    default:
        value = parts[field - '0'] + (field - '0' == KN_DATE_MONTH);
        width = field - '0' == KN_DATE_MILLISECOND ? 3 : 2;
    }
    if (value < 0)
        *out++ = '-';
    return kn_write_unsigned(out, (uint32_t)(value < 0 ? -value : value), width);
}

#define DATE_PATTERN "%w %b %2 %y"
#define TIME_PATTERN "%3:%4:%5 GMT+0000 (Coordinated Universal Time)"
#define LOCALE_DATE_PATTERN "%m/%d/%n"
#define LOCALE_TIME_PATTERN "%h:%4:%5 %pM"

JSValue kn_format_date(JSContext *ctx, JSValue time, int form) {
    static const char *const patterns[] = {
        [KN_DATE_AS_ISO] = "%Y-%1-%2T%3:%4:%5.%6Z",
        [KN_DATE_AS_UTC] = "%w, %2 %b %y %3:%4:%5 GMT",
        [KN_DATE_AS_STRING] = DATE_PATTERN " " TIME_PATTERN,
        [KN_DATE_AS_DATE] = DATE_PATTERN,
        [KN_DATE_AS_TIME] = TIME_PATTERN,
        [KN_DATE_AS_LOCALE] = LOCALE_DATE_PATTERN ", " LOCALE_TIME_PATTERN,
        [KN_DATE_AS_LOCALE_DATE] = LOCALE_DATE_PATTERN,
        [KN_DATE_AS_LOCALE_TIME] = LOCALE_TIME_PATTERN,
    };
    int32_t parts[KN_DATE_PARTS];
    if (!split_time_value(ctx, parts, time))
        return form == KN_DATE_AS_ISO ? JS_ThrowRangeError(ctx, "Invalid time value")
                                      : JS_NewString(ctx, "Invalid Date");
    char buffer[sizeof "Sat Sep 13 -275760 " TIME_PATTERN], *out = buffer;
    for (const char *pattern = patterns[form]; *pattern; pattern++) {
        if (*pattern == '%')
            out = write_date_field(out, *++pattern, parts);
        else
            *out++ = *pattern;
    }
    return kn_new_latin1(ctx, buffer, (uint32_t)(out - buffer));
}

KN_NATIVE_MAGIC(js_date_format) {
    JSValue time = this_time(ctx, *this_val);
    return time == JS_EXCEPTION ? time : kn_format_date(ctx, time, magic);
}
