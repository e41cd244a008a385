/* What the two halves of the file system share. */
#ifndef KN_FLASH_FILES_H
#define KN_FLASH_FILES_H

#include "../include/kiln_flash_files.h"
#include "journal.h"

#define KN_FILE_MAX_TAIL 256

/* A file's first bytes lie in blocks, which are sectors after the journal, and the rest in its
 * record. A small file has no blocks, and another has less than a unit of tail. */
typedef struct {
    /* A multiple of the unit. */
    uint32_t block_bytes;
    uint16_t last_block;
    /* What the keys of a folder's entries hold; 0 for a file. */
    uint16_t folder;
    uint8_t tail[KN_FILE_MAX_TAIL];
    /* The record ends before this. */
    uint32_t tail_size;
} KnFile;

/* ---- flash_blocks.c ---- */

/* False if the record cannot be a file's or a folder's. */
bool kn_decode_file(const KilnFlashFiles *files, KnSpan record, KnFile *file);
/* The range must lie within the file. */
bool kn_read_file(const KilnFlashFiles *files, const KnFile *file, uint32_t offset, uint8_t *bytes,
                  uint32_t size);
/* Writes only to flash that no record names, and changes `file` for the caller to commit. Gives 0
 * or a KilnFileError. */
int32_t kn_extend_file(KilnFlashFiles *files, KnFile *file, const uint8_t *bytes, uint32_t size);
uint32_t kn_free_blocks(KilnFlashFiles *files);

#endif
