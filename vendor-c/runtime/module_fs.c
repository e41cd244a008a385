/* Hands kiln:fs's operations to the platform. library/fs.ts checks the paths and keeps the quota.
 */
#include "files.h"
#include "runtime.h"

#define FS_DEFAULT_QUOTA (256 * 1024)
#define FS_DEFAULT_READ_LIMIT (64 * 1024)

typedef struct {
    JSContext *ctx;
    JSValue *items;
} FileListing;

static JSValue file_size_value(KilnFileInfo info) {
    if (info.is_folder)
        return kn_int(KN_FILE_FOLDER);
    return kn_int(info.size < KN_FILE_FOLDER ? (int32_t)info.size : KN_FILE_FOLDER - 1);
}

static void collect_file(void *visit, const char *name, KilnFileInfo info) {
    FileListing *listing = visit;
    kn_charge(listing->ctx, 16);
    kn_collect_item(listing->ctx, listing->items, JS_NewString(listing->ctx, name));
    kn_collect_item(listing->ctx, listing->items, file_size_value(info));
}

/* (operation, path, bytes): a count, a KilnFileError, or for a list the names and sizes in turn. A
 * path is a Uint8Array that ends with a NUL. */
KN_NATIVE(js_file_operation) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    const KilnFileSystem *files = app->runtime->options.platform->files;
    void *host = app->runtime->options.host;
    const char *root = app->options.data_folder;
    if (!files || !root)
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "%s has no data folder", app->options.name);
    int operation = kn_int_value(argv[0]);
    if (operation == KN_FILE_QUOTA)
        return JS_NewUint32(ctx, app->options.quota ? app->options.quota : FS_DEFAULT_QUOTA);
    if (operation == KN_FILE_READ_LIMIT)
        return JS_NewUint32(ctx, app->options.read_limit ? app->options.read_limit
                                                         : FS_DEFAULT_READ_LIMIT);

    /* Listing allocates, which may move the path. */
    char path[KN_FILE_MAX_PATH + 1];
    size_t size;
    uint8_t *bytes = JS_GetArrayBuffer(ctx, &size, argv[1]);
    memcpy(path, bytes, size);
    if (argv[2] != JS_UNDEFINED && !(bytes = JS_GetArrayBuffer(ctx, &size, argv[2])))
        return JS_EXCEPTION;
    kn_charge(ctx, 100 + (uint32_t)size / 8);

    KilnFileInfo info;
    int32_t result;
    switch (operation) {
    case KN_FILE_STAT:
        result = files->stat(host, root, path, &info);
        return result < 0 ? kn_int(result) : file_size_value(info);
    case KN_FILE_READ:
        return kn_int(files->read(host, root, path, bytes, (uint32_t)size));
    case KN_FILE_LIST:
        *this_val = kn_new_array(ctx, 0);
        result = files->list(host, root, path, collect_file, &(FileListing){ctx, this_val});
        return result < 0 && *this_val != JS_EXCEPTION ? kn_int(result) : *this_val;
    case KN_FILE_MAKE_FOLDER:
        return kn_int(files->make_folder(host, root, path));
    case KN_FILE_REMOVE:
        return kn_int(files->remove(host, root, path));
    case KN_FILE_RENAME:
        return kn_int(files->rename(host, root, path, (const char *)bytes));
    default:
        return kn_int(
            files->write(host, root, path, bytes, (uint32_t)size, operation == KN_FILE_APPEND));
    }
}
