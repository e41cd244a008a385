/* The contents of files. A block starts with links to earlier blocks of its file, so that appending
 * rewrites nothing and a record names only the last. Link k of block number n leads to number n - 1
 * rounded down to a multiple of 4 to the power of k, so a seek takes logarithmic time. */
#include <string.h>

#include "flash_files.h"

#define BLOCK_LINKS 8
#define BLOCK_PAYLOAD (KILN_FLASH_SECTOR - KILN_FLASH_UNIT)

typedef struct {
    uint16_t links[BLOCK_LINKS];
} BlockHeader;

/* A block's number in its file, and its sector. */
typedef struct {
    uint32_t number, sector;
} BlockPlace;

static uint32_t block_count(uint32_t bytes) {
    return (bytes + BLOCK_PAYLOAD - 1) / BLOCK_PAYLOAD;
}

static BlockPlace block_last(const KnFile *file) {
    return (BlockPlace){block_count(file->block_bytes) - 1, file->last_block};
}

static bool block_exists(const KilnFlashFiles *files, uint32_t sector) {
    return sector >= files->journal.sectors && sector < files->sectors;
}

static bool block_read_header(const KilnFlashFiles *files, uint32_t sector, BlockHeader *header) {
    return files->flash->read(files->flash->context, sector * KILN_FLASH_SECTOR, header,
                              sizeof *header);
}

static uint32_t block_link_target(uint32_t number, uint32_t link) {
    return (number - 1) >> 2 * link << 2 * link;
}

/* Moves back to a block. Gives 0, or a KilnFileError: NOT_FOUND if a link is damaged. */
static int32_t block_seek(const KilnFlashFiles *files, BlockPlace *place, uint32_t number) {
    while (place->number > number) {
        BlockHeader header;
        if (!block_read_header(files, place->sector, &header))
            return KILN_FILE_FAILED;
        uint32_t link = BLOCK_LINKS - 1;
        while (block_link_target(place->number, link) < number)
            link--;
        *place = (BlockPlace){block_link_target(place->number, link), header.links[link]};
        if (!block_exists(files, place->sector))
            return KILN_FILE_NOT_FOUND;
    }
    return 0;
}

bool kn_decode_file(const KilnFlashFiles *files, KnSpan record, KnFile *file) {
    if (record.size < offsetof(KnFile, tail) || record.size > offsetof(KnFile, tail_size))
        return false;
    memcpy(file, record.bytes, record.size);
    file->tail_size = record.size - (uint32_t)offsetof(KnFile, tail);
    return file->block_bytes == 0 ||
           (file->block_bytes % KILN_FLASH_UNIT == 0 && block_exists(files, file->last_block) &&
            file->block_bytes <= files->sectors * BLOCK_PAYLOAD);
}

bool kn_read_file(const KilnFlashFiles *files, const KnFile *file, uint32_t offset, uint8_t *bytes,
                  uint32_t size) {
    BlockPlace place = block_last(file);
    for (uint32_t end = offset + size, start; end > offset; end = start) {
        bool in_tail = end > file->block_bytes;
        uint32_t number = (end - 1) / BLOCK_PAYLOAD;
        uint32_t base = in_tail ? file->block_bytes : number * BLOCK_PAYLOAD;
        start = base > offset ? base : offset;
        if (in_tail)
            memcpy(bytes + (start - offset), file->tail + (start - base), end - start);
        else if (block_seek(files, &place, number) < 0 ||
                 !files->flash->read(files->flash->context,
                                     place.sector * KILN_FLASH_SECTOR + KILN_FLASH_UNIT + start -
                                         base,
                                     bytes + (start - offset), end - start))
            return false;
    }
    return true;
}

/* ---- Free blocks ---- */

static bool block_is_taken(const KilnFlashFiles *files, uint32_t sector) {
    return files->taken[sector / 8] >> sector % 8 & 1;
}

static void block_mark(KilnFlashFiles *files, uint32_t sector) {
    files->free_blocks -= !block_is_taken(files, sector);
    files->taken[sector / 8] |= (uint8_t)(1 << sector % 8);
}

/* Flash has no list of free blocks: they are those that no file reaches. */
static bool block_survey(KilnFlashFiles *files) {
    if (files->surveyed)
        return true;
    memset(files->taken, 0, sizeof files->taken);
    files->free_blocks = files->sectors - files->journal.sectors;
    for (uint32_t i = 0; i < files->journal.count; i++) {
        KnFile file;
        if (!kn_decode_file(files, kn_journal_entry(&files->journal, i).value, &file) ||
            file.block_bytes == 0)
            continue;
        int32_t result = 0;
        for (BlockPlace place = block_last(&file); result == 0;
             result = block_seek(files, &place, place.number - 1)) {
            block_mark(files, place.sector);
            if (place.number == 0)
                break;
        }
        if (result == KILN_FILE_FAILED)
            return false;
    }
    return files->surveyed = true;
}

uint32_t kn_free_blocks(KilnFlashFiles *files) {
    return block_survey(files) ? files->free_blocks : 0;
}

