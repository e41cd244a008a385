/* The calendar. Local time is UTC. A Date's one field is its time value, a number. */
#ifndef KN_DATE_H
#define KN_DATE_H

#include "number.h"

/* The parts of a time, in the order that Date's constructor takes them; then what else a getter
 * can ask for. library/date.ts uses the same numbers. */
enum {
    KN_DATE_YEAR,
    KN_DATE_MONTH,
    KN_DATE_DAY,
    KN_DATE_HOUR,
    KN_DATE_MINUTE,
    KN_DATE_SECOND,
    KN_DATE_MILLISECOND,
    KN_DATE_WEEKDAY,
    KN_DATE_ZONE,
    KN_DATE_PARTS,
    KN_DATE_TIME = KN_DATE_PARTS,
};

/* A setter's magic is its first part, plus this for each argument that it takes. */
enum {
    KN_DATE_ARGUMENT = 8
};

enum {
    KN_DATE_AS_ISO,
    KN_DATE_AS_UTC,
    KN_DATE_AS_STRING,
    KN_DATE_AS_DATE,
    KN_DATE_AS_TIME,
    KN_DATE_AS_LOCALE,
    KN_DATE_AS_LOCALE_DATE,
    KN_DATE_AS_LOCALE_TIME,
};

#define KN_DAY_MILLISECONDS 86400000

/* Three letters for each month, then for each day of the week. */
extern const char kn_date_names[];
#define KN_FIRST_WEEKDAY_NAME 12

/* Days from 1970 to the first of a month from 0 to 11, in a year within a million of zero. */
int32_t kn_days_to_month(int32_t year, int32_t month);
/* A time value in one of the KN_DATE_AS forms. */
JSValue kn_format_date(JSContext *ctx, JSValue time, int form);
/* Date.parse. */
double kn_parse_date(const KnText *text);

#endif
