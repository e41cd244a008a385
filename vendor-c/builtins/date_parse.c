/* Date.parse: the standard's ISO form, and otherwise a date, a time and a zone as people and other
 * programs write them: "Sat, 02 Jan 2027 10:00:00 GMT", "January 2, 2027 10:00 PM", "1/2/2027",
 * "2027-01-02 10:00:00+0100". */
#include "date.h"

/* Too large for any part, and small enough not to overflow. */
#define DATE_NUMBER_CLAMP 1000000

typedef struct {
    const KnText *text;
    uint32_t position;
    /* The month counts from 1 here. The zone is in minutes east of Greenwich. */
    int32_t parts[KN_DATE_PARTS];
} DateReader;

static uint32_t peek_date_unit(const DateReader *reader) {
    return kn_unit_or_zero(reader->text, reader->position);
}

static bool accept_date_unit(DateReader *reader, uint32_t unit) {
    bool found = peek_date_unit(reader) == unit;
    reader->position += found;
    return found;
}

/* Returns the number of digits. */
static uint32_t read_date_number(DateReader *reader, int32_t *value) {
    uint32_t start = reader->position, unit;
    for (*value = 0; kn_is_decimal_digit(unit = peek_date_unit(reader)); reader->position++) {
        *value = *value * 10 + (int32_t)(unit - '0');
        if (*value > DATE_NUMBER_CLAMP)
            *value = DATE_NUMBER_CLAMP;
    }
    return reader->position - start;
}

/* Reads :mm[:ss[.fraction]]. Minutes and seconds have from `least` to 2 digits. */
static bool read_rest_of_clock(DateReader *reader, uint32_t least) {
    for (int part = KN_DATE_MINUTE; part <= KN_DATE_SECOND; part++) {
        if (!accept_date_unit(reader, ':'))
            return part == KN_DATE_SECOND;
        uint32_t digits = read_date_number(reader, reader->parts + part);
        if (digits < least || digits > 2)
            return false;
    }
    if (!accept_date_unit(reader, '.'))
        return true;
    uint32_t start = reader->position, unit;
    for (int32_t weight = 100; kn_is_decimal_digit(unit = peek_date_unit(reader)); weight /= 10) {
        reader->parts[KN_DATE_MILLISECOND] += weight * (int32_t)(unit - '0');
        reader->position++;
    }
    return reader->position > start;
}

KN_INLINE bool is_sign_unit(uint32_t unit) {
    return unit == '+' || unit == '-';
}

/* Reads a sign, then hh:mm, hhmm or hh. */
static bool read_zone_offset(DateReader *reader) {
    bool negative = kn_scan_sign(reader->text, &reader->position);
    int32_t hours, minutes = 0;
    uint32_t digits = read_date_number(reader, &hours);
    if (digits > 2) {
        minutes = hours % 100;
        hours /= 100;
    } else if (accept_date_unit(reader, ':') && read_date_number(reader, &minutes) != 2) {
        return false;
    }
    reader->parts[KN_DATE_ZONE] = (hours * 60 + minutes) * (negative ? -1 : 1);
    return digits && digits <= 4 && hours < 24 && minutes < 60;
}

static bool read_iso_date(DateReader *reader) {
    int32_t *parts = reader->parts;
    bool negative = kn_scan_sign(reader->text, &reader->position);
    uint32_t year_digits = reader->position ? 6 : 4;
    if (read_date_number(reader, parts + KN_DATE_YEAR) != year_digits)
        return false;
    /* There is no year minus zero. */
    if (negative)
        parts[KN_DATE_YEAR] = parts[KN_DATE_YEAR] ? -parts[KN_DATE_YEAR] : DATE_NUMBER_CLAMP;
    for (int part = KN_DATE_MONTH; part <= KN_DATE_DAY && accept_date_unit(reader, '-'); part++)
        if (read_date_number(reader, parts + part) != 2)
            return false;
    if (accept_date_unit(reader, 'T') || accept_date_unit(reader, 't')) {
        if (read_date_number(reader, parts + KN_DATE_HOUR) != 2 || !read_rest_of_clock(reader, 2))
            return false;
        if (is_sign_unit(peek_date_unit(reader))) {
            if (!read_zone_offset(reader))
                return false;
        } else if (!accept_date_unit(reader, 'Z')) {
            accept_date_unit(reader, 'z');
        }
    }
    return reader->position == reader->text->length;
}

/* What an informal date has shown so far. */
typedef struct {
    /* Those that are no part of the time, in order. */
    int32_t numbers[3];
    uint32_t count;
    /* Which of them can only be the year, or 3. */
    uint32_t year_index;
    int32_t named_month;
    bool has_time, has_zone;
} DateClues;

/* The index of a word among names of three letters, padded with spaces, or -1. */
static int find_date_word(const char *names, const char word[3]) {
    for (int index = 0; *names; index++, names += 3)
        if ((names[0] | 0x20) == word[0] && names[1] == word[1] && names[2] == word[2])
            return index;
    return -1;
}