/* Takes free blocks in turn, to spread the wear. There must be one. */
static bool block_take(KilnFlashFiles *files, uint16_t *sector) {
    uint32_t first = files->journal.sectors;
    do
        *sector = (uint16_t)(first + files->cursor++ % (files->sectors - first));
    while (block_is_taken(files, *sector));
    block_mark(files, *sector);
    return files->flash->erase(files->flash->context, *sector * KILN_FLASH_SECTOR,
                               KILN_FLASH_SECTOR);
}

/* ---- Writing ---- */

/* Leaves behind what an append wrote before the power failed. */
static bool block_move_last(KilnFlashFiles *files, KnFile *file) {
    const KilnFlash *flash = files->flash;
    uint32_t from = file->last_block * KILN_FLASH_SECTOR;
    uint32_t size = KILN_FLASH_UNIT + file->block_bytes % BLOCK_PAYLOAD;
    if (!block_take(files, &file->last_block))
        return false;
    for (uint32_t done = 0, piece; done < size; done += piece) {
        uint8_t page[256];
        piece = kn_flash_least(size - done, sizeof page);
        if (!flash->read(flash->context, from + done, page, piece) ||
            !flash->write(flash->context, file->last_block * KILN_FLASH_SECTOR + done, page, piece))
            return false;
    }
    return true;
}

/* Takes the block that follows a full one, and gives its header. */
static bool block_add(KilnFlashFiles *files, KnFile *file, BlockHeader *header) {
    *header = (BlockHeader){0};
    if (file->block_bytes > 0) {
        BlockPlace last = block_last(file);
        if (!block_read_header(files, last.sector, header))
            return false;
        for (uint32_t link = 0; link < BLOCK_LINKS; link++) {
            if (block_link_target(last.number + 1, link) == last.number)
                header->links[link] = (uint16_t)last.sector;
        }
    }
    return block_take(files, &file->last_block);
}

/* Moves `size` bytes into blocks: the tail, and then the given ones. */
static bool block_write(KilnFlashFiles *files, KnFile *file, const uint8_t *bytes, uint32_t size) {
    KnSpan tail = {file->tail, kn_flash_least(file->tail_size, size)};
    while (size > 0) {
        BlockHeader header;
        uint32_t used = file->block_bytes % BLOCK_PAYLOAD;
        if (used == 0 && !block_add(files, file, &header))
            return false;
        uint32_t piece = kn_flash_least(size, BLOCK_PAYLOAD - used);
        uint32_t old = kn_flash_least(tail.size, piece);
        const KnSpan parts[] = {
            {&header, used == 0 ? sizeof header : 0}, {tail.bytes, old}, {bytes, piece - old}};
        uint32_t offset =
            file->last_block * KILN_FLASH_SECTOR + (used ? KILN_FLASH_UNIT + used : 0);
        if (!kn_flash_write_parts(files->flash, offset, parts, 3))
            return false;
        tail = (KnSpan){(const uint8_t *)tail.bytes + old, tail.size - old};
        bytes += piece - old;
        size -= piece;
        file->block_bytes += piece;
    }
    return true;
}

int32_t kn_extend_file(KilnFlashFiles *files, KnFile *file, const uint8_t *bytes, uint32_t size) {
    if (size == 0)
        return 0;
    if (size > files->sectors * KILN_FLASH_SECTOR)
        return KILN_FILE_NO_SPACE;
    /* Small files leave the last quarter of the journal to names, while there are blocks for them.
     */
    uint32_t pending = file->tail_size + size, used = file->block_bytes % BLOCK_PAYLOAD;
    bool small = file->block_bytes == 0 && pending <= KN_FILE_MAX_TAIL &&
                 (files->journal.live_bytes < kn_journal_room(&files->journal) / 4 * 3 ||
                  kn_free_blocks(files) == 0);
    uint32_t kept = small ? pending : pending % KILN_FLASH_UNIT, moved = pending - kept;

    const KilnFlash *flash = files->flash;
    bool torn = used > 0 && moved > 0 &&
                !flash->is_erased(flash->context,
                                  file->last_block * KILN_FLASH_SECTOR + KILN_FLASH_UNIT + used,
                                  kn_flash_least(moved, BLOCK_PAYLOAD - used));
    uint32_t needed =
        block_count(file->block_bytes + moved) - block_count(file->block_bytes) + torn;
    if (needed > 0 && !block_survey(files))
        return KILN_FILE_FAILED;
    if (needed > files->free_blocks)
        return KILN_FILE_NO_SPACE;
    if ((torn && !block_move_last(files, file)) || !block_write(files, file, bytes, moved))
        return KILN_FILE_FAILED;
    /* The block that was left is free once the caller commits. */
    files->surveyed &= !torn;

    uint32_t fresh = kn_flash_least(kept, size), old = kept - fresh;
    memmove(file->tail, file->tail + file->tail_size - old, old);
    memcpy(file->tail + old, bytes + size - fresh, fresh);
    file->tail_size = kept;
    return 0;
}
