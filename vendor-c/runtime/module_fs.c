/* Hands the operations of kiln:fs and kiln:kv to the platform. The library checks the paths and
 * keeps the quotas. */
#include "files.h"
#include "runtime.h"

#define FS_DEFAULT_QUOTA (256 * 1024)
#define FS_DEFAULT_READ_LIMIT (64 * 1024)
#define FS_VALUE_PREFIX KN_FILE_RESERVED "-"
#define FS_STARTS_WITH(text, literal) (strncmp(text, literal, sizeof literal - 1) == 0)

typedef struct {
    JSContext *ctx;
    JSValue *items;
    bool of_values, of_root;
} FileListing;

static JSValue file_size_value(KilnFileInfo info) {
    if (info.is_folder)
        return kn_int(KN_FILE_FOLDER);
    return kn_int(info.size < KN_FILE_FOLDER ? (int32_t)info.size : KN_FILE_FOLDER - 1);
}

static void collect_file(void *visit, const char *name, KilnFileInfo info) {
    FileListing *listing = visit;
    kn_charge(listing->ctx, 16);
    if (listing->of_values ? !FS_STARTS_WITH(name, FS_VALUE_PREFIX)
                           : listing->of_root && FS_STARTS_WITH(name, KN_FILE_RESERVED))
        return;
    name += listing->of_values ? sizeof FS_VALUE_PREFIX - 1 : 0;
    kn_collect_item(listing->ctx, listing->items, JS_NewString(listing->ctx, name));
    kn_collect_item(listing->ctx, listing->items, file_size_value(info));
}

/* (operation, path, bytes, offset): a count, a KilnFileError, or for a list the names and sizes in
 * turn. A path is a Uint8Array that ends with a NUL. */
KN_NATIVE(js_file_operation) {
    const KilnApp *app = kn_need_app(ctx);
    if (!app)
        return JS_EXCEPTION;
    const KilnPlatform *platform = app->runtime->options.platform;
    bool of_values = kn_int_value(argv[0]) & KN_FILE_VALUES;
    const KilnFileSystem *files =
        of_values && platform->values ? platform->values : platform->files;
    const char *root = app->options.data_folder;
    if (!files || !root)
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "%s has no data folder", app->options.name);
    int operation = kn_int_value(argv[0]) & ~KN_FILE_VALUES;
    if (operation == KN_FILE_QUOTA)
        return JS_NewUint32(ctx, app->options.quota ? app->options.quota : FS_DEFAULT_QUOTA);
    if (operation == KN_FILE_READ_LIMIT)
        return JS_NewUint32(ctx, app->options.read_limit ? app->options.read_limit
                                                         : FS_DEFAULT_READ_LIMIT);

    /* Listing allocates, which may move the path. */
    char path[sizeof FS_VALUE_PREFIX + KN_FILE_MAX_PATH] = FS_VALUE_PREFIX;
    size_t size;
    const uint8_t *bytes = JS_ReadArrayBuffer(ctx, &size, argv[1]);
    memcpy(path + (of_values && size > 1 ? sizeof FS_VALUE_PREFIX - 1 : 0), bytes, size);
    if (argv[2] != JS_UNDEFINED && !(bytes = JS_ReadArrayBuffer(ctx, &size, argv[2])))
        return JS_EXCEPTION;
    kn_charge(ctx, 100 + (uint32_t)size / 8);

    if (!of_values &&
        (FS_STARTS_WITH(path, KN_FILE_RESERVED) ||
         (operation == KN_FILE_RENAME && FS_STARTS_WITH((char *)bytes, KN_FILE_RESERVED))))
        return kn_int(KILN_FILE_DENIED);

    void *context = files->context;
    KilnFileInfo info;
    int32_t result;
    switch (operation) {
    case KN_FILE_STAT:
        result = files->stat(context, root, path, &info);
        return result < 0 ? kn_int(result) : file_size_value(info);
    case KN_FILE_READ:
        /* The library has just made the buffer, so it is not in flash. */
        return kn_int(files->read(context, root, path, (uint32_t)kn_int_value(argv[3]),
                                  (void *)bytes, (uint32_t)size));
    case KN_FILE_LIST:
        *this_val = kn_new_array(ctx, 0);
        result = files->list(context, root, path, collect_file,
                             &(FileListing){ctx, this_val, of_values, !path[0]});
        return result < 0 && *this_val != JS_EXCEPTION ? kn_int(result) : *this_val;
    case KN_FILE_MAKE_FOLDER:
        return kn_int(files->make_folder(context, root, path));
    case KN_FILE_REMOVE:
        return kn_int(files->remove(context, root, path));
    case KN_FILE_RENAME:
        return kn_int(files->rename(context, root, path, (const char *)bytes));
    default:
        return kn_int(
            files->write(context, root, path, bytes, (uint32_t)size, operation == KN_FILE_APPEND));
    }
}