static bool read_date_word(DateReader *reader, DateClues *clues) {
    char word[3] = {' ', ' ', ' '};
    uint32_t length = 0, unit;
    for (; (unit = peek_date_unit(reader) | 0x20) - 'a' < 26; reader->position++, length++)
        if (length < 3)
            word[length] = (char)unit;

    int index = find_date_word(kn_date_names, word);
    if (index >= KN_FIRST_WEEKDAY_NAME)
        return true;
    if (index >= 0) {
        bool first = !clues->named_month;
        clues->named_month = index + 1;
        return first;
    }
    if ((index = find_date_word("am pm ", word)) >= 0) {
        int32_t *hour = reader->parts + KN_DATE_HOUR;
        bool valid = clues->has_time && *hour <= 12;
        *hour = *hour % 12 + index * 12;
        return valid;
    }
    /* After four names for UTC come North America's zones, with summer time first. */
    index = find_date_word("z  ut utcgmtedtestcdtcstmdtmstpdtpst", word);
    clues->has_zone = true;
    reader->parts[KN_DATE_ZONE] = index < 4 ? 0 : -60 * ((index + 5) / 2);
    return index >= 0 && length <= 3;
}

static bool read_informal_number(DateReader *reader, DateClues *clues) {
    bool negative = accept_date_unit(reader, '-');
    int32_t value;
    uint32_t digits = read_date_number(reader, &value);
    if (!negative && !clues->has_time && peek_date_unit(reader) == ':') {
        clues->has_time = true;
        reader->parts[KN_DATE_HOUR] = value;
        return read_rest_of_clock(reader, 1);
    }
    if (!digits || clues->count == 3)
        return false;
    if (digits > 2 || value > 31 || negative)
        clues->year_index = clues->count;
    if (digits <= 2 && value > 31)
        value += value < 50 ? 2000 : 1900;
    clues->numbers[clues->count++] = negative ? -value : value;
    return true;
}

/* The year is the last number unless another must be; the month comes before the day. */
static bool assign_date_numbers(int32_t parts[KN_DATE_PARTS], DateClues *clues) {
    if (clues->named_month ? clues->count < 1 || clues->count > 2 : clues->count < 2)
        return false;
    if (clues->year_index == 3) {
        if (clues->count != (clues->named_month ? 2 : 3))
            return false;
        clues->year_index = clues->count - 1;
        clues->numbers[clues->year_index] += 2000;
    }
    int part = KN_DATE_MONTH;
    if (clues->named_month)
        parts[part++] = clues->named_month;
    for (uint32_t i = 0; i < clues->count; i++)
        parts[i == clues->year_index ? KN_DATE_YEAR : part++] = clues->numbers[i];
    return true;
}

static bool read_informal_date(DateReader *reader) {
    DateClues clues = {.year_index = 3};
    bool valid = true, after_space = false;
    for (uint32_t comments = 0; valid && reader->position < reader->text->length;) {
        uint32_t unit = peek_date_unit(reader);
        if (comments || unit == '(') {
            comments += (uint32_t)((unit == '(') - (unit == ')'));
            reader->position++;
        } else if (is_sign_unit(unit) && (clues.has_time || clues.has_zone)) {
            valid = read_zone_offset(reader);
        } else if (kn_is_decimal_digit(unit) ||
                   (unit == '-' && after_space &&
                    kn_is_decimal_digit(kn_unit_or_zero(reader->text, reader->position + 1)))) {
            valid = read_informal_number(reader, &clues);
        } else if ((unit | 0x20) - 'a' < 26) {
            valid = read_date_word(reader, &clues);
        } else {
            valid = kn_is_space(unit) || unit == ',' || unit == '/' || unit == '-' || unit == '.';
            reader->position++;
        }
        after_space = unit == ' ';
    }
    return valid && assign_date_numbers(reader->parts, &clues);
}

double kn_parse_date(const KnText *text) {
    const DateReader start = {.text = text, .parts = {[KN_DATE_MONTH] = 1, [KN_DATE_DAY] = 1}};
    DateReader reader = start;
    if (!read_iso_date(&reader)) {
        reader = start;
        if (!read_informal_date(&reader))
            return __builtin_nan("");
    }
    const int32_t *parts = reader.parts;
    int32_t month = parts[KN_DATE_MONTH], day = parts[KN_DATE_DAY];
    if (month < 1 || month > 12 || day < 1 || day > 31 || parts[KN_DATE_HOUR] > 24 ||
        parts[KN_DATE_MINUTE] > 59 || parts[KN_DATE_SECOND] > 59)
        return __builtin_nan("");
    int32_t clock =
        ((parts[KN_DATE_HOUR] * 60 + parts[KN_DATE_MINUTE]) * 60 + parts[KN_DATE_SECOND]) * 1000 +
        parts[KN_DATE_MILLISECOND];
    int64_t days = kn_days_to_month(parts[KN_DATE_YEAR], month - 1) + day - 1;
    int64_t time = days * KN_DAY_MILLISECONDS + clock - parts[KN_DATE_ZONE] * 60000;
    uint64_t size = (uint64_t)(time < 0 ? -time : time);
    if (clock > KN_DAY_MILLISECONDS || size > (uint64_t)100000000 * KN_DAY_MILLISECONDS)
        return __builtin_nan("");
    double magnitude = kn_join_double(size, 0, false);
    return time < 0 ? -magnitude : magnitude;
}
