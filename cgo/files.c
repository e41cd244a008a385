/* The host's file system, whose work files.go does. */
#include "_cgo_export.h"

#define CONTEXT void *context __attribute__((unused))

static int32_t file_stat(CONTEXT, const char *root, const char *path, KilnFileInfo *info) {
    return kilnFileStat((char *)root, (char *)path, info);
}

static int32_t file_read(CONTEXT, const char *root, const char *path, uint32_t offset, void *bytes,
                         uint32_t size) {
    return kilnFileRead((char *)root, (char *)path, offset, bytes, size);
}

static int32_t file_write(CONTEXT, const char *root, const char *path, const void *bytes,
                          uint32_t size, bool append) {
    return kilnFileWrite((char *)root, (char *)path, (void *)bytes, size, append);
}

static int32_t file_list(CONTEXT, const char *root, const char *path, KilnFileVisitor *visitor,
                         void *visit) {
    return kilnFileList((char *)root, (char *)path, visitor, visit);
}

static int32_t file_make_folder(CONTEXT, const char *root, const char *path) {
    return kilnFileMakeFolder((char *)root, (char *)path);
}

static int32_t file_remove(CONTEXT, const char *root, const char *path) {
    return kilnFileRemove((char *)root, (char *)path);
}

static int32_t file_rename(CONTEXT, const char *root, const char *path, const char *new_path) {
    return kilnFileRename((char *)root, (char *)path, (char *)new_path);
}

void kiln_visit_file(KilnFileVisitor *visitor, void *visit, const char *name, KilnFileInfo info) {
    visitor(visit, name, info);
}

const KilnFileSystem kiln_host_files = {
    .stat = file_stat,
    .read = file_read,
    .write = file_write,
    .list = file_list,
    .make_folder = file_make_folder,
    .remove = file_remove,
    .rename = file_rename,
};
