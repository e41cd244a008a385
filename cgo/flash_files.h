/* Apps' files, as Go reaches them. */
#ifndef KILN_HOST_FLASH_FILES_H
#define KILN_HOST_FLASH_FILES_H

#include "../vendor-c/runtime/files.h"
#include "kiln_flash_files.h"

extern const KilnFileSystem kiln_host_files;

/* `argument` is a read's offset, or the handle of a list's visitor. Removing the empty path erases
 * the root. */
int32_t kiln_host_file_call(const KilnFileSystem *files, int operation, const char *root,
                            const char *path, void *bytes, uint32_t size, uintptr_t argument);

#endif
