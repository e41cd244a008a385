/* A file system on flash that is safe under a power cut. docs/flash.md explains it. */
#ifndef KILN_FLASH_FILES_H
#define KILN_FLASH_FILES_H

#include "kiln_flash.h"
#include "kiln_platform.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Files and folders of all apps together. One app may have half of them. */
#define KILN_FLASH_MAX_FILES 512
#define KILN_FLASH_FILES_MIN_SECTORS 16
/* Any more of a region is left unused. */
#define KILN_FLASH_FILES_MAX_SECTORS 4096

/* It must not move once it is open. */
typedef struct {
    /* For KilnPlatform. An app's data_folder is its name, of at most 31 bytes. */
    KilnFileSystem system;

    /* Private. */
    const KilnFlash *flash;
    bool mounted, surveyed;
    uint32_t sectors, cursor, free_blocks;
    KilnJournal journal;
    uint16_t index[KILN_FLASH_MAX_FILES];
    uint8_t taken[KILN_FLASH_FILES_MAX_SECTORS / 8];
} KilnFlashFiles;

/* Touches no flash until a file is used. Erased or garbled flash is an empty file system. At most
 * 128 KiB of the region is mapped. */
void kiln_flash_files_open(KilnFlashFiles *files, const KilnFlash *flash);
/* Sets total_storage and used_storage. */
void kiln_flash_files_figures(KilnFlashFiles *files, KilnFigures *figures);

#ifdef __cplusplus
}
#endif

#endif
