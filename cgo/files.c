/* The host's file system, whose work files.go does. */
#include "_cgo_export.h"

#define HOST void *host __attribute__((unused))

static int32_t file_stat(HOST, const char *root, const char *path, KilnFileInfo *info) {
    return kilnFileStat((char *)root, (char *)path, info);
}

static int32_t file_read(HOST, const char *root, const char *path, void *bytes, uint32_t size) {
    return kilnFileRead((char *)root, (char *)path, bytes, size);
}

static int32_t file_write(HOST, const char *root, const char *path, const void *bytes,
                          uint32_t size, bool append) {
    return kilnFileWrite((char *)root, (char *)path, (void *)bytes, size, append);
}

static int32_t file_list(HOST, const char *root, const char *path, KilnFileVisitor *visitor,
                         void *visit) {
    return kilnFileList((char *)root, (char *)path, visitor, visit);
}

static int32_t file_make_folder(HOST, const char *root, const char *path) {
    return kilnFileMakeFolder((char *)root, (char *)path);
}

static int32_t file_remove(HOST, const char *root, const char *path) {
    return kilnFileRemove((char *)root, (char *)path);
}

static int32_t file_rename(HOST, const char *root, const char *path, const char *new_path) {
    return kilnFileRename((char *)root, (char *)path, (char *)new_path);
}

void kiln_visit_file(KilnFileVisitor *visitor, void *visit, const char *name, KilnFileInfo info) {
    visitor(visit, name, info);
}

const KilnFileSystem kiln_host_files = {
    file_stat, file_read, file_write, file_list, file_make_folder, file_remove, file_rename,
};
