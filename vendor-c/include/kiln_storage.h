/* What a platform gives apps to keep things in: files, values and retained memory. docs/storage.md
 * explains them. */
#ifndef KILN_STORAGE_H
#define KILN_STORAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A file operation gives a count, or one of these. */
typedef enum {
    KILN_FILE_NOT_FOUND = -1,
    KILN_FILE_EXISTS = -2,
    KILN_FILE_WRONG_KIND = -3,
    KILN_FILE_NOT_EMPTY = -4,
    KILN_FILE_NO_SPACE = -5,
    KILN_FILE_DENIED = -6,
    KILN_FILE_FAILED = -7,
} KilnFileError;

typedef struct {
    uint32_t size;
    bool is_folder;
} KilnFileInfo;

typedef void KilnFileVisitor(void *visit, const char *name, KilnFileInfo info);

/* `root` is an app's data folder, and `path` is relative to it, with no "." or ".." in it. A root
 * that was never written is an empty folder. No link may be followed out of it. */
typedef struct {
    void *context;
    int32_t (*stat)(void *context, const char *root, const char *path, KilnFileInfo *info);
    int32_t (*read)(void *context, const char *root, const char *path, uint32_t offset, void *bytes,
                    uint32_t size);
    /* If it is cut short, the file must stay as it was. */
    int32_t (*write)(void *context, const char *root, const char *path, const void *bytes,
                     uint32_t size, bool append);
    int32_t (*list)(void *context, const char *root, const char *path, KilnFileVisitor *visitor,
                    void *visit);
    int32_t (*make_folder)(void *context, const char *root, const char *path);
    int32_t (*remove)(void *context, const char *root, const char *path);
    int32_t (*rename)(void *context, const char *root, const char *path, const char *new_path);
    /* Empties a root, when its app is removed. Only a device needs it. */
    int32_t (*erase)(void *context, const char *root);
} KilnFileSystem;

#define KILN_RETAINED_BYTES 256

/* One app's part of a memory that survives deep sleep. It is private, and may start as anything: a
 * checksum tells. */
typedef struct {
    uint32_t checksum, size;
    char app[32];
    uint8_t bytes[KILN_RETAINED_BYTES];
} KilnRetained;

/* Finds the app's part of a pool, or takes a free one. Gives NULL if there is none. */
KilnRetained *kiln_claim_retained(KilnRetained *pool, size_t count, const char *app);
/* Clears and frees the app's part, if it has one. */
void kiln_forget_retained(KilnRetained *pool, size_t count, const char *app);

#ifdef __cplusplus
}
#endif

#endif
