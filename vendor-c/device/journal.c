/* Sector number n lies at n modulo the ring's length, and the log is the newest sectors but for one
 * spare. To go on, the spare is erased, takes the oldest sector's live records, and then gets its
 * header. That one write adds it to the log and drops the oldest, so no erase and no copy ever
 * touches what a boot would read. */
#include "journal.h"

#include <string.h>

#include "../engine/image.h"

#define JOURNAL_MAGIC 0x4a4e4c4bu
#define JOURNAL_VERSION 1
#define JOURNAL_MIN_SECTORS 4
/* The index counts units in 16 bits. */
#define JOURNAL_MAX_SECTORS 256
#define JOURNAL_PAYLOAD (KILN_FLASH_SECTOR - KILN_FLASH_UNIT)

typedef struct {
    uint32_t magic;
    uint16_t version, sectors;
    uint32_t sequence, checksum;
} JournalSector;

/* The key, the value and the removed key follow. The checksum covers the rest, and starts from the
 * sector's number, so that what a torn erase has spared can never pass. */
typedef struct {
    uint32_t checksum;
    uint16_t key_size, value_size, removed_size, removes_prefix;
} JournalRecord;

static uint32_t journal_record_size(const KnJournalChange *change) {
    return kn_flash_round_up((uint32_t)sizeof(JournalRecord) + change->key.size +
                                 change->value.size + change->removed.size,
                             KILN_FLASH_UNIT);
}

static uint32_t journal_sector_offset(const KilnJournal *journal, uint32_t sequence) {
    return sequence % journal->sectors * KILN_FLASH_SECTOR;
}

uint32_t kn_journal_room(const KilnJournal *journal) {
    /* Then some sector is always at least half dead. */
    return (journal->sectors - 1) * (JOURNAL_PAYLOAD / 2);
}

/* ---- The index ---- */

KnJournalEntry kn_journal_entry(const KilnJournal *journal, uint32_t position) {
    const uint8_t *at = journal->mapped + journal->index[position] * KILN_FLASH_UNIT;
    JournalRecord record;
    memcpy(&record, __builtin_assume_aligned(at, 4), sizeof record);
    at += sizeof record;
    return (KnJournalEntry){{at, record.key_size}, {at + record.key_size, record.value_size}};
}

/* What the entry would take if it were copied. */
static uint32_t journal_live_size(const KilnJournal *journal, uint32_t position) {
    KnJournalEntry entry = kn_journal_entry(journal, position);
    return journal_record_size(&(KnJournalChange){.key = entry.key, .value = entry.value});
}

/* With `as_prefix`, a key that starts with the other is equal to it. */
static int journal_compare(KnSpan key, KnSpan other, bool as_prefix) {
    int order = memcmp(key.bytes, other.bytes, key.size < other.size ? key.size : other.size);
    if (order != 0)
        return order;
    return key.size < other.size ? -1 : key.size > other.size && !as_prefix;
}

