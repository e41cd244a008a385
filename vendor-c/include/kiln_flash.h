/* A region of NOR flash, such as a partition. docs/flash.md says what Kiln keeps in each.
 *
 * Kiln writes whole units, each at most once between erases, and never takes what it reads for a
 * sign of erased flash. So a region may be encrypted. */
#ifndef KILN_FLASH_H
#define KILN_FLASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_FLASH_SECTOR 4096u
#define KILN_FLASH_UNIT 16u

/* Offsets count from the region's start. A function gives false, or NULL, if it failed. A power cut
 * may leave anything in the range that was being written or erased, but must spare the rest. */
typedef struct {
    void *context;
    /* A multiple of the sector. */
    uint32_t size;
    /* Any offset and size. */
    bool (*read)(void *context, uint32_t offset, void *bytes, uint32_t size);
    /* The offset and size are multiples of the unit. The bytes are in RAM, with any alignment. */
    bool (*write)(void *context, uint32_t offset, const void *bytes, uint32_t size);
    /* The offset and size are multiples of the sector. */
    bool (*erase)(void *context, uint32_t offset, uint32_t size);
    /* Whether these units hold only ones, before any decryption. */
    bool (*is_erased)(void *context, uint32_t offset, uint32_t size);
    /* Maps the first `size` bytes, read-only and aligned to a sector, until the next boot. Later
     * writes show through. It is called once for a region. */
    const uint8_t *(*map)(void *context, uint32_t size);
} KilnFlash;

/* An ordered map in flash, on which the store and the file system are built. It is private. */
typedef struct {
    const KilnFlash *flash;
    const uint8_t *mapped;
    /* Where each live record lies, in units, in the order of their keys. */
    uint16_t *index;
    uint32_t count, capacity, sectors;
    /* The newest sector's number, and the bytes of it that are taken. */
    uint32_t sequence, taken;
    uint32_t live_bytes;
    /* Another version of Kiln wrote it, so it is left alone. */
    bool foreign;
} KilnJournal;

#ifdef __cplusplus
}
#endif

#endif
