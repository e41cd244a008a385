#include "kiln_tables.h"

/* What the prelude can name. */
static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("checksumStep", 2, checksum_step),
    JS_PROP_END,
};

static const JSPropDef checksum_exports[] = {
    JS_CFUNC_DEF("step", 2, checksum_step),
    JS_LIBRARY_DEF("crc8", 1, checksumOf),
    JS_PROP_END,
};
static const JSClassDef checksum = JS_OBJECT_DEF("checksum", checksum_exports);

static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("native:checksum", &checksum),
    JS_PROP_END,
};