/* The first position whose key is not less, or with `past` is greater. */
static uint32_t journal_search(const KilnJournal *journal, KnSpan key, bool as_prefix, bool past) {
    uint32_t low = 0, high = journal->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (journal_compare(kn_journal_entry(journal, middle).key, key, as_prefix) < past)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t kn_journal_seek(const KilnJournal *journal, KnSpan key) {
    return journal_search(journal, key, false, false);
}

KnJournalRange kn_journal_with_prefix(const KilnJournal *journal, KnSpan prefix) {
    return (KnJournalRange){kn_journal_seek(journal, prefix),
                            journal_search(journal, prefix, true, true)};
}

static KnJournalRange journal_match(const KilnJournal *journal, KnSpan key, bool as_prefix) {
    if (key.size == 0)
        return (KnJournalRange){0, 0};
    if (as_prefix)
        return kn_journal_with_prefix(journal, key);
    uint32_t first = kn_journal_seek(journal, key);
    bool found = first < journal->count &&
                 journal_compare(kn_journal_entry(journal, first).key, key, false) == 0;
    return (KnJournalRange){first, first + found};
}

KnSpan kn_journal_get(const KilnJournal *journal, KnSpan key) {
    KnJournalRange range = journal_match(journal, key, false);
    return range.first < range.end ? kn_journal_entry(journal, range.first).value : (KnSpan){0};
}

static uint32_t journal_range_bytes(const KilnJournal *journal, KnJournalRange range) {
    uint32_t bytes = 0;
    for (uint32_t i = range.first; i < range.end; i++)
        bytes += journal_live_size(journal, i);
    return bytes;
}

/* Puts `count` unset positions in place of a range. */
static void journal_splice(KilnJournal *journal, KnJournalRange range, uint32_t count) {
    journal->live_bytes -= journal_range_bytes(journal, range);
    if (range.end - range.first == count)
        return;
    memmove(journal->index + range.first + count, journal->index + range.end,
            (journal->count - range.end) * sizeof *journal->index);
    journal->count += count - (range.end - range.first);
}

/* ---- Reading ---- */

/* Takes the next record of the newest sector into the index, if it is whole. */
static bool journal_replay_record(KilnJournal *journal) {
    if (journal->taken == KILN_FLASH_SECTOR)
        return false;
    uint32_t offset = journal_sector_offset(journal, journal->sequence) + journal->taken;
    const uint8_t *at = journal->mapped + offset;
    JournalRecord record;
    memcpy(&record, at, sizeof record);
    uint32_t size =
        (uint32_t)sizeof record + record.key_size + record.value_size + record.removed_size;
    if (size > KILN_FLASH_SECTOR - journal->taken ||
        kn_crc32(journal->sequence, at + sizeof record.checksum, size - sizeof record.checksum) !=
            record.checksum)
        return false;
    journal->taken += kn_flash_round_up(size, KILN_FLASH_UNIT);

    KnSpan removed = {at + size - record.removed_size, record.removed_size};
    journal_splice(journal, journal_match(journal, removed, record.removes_prefix), 0);
    KnJournalRange old =
        journal_match(journal, (KnSpan){at + sizeof record, record.key_size}, false);
    if (record.key_size > 0 && (old.first < old.end || journal->count < journal->capacity)) {
        journal_splice(journal, old, 1);
        journal->index[old.first] = (uint16_t)(offset / KILN_FLASH_UNIT);
        journal->live_bytes += journal_live_size(journal, old.first);
    }
    return true;
}

static JournalSector journal_header(const KilnJournal *journal, uint32_t sequence) {
    JournalSector header = {JOURNAL_MAGIC, JOURNAL_VERSION, (uint16_t)journal->sectors, sequence,
                            0};
    header.checksum = kn_crc32(0, &header, offsetof(JournalSector, checksum));
    return header;
}

/* The number of the sector at an offset, or 0 if it has none. */
static uint32_t journal_read_header(KilnJournal *journal, uint32_t offset) {
    JournalSector header;
    memcpy(&header, journal->mapped + offset, sizeof header);
    if (header.magic != JOURNAL_MAGIC ||
        header.checksum != kn_crc32(0, &header, offsetof(JournalSector, checksum)))
        return 0;
    journal->foreign |= header.version != JOURNAL_VERSION || header.sectors != journal->sectors;
    return journal_sector_offset(journal, header.sequence) == offset ? header.sequence : 0;
}

/* Afterwards the newest sector takes no more records. Returns how much of it they fill. */
static uint32_t journal_replay(KilnJournal *journal) {
    uint32_t newest = 0, filled = KILN_FLASH_SECTOR;
    journal->count = journal->live_bytes = 0;
    for (uint32_t i = 0; i < journal->sectors; i++) {
        uint32_t sequence = journal_read_header(journal, i * KILN_FLASH_SECTOR);
        newest = sequence > newest ? sequence : newest;
    }
    for (uint32_t age = journal->sectors - 1; age-- > 0 && !journal->foreign;) {
        journal->sequence = newest - age;
        uint32_t offset = journal_sector_offset(journal, journal->sequence);
        if (age >= newest || journal_read_header(journal, offset) != journal->sequence)
            continue;
        journal->taken = sizeof(JournalSector);
        while (journal_replay_record(journal)) {
        }
        filled = journal->taken;
    }
    journal->taken = KILN_FLASH_SECTOR;
    return filled;
}

KilnStoreResult kn_journal_open(KilnJournal *journal, const KilnFlash *flash, uint32_t sectors,
                                uint16_t *index, uint32_t capacity) {
    *journal = (KilnJournal){.flash = flash, .index = index, .capacity = capacity};
    if (sectors < JOURNAL_MIN_SECTORS || sectors > JOURNAL_MAX_SECTORS)
        return KILN_STORE_INVALID;
    journal->sectors = sectors;
    if (!(journal->mapped = flash->map(flash->context, sectors * KILN_FLASH_SECTOR)))
        return KILN_STORE_FLASH_FAILED;
    uint32_t filled = journal_replay(journal);
    /* Nothing may follow a torn record. */
    if (filled < KILN_FLASH_SECTOR &&
        flash->is_erased(flash->context, journal_sector_offset(journal, journal->sequence) + filled,
                         KILN_FLASH_SECTOR - filled))
        journal->taken = filled;
    return journal->foreign ? KILN_STORE_FOREIGN : KILN_STORE_OK;
}

/* ---- Writing ---- */

static bool journal_write_record(const KilnJournal *journal, uint32_t sequence, uint32_t offset,
                                 const KnJournalChange *change) {
    JournalRecord record = {0, (uint16_t)change->key.size, (uint16_t)change->value.size,
                            (uint16_t)change->removed.size, change->removes_prefix};
    const KnSpan parts[] = {{&record, sizeof record}, change->key, change->value, change->removed};
    uint32_t checksum = kn_crc32(sequence, &record.key_size, sizeof record - sizeof checksum);
    for (size_t i = 1; i < sizeof parts / sizeof *parts; i++) {
        if (parts[i].size > 0)
            checksum = kn_crc32(checksum, parts[i].bytes, parts[i].size);
    }
    record.checksum = checksum;
    return kn_flash_write_parts(journal->flash, offset, parts, sizeof parts / sizeof *parts);
}

bool kn_flash_write_parts(const KilnFlash *flash, uint32_t offset, const KnSpan *parts,
                          size_t count) {
    uint8_t page[256];
    uint32_t filled = 0;
    for (const KnSpan *part = parts; part < parts + count; part++) {
        for (uint32_t done = 0; done < part->size;) {
            uint32_t piece = kn_flash_least(part->size - done, (uint32_t)sizeof page - filled);
            memcpy(page + filled, (const uint8_t *)part->bytes + done, piece);
            done += piece;
            if ((filled += piece) < sizeof page)
                continue;
            if (!flash->write(flash->context, offset, page, filled))
                return false;
            offset += filled;
            filled = 0;
        }
    }
    uint32_t padded = kn_flash_round_up(filled, KILN_FLASH_UNIT);
    memset(page + filled, 0xff, padded - filled);
    return padded == 0 || flash->write(flash->context, offset, page, padded);
}

static bool journal_lies_in(const KilnJournal *journal, uint32_t position, uint32_t sequence) {
    return journal->index[position] * KILN_FLASH_UNIT / KILN_FLASH_SECTOR ==
           sequence % journal->sectors;
}

static bool journal_advance(KilnJournal *journal) {
    const KilnFlash *flash = journal->flash;
    uint32_t sequence = journal->sequence + 1, taken = sizeof(JournalSector);
    uint32_t start = journal_sector_offset(journal, sequence);
    if (!flash->erase(flash->context, start, KILN_FLASH_SECTOR))
        return false;
    for (uint32_t i = 0; i < journal->count; i++) {
        if (!journal_lies_in(journal, i, sequence + 1))
            continue;
        KnJournalEntry entry = kn_journal_entry(journal, i);
        KnJournalChange copy = {.key = entry.key, .value = entry.value};
        if (!journal_write_record(journal, sequence, start + taken, &copy))
            return false;
        taken += journal_record_size(&copy);
    }

    /* The copies are read back before the header gives up their originals. */
    journal->sequence = sequence;
    journal->taken = sizeof(JournalSector);
    while (journal->taken < taken) {
        if (!journal_replay_record(journal))
            return false;
    }
    JournalSector header = journal_header(journal, sequence);
    return flash->write(flash->context, start, &header, sizeof header) &&
           journal_read_header(journal, start) == sequence;
}

/* How many sectors must be copied until one leaves this much room; -1 if none would. */
static int32_t journal_advances_for(const KilnJournal *journal, uint32_t size) {
    if (size <= KILN_FLASH_SECTOR - journal->taken)
        return 0;
    if (journal->sequence > UINT32_MAX - 2 * JOURNAL_MAX_SECTORS)
        return -1;
    for (uint32_t advances = 1; advances < journal->sectors; advances++) {
        uint32_t bytes = size;
        for (uint32_t i = 0; i < journal->count; i++) {
            if (journal_lies_in(journal, i, journal->sequence + advances + 1))
                bytes += journal_live_size(journal, i);
        }
        if (bytes <= JOURNAL_PAYLOAD)
            return (int32_t)advances;
    }
    return -1;
}

KilnStoreResult kn_journal_commit(KilnJournal *journal, const KnJournalChange *change) {
    if (!journal->mapped || journal->foreign)
        return journal->foreign ? KILN_STORE_FOREIGN : KILN_STORE_FLASH_FAILED;
    KnJournalRange removed = journal_match(journal, change->removed, change->removes_prefix);
    KnJournalRange old = journal_match(journal, change->key, false);
    bool removes = removed.first < removed.end, replaces = old.first < old.end;
    if (!removes && change->key.size == 0)
        return KILN_STORE_OK;
    if (!removes && replaces &&
        journal_compare(kn_journal_entry(journal, old.first).value, change->value, false) == 0)
        return KILN_STORE_OK;

    if (change->key.size > 0) {
        uint32_t freed = journal_range_bytes(journal, removed) + journal_range_bytes(journal, old);
        uint32_t added =
            journal_record_size(&(KnJournalChange){.key = change->key, .value = change->value});
        if ((added > freed && journal->live_bytes + added - freed > kn_journal_room(journal)) ||
            (!removes && !replaces && journal->count == journal->capacity))
            return KILN_STORE_NO_SPACE;
    }
    int32_t advances = journal_advances_for(journal, journal_record_size(change));
    if (advances < 0)
        return KILN_STORE_NO_SPACE;

    while (advances > 0 && journal_advance(journal))
        advances--;
    uint32_t offset = journal_sector_offset(journal, journal->sequence) + journal->taken;
    if (advances == 0 && journal_write_record(journal, journal->sequence, offset, change) &&
        journal_replay_record(journal))
        return KILN_STORE_OK;
    journal_replay(journal);
    return KILN_STORE_FLASH_FAILED;
}
