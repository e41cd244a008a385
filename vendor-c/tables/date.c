/* Date. */
#include "../builtins/date.h"
#include "../include/kiln_tables.h"

#define DATE_SETTER(name, first, count)                                                            \
    JS_CFUNC_MAGIC_DEF(name, count, js_date_set, first + count * KN_DATE_ARGUMENT)

static const JSPropDef js_date_statics[] = {
    JS_CFUNC_DEF("now", 0, js_date_now),
    JS_CFUNC_DEF("parse", 1, js_date_parse),
    JS_LIBRARY_DEF("UTC", 7, dateUTC),
    JS_PROP_END,
};

static const JSPropDef js_date_prototype[] = {
    JS_CFUNC_MAGIC_DEF("getTime", 0, js_date_get, KN_DATE_TIME),
    JS_CFUNC_MAGIC_DEF("valueOf", 0, js_date_get, KN_DATE_TIME),
    JS_LIBRARY_DEF("setTime", 1, dateSetTime),
    JS_CFUNC_MAGIC_DEF("getTimezoneOffset", 0, js_date_get, KN_DATE_ZONE),
    JS_CFUNC_MAGIC_DEF("getFullYear", 0, js_date_get, KN_DATE_YEAR),
    DATE_SETTER("setFullYear", KN_DATE_YEAR, 3),
    JS_CFUNC_MAGIC_DEF("getUTCFullYear", 0, js_date_get, KN_DATE_YEAR),
    DATE_SETTER("setUTCFullYear", KN_DATE_YEAR, 3),
    JS_CFUNC_MAGIC_DEF("getMonth", 0, js_date_get, KN_DATE_MONTH),
    DATE_SETTER("setMonth", KN_DATE_MONTH, 2),
    JS_CFUNC_MAGIC_DEF("getUTCMonth", 0, js_date_get, KN_DATE_MONTH),
    DATE_SETTER("setUTCMonth", KN_DATE_MONTH, 2),
    JS_CFUNC_MAGIC_DEF("getDate", 0, js_date_get, KN_DATE_DAY),
    DATE_SETTER("setDate", KN_DATE_DAY, 1),
    JS_CFUNC_MAGIC_DEF("getUTCDate", 0, js_date_get, KN_DATE_DAY),
    DATE_SETTER("setUTCDate", KN_DATE_DAY, 1),
    JS_CFUNC_MAGIC_DEF("getHours", 0, js_date_get, KN_DATE_HOUR),
    DATE_SETTER("setHours", KN_DATE_HOUR, 4),
    JS_CFUNC_MAGIC_DEF("getUTCHours", 0, js_date_get, KN_DATE_HOUR),
    DATE_SETTER("setUTCHours", KN_DATE_HOUR, 4),
    JS_CFUNC_MAGIC_DEF("getMinutes", 0, js_date_get, KN_DATE_MINUTE),
    DATE_SETTER("setMinutes", KN_DATE_MINUTE, 3),
    JS_CFUNC_MAGIC_DEF("getUTCMinutes", 0, js_date_get, KN_DATE_MINUTE),
    DATE_SETTER("setUTCMinutes", KN_DATE_MINUTE, 3),
    JS_CFUNC_MAGIC_DEF("getSeconds", 0, js_date_get, KN_DATE_SECOND),
    DATE_SETTER("setSeconds", KN_DATE_SECOND, 2),
    JS_CFUNC_MAGIC_DEF("getUTCSeconds", 0, js_date_get, KN_DATE_SECOND),
    DATE_SETTER("setUTCSeconds", KN_DATE_SECOND, 2),
    JS_CFUNC_MAGIC_DEF("getMilliseconds", 0, js_date_get, KN_DATE_MILLISECOND),
    DATE_SETTER("setMilliseconds", KN_DATE_MILLISECOND, 1),
    JS_CFUNC_MAGIC_DEF("getUTCMilliseconds", 0, js_date_get, KN_DATE_MILLISECOND),
    DATE_SETTER("setUTCMilliseconds", KN_DATE_MILLISECOND, 1),
    JS_CFUNC_MAGIC_DEF("getDay", 0, js_date_get, KN_DATE_WEEKDAY),
    JS_CFUNC_MAGIC_DEF("getUTCDay", 0, js_date_get, KN_DATE_WEEKDAY),
    JS_CFUNC_MAGIC_DEF("toISOString", 0, js_date_format, KN_DATE_AS_ISO),
    JS_CFUNC_MAGIC_DEF("toUTCString", 0, js_date_format, KN_DATE_AS_UTC),
    JS_CFUNC_MAGIC_DEF("toString", 0, js_date_format, KN_DATE_AS_STRING),
    JS_CFUNC_MAGIC_DEF("toDateString", 0, js_date_format, KN_DATE_AS_DATE),
    JS_CFUNC_MAGIC_DEF("toTimeString", 0, js_date_format, KN_DATE_AS_TIME),
    JS_CFUNC_MAGIC_DEF("toLocaleString", 0, js_date_format, KN_DATE_AS_LOCALE),
    JS_CFUNC_MAGIC_DEF("toLocaleDateString", 0, js_date_format, KN_DATE_AS_LOCALE_DATE),
    JS_CFUNC_MAGIC_DEF("toLocaleTimeString", 0, js_date_format, KN_DATE_AS_LOCALE_TIME),
    JS_PROP_ALIAS_DEF("toGMTString", "DatePrototype.toUTCString",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    JS_LIBRARY_DEF("toJSON", 1, dateToJSON),
    JS_PROP_ALIAS_DEF("[Symbol.toPrimitive]", "primitiveOfDate", JS_PROP_CONFIGURABLE),
    JS_PROP_END,
};

static const JSClassDef js_date_class = JS_LIBRARY_CLASS_DEF(
    "Date", 7, dateConstructor, JS_CLASS_DATE, js_date_statics, js_date_prototype, NULL);

static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("Date", &js_date_class),
    JS_PROP_END,
};

static const JSPropDef js_library_private[] = {
    JS_PROP_ALIAS_DEF("currentTime", "Date.now", 0),
    JS_PROP_ALIAS_DEF("parseDate", "Date.parse", 0),
    JS_PROP_ALIAS_DEF("dateToString", "DatePrototype.toString", 0),
    JS_PROP_ALIAS_DEF("dropFraction", "Math.trunc", 0),
    JS_LIBRARY_DEF("primitiveOfDate", 1, dateToPrimitive),
    JS_CFUNC_DEF("splitTime", 1, js_date_split),
    JS_CFUNC_DEF("daysToMonth", 2, js_date_days_to_month),
    JS_PROP_END,
};
