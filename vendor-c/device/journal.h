/* A map from keys to values in a ring of flash sectors. docs/flash.md gives the format. */
#ifndef KN_JOURNAL_H
#define KN_JOURNAL_H

#include "../include/kiln_store.h"

typedef struct {
    const void *bytes;
    uint32_t size;
} KnSpan;

/* One atomic step: a removal, and then a put. Either key may be empty, for none. All of it must lie
 * in RAM, since making room moves what is in flash. */
typedef struct {
    KnSpan key, value, removed;
    /* Every key that starts with `removed` goes. */
    bool removes_prefix;
} KnJournalChange;

/* It lies in flash, unaligned, until the next change. */
typedef struct {
    KnSpan key, value;
} KnJournalEntry;

/* Positions in the order of the keys, without `end`. */
typedef struct {
    uint32_t first, end;
} KnJournalRange;

/* Replays the first `sectors` of a region into an index. It writes nothing. If it fails, the
 * journal is empty and refuses changes. */
KilnStoreResult kn_journal_open(KilnJournal *journal, const KilnFlash *flash, uint32_t sectors,
                                uint16_t *index, uint32_t capacity);
KnJournalEntry kn_journal_entry(const KilnJournal *journal, uint32_t position);
/* The position of the first key that is not less. */
uint32_t kn_journal_seek(const KilnJournal *journal, KnSpan key);
/* The bytes are NULL if there is no such key. */
KnSpan kn_journal_get(const KilnJournal *journal, KnSpan key);
KnJournalRange kn_journal_with_prefix(const KilnJournal *journal, KnSpan prefix);
/* A change of under half a sector that adds no key and no bytes always finds room. */
KilnStoreResult kn_journal_commit(KilnJournal *journal, const KnJournalChange *change);
/* The most that live_bytes can be. */
uint32_t kn_journal_room(const KilnJournal *journal);

/* Writes parts, which may lie in flash, one after another, and pads the last unit. */
bool kn_flash_write_parts(const KilnFlash *flash, uint32_t offset, const KnSpan *parts,
                          size_t count);

static inline uint32_t kn_flash_least(uint32_t one, uint32_t other) {
    return one < other ? one : other;
}

/* The unit is a power of two. */
static inline uint32_t kn_flash_round_up(uint32_t size, uint32_t unit) {
    return (size + unit - 1) & ~(unit - 1);
}

#endif
