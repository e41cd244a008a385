/* Go cannot call through a table of functions. */
#include "flash_files.h"

#include "_cgo_export.h"

static void visit_in_go(void *visit, const char *name, KilnFileInfo info) {
    kilnFileVisited((uintptr_t)visit, (char *)name, info);
}

int32_t kiln_host_file_call(const KilnFileSystem *files, int operation, const char *root,
                            const char *path, void *bytes, uint32_t size, uintptr_t argument) {
    void *context = files->context;
    switch (operation) {
    case KN_FILE_READ:
        return files->read(context, root, path, (uint32_t)argument, bytes, size);
    case KN_FILE_LIST:
        return files->list(context, root, path, visit_in_go, (void *)argument);
    case KN_FILE_MAKE_FOLDER:
        return files->make_folder(context, root, path);
    case KN_FILE_REMOVE:
        return path[0] ? files->remove(context, root, path) : files->erase(context, root);
    case KN_FILE_RENAME:
        return files->rename(context, root, path, bytes);
    default:
        return files->write(context, root, path, bytes, size, operation == KN_FILE_APPEND);
    }
}
