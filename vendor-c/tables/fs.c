/* kiln:fs, kiln:kv and kiln:retained. */
#include "../include/kiln_storage.h"
#include "../include/kiln_tables.h"
#include "../runtime/files.h"

static const JSPropDef js_fs_exports[] = {
    JS_LIBRARY_DEF("readFile", 1, fsReadFile),
    JS_LIBRARY_DEF("readText", 1, fsReadText),
    JS_LIBRARY_DEF("writeFile", 2, fsWriteFile),
    JS_LIBRARY_DEF("appendFile", 2, fsAppendFile),
    JS_LIBRARY_DEF("makeFolder", 1, fsMakeFolder),
    JS_LIBRARY_DEF("remove", 1, fsRemove),
    JS_LIBRARY_DEF("rename", 2, fsRename),
    JS_LIBRARY_DEF("exists", 1, fsExists),
    JS_LIBRARY_DEF("stat", 1, fsStat),
    JS_LIBRARY_DEF("list", 0, fsList),
    JS_LIBRARY_DEF("usage", 0, fsUsage),
    JS_PROP_END,
};
static const JSClassDef js_fs_module = JS_OBJECT_DEF("fs", js_fs_exports);

static const JSPropDef js_kv_exports[] = {
    JS_LIBRARY_DEF("get", 1, kvGet),     JS_LIBRARY_DEF("set", 2, kvSet),
    JS_LIBRARY_DEF("has", 1, kvHas),     JS_LIBRARY_DEF("remove", 1, kvRemove),
    JS_LIBRARY_DEF("keys", 0, kvKeys),   JS_LIBRARY_DEF("clear", 0, kvClear),
    JS_LIBRARY_DEF("usage", 0, kvUsage), JS_PROP_END,
};
static const JSClassDef js_kv_module = JS_OBJECT_DEF("kv", js_kv_exports);

static const JSPropDef js_retained_exports[] = {
    JS_LIBRARY_DEF("get", 0, retainedGet),
    JS_LIBRARY_DEF("set", 1, retainedSet),
    JS_PROP_END,
};
static const JSClassDef js_retained_module = JS_OBJECT_DEF("retained", js_retained_exports);

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("kiln:fs", &js_fs_module),
    JS_PROP_CLASS_DEF("kiln:kv", &js_kv_module),
    JS_PROP_CLASS_DEF("kiln:retained", &js_retained_module),
    JS_PROP_END,
};
#endif

/* It takes no RAM until it is written. */
static const JSPropDef js_fs_state_fields[] = {
    JS_PROP_UNDEFINED_DEF("used", JS_PROP_WRITABLE),
    JS_PROP_UNDEFINED_DEF("usedByValues", JS_PROP_WRITABLE),
    JS_PROP_END,
};
static const JSClassDef js_fs_state = JS_OBJECT_DEF("state", js_fs_state_fields);

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("fileState", &js_fs_state),
    JS_CFUNC_DEF("fileOperation", 4, js_file_operation),
    JS_CFUNC_DEF("retainedBytes", 1, js_retained_bytes),
    JS_PROP_ALIAS_DEF("escapeValueKey", "encodeURIComponent", 0),
    JS_PROP_ALIAS_DEF("unescapeValueKey", "decodeURIComponent", 0),
    JS_PROP_ALIAS_DEF("sortValueKeys", "ArrayPrototype.sort", 0),
    JS_PROP_END,
};
