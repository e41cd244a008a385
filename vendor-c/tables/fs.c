/* kiln:fs. */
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

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("kiln:fs", &js_fs_module),
    JS_PROP_END,
};
#endif

/* It takes no RAM until it is written. */
static const JSPropDef js_fs_state_fields[] = {
    JS_PROP_UNDEFINED_DEF("used", JS_PROP_WRITABLE),
    JS_PROP_END,
};
static const JSClassDef js_fs_state = JS_OBJECT_DEF("state", js_fs_state_fields);

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("fileState", &js_fs_state),
    JS_CFUNC_DEF("fileOperation", 3, js_file_operation),
    JS_PROP_END,
};
