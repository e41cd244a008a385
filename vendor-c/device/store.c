/* The key, and all that the settings journal holds. A journal key is an app's name, a NUL, a letter
 * for its kind and its own name, so one removal takes all of an app's. */
#include <string.h>

#include "../engine/image.h"
#include "journal.h"

#define STORE_KEY_MAGIC 0x4b4e4c4bu
#define STORE_KEY_VERSION 1

typedef struct {
    uint32_t magic, version;
    uint8_t key[KILN_KEY_BYTES], padding[3];
    uint32_t checksum;
} StoreEnrolment;

enum {
    STORE_RECORD = 'a',
    STORE_VARIABLE = 'e',
    STORE_SETTING = 's',
};

/* An app's record is KilnStoredApp without the name. */
#define STORE_RECORD_START offsetof(KilnStoredApp, active)
#define STORE_RECORD_SIZE (sizeof(KilnStoredApp) - STORE_RECORD_START)

typedef struct {
    char bytes[KILN_STORE_MAX_APP_NAME + 2 + KILN_STORE_MAX_NAME + 1];
} StoreKey;

/* Gives an empty key if a name is too long. A NUL follows the key. */
static KnSpan store_key(StoreKey *key, const char *app, char kind, const char *name) {
    size_t app_size = strlen(app), name_size = strlen(name);
    if (app_size > KILN_STORE_MAX_APP_NAME || name_size > KILN_STORE_MAX_NAME)
        return (KnSpan){key->bytes, 0};
    memcpy(key->bytes, app, app_size + 1);
    key->bytes[app_size + 1] = kind;
    memcpy(key->bytes + app_size + 2, name, name_size + 1);
    return (KnSpan){key->bytes, (uint32_t)(app_size + 2 + name_size)};
}

const char *kiln_store_explain(KilnStoreResult result) {
    switch (result) {
    case KILN_STORE_OK:
        return "it succeeded";
    case KILN_STORE_NO_SPACE:
        return "there is no room in flash";
    case KILN_STORE_INVALID:
        return "a name or a size is out of range";
    case KILN_STORE_FOREIGN:
        return "the settings were written by another version of Kiln, or for another partition "
               "table: erase the flash";
    default:
        return "the flash failed";
    }
}

KilnStoreResult kiln_store_open(KilnStore *store, const KilnStoreRegions *regions) {
    memset(store, 0, sizeof *store);
    store->regions = *regions;
    const KilnFlash *apps = regions->apps;
    if (regions->key->size < KILN_FLASH_SECTOR || apps->size % KILN_FLASH_SECTOR != 0)
        return KILN_STORE_INVALID;
    if (!(store->apps = apps->map(apps->context, apps->size)))
        return KILN_STORE_FLASH_FAILED;
    return kn_journal_open(&store->journal, regions->settings,
                           regions->settings->size / KILN_FLASH_SECTOR, store->index,
                           KILN_STORE_MAX_ENTRIES);
}

/* ---- The key ---- */

static StoreEnrolment store_enrolment(const uint8_t *key) {
    StoreEnrolment enrolment = {.magic = STORE_KEY_MAGIC, .version = STORE_KEY_VERSION};
    memcpy(enrolment.key, key, KILN_KEY_BYTES);
    enrolment.checksum = kn_crc32(0, &enrolment, offsetof(StoreEnrolment, checksum));
    return enrolment;
}

bool kiln_store_key(const KilnStore *store, uint8_t key[KILN_KEY_BYTES]) {
    const KilnFlash *flash = store->regions.key;
    StoreEnrolment found;
    if (!flash->read(flash->context, 0, &found, sizeof found))
        return false;
    StoreEnrolment whole = store_enrolment(found.key);
    if (memcmp(&found, &whole, sizeof found) != 0)
        return false;
    memcpy(key, found.key, KILN_KEY_BYTES);
    return true;
}

KilnStoreResult kiln_store_enrol(KilnStore *store, const uint8_t key[KILN_KEY_BYTES]) {
    const KilnFlash *flash = store->regions.key;
    StoreEnrolment enrolment = store_enrolment(key);
    return flash->erase(flash->context, 0, KILN_FLASH_SECTOR) &&
                   flash->write(flash->context, 0, &enrolment, sizeof enrolment)
               ? KILN_STORE_OK
               : KILN_STORE_FLASH_FAILED;
}

/* ---- Apps ---- */

static bool store_slot_fits(const KilnStore *store, const KilnAppSlot *slot) {
    uint32_t total = store->regions.apps->size;
    return (slot->offset | slot->size) % KILN_FLASH_SECTOR == 0 && slot->offset <= total &&
           slot->size <= total - slot->offset && slot->package_size <= slot->size;
}

/* The app's name is set. A slot that the region no longer holds is dropped. */
static bool store_read_app(const KilnStore *store, KilnStoredApp *app) {
    StoreKey key;
    KnSpan value = kn_journal_get(&store->journal, store_key(&key, app->name, STORE_RECORD, ""));
    if (value.size != STORE_RECORD_SIZE)
        return false;
    memcpy((char *)app + STORE_RECORD_START, value.bytes, STORE_RECORD_SIZE);
    if (!store_slot_fits(store, &app->active))
        app->active = (KilnAppSlot){0};
    if (!store_slot_fits(store, &app->trial))
        app->trial = (KilnAppSlot){0};
    return true;
}

bool kiln_store_find_app(const KilnStore *store, const char *name, KilnStoredApp *app) {
    KilnStoredApp found = {0};
    size_t size = strlen(name);
    if (size > KILN_STORE_MAX_APP_NAME)
        return false;
    memcpy(found.name, name, size);
    if (!store_read_app(store, &found))
        return false;
    *app = found;
    return true;
}

bool kiln_store_next_app(const KilnStore *store, KilnStoredApp *app) {
    const KilnJournal *journal = &store->journal;
    KnSpan previous = {app->name, (uint32_t)strlen(app->name) + 1};
    for (uint32_t i = kn_journal_with_prefix(journal, previous).end; i < journal->count; i++) {
        KnSpan key = kn_journal_entry(journal, i).key;
        const char *name = key.bytes;
        if (key.size > 2 && memchr(name, 0, key.size) == name + key.size - 2 &&
            kiln_store_find_app(store, name, app))
            return true;
    }
    return false;
}

KilnStoreResult kiln_store_put_app(KilnStore *store, const KilnStoredApp *app) {
    if (!app->name[0] || !memchr(app->name, 0, sizeof app->name) ||
        !store_slot_fits(store, &app->active) || !store_slot_fits(store, &app->trial))
        return KILN_STORE_INVALID;
    StoreKey key;
    KnJournalChange change = {
        .key = store_key(&key, app->name, STORE_RECORD, ""),
        .value = {(const char *)app + STORE_RECORD_START, STORE_RECORD_SIZE},
    };
    return kn_journal_commit(&store->journal, &change);
}

KilnStoreResult kiln_store_remove_app(KilnStore *store, const char *name) {
    StoreKey key;
    KnJournalChange change = {.removed = store_key(&key, name, 0, ""), .removes_prefix = true};
    if (!name[0] || change.removed.size-- == 0)
        return KILN_STORE_INVALID;
    return kn_journal_commit(&store->journal, &change);
}

/* ---- Settings and the environment ---- */

static KilnStoreResult store_change(KilnStore *store, const char *app, char kind, const char *name,
                                    KnSpan value) {
    StoreKey buffer;
    KnSpan key = store_key(&buffer, app, kind, name);
    if (key.size == 0 || !name[0] || value.size > KILN_STORE_MAX_VALUE)
        return KILN_STORE_INVALID;
    return kn_journal_commit(&store->journal, value.bytes
                                                  ? &(KnJournalChange){.key = key, .value = value}
                                                  : &(KnJournalChange){.removed = key});
}

int32_t kiln_store_get(const KilnStore *store, const char *app, const char *name, void *value,
                       uint32_t capacity) {
    StoreKey key;
    KnSpan found = kn_journal_get(&store->journal, store_key(&key, app, STORE_SETTING, name));
    if (!found.bytes)
        return -1;
    if (capacity > 0)
        memcpy(value, found.bytes, kn_flash_least(found.size, capacity));
    return (int32_t)found.size;
}

KilnStoreResult kiln_store_set(KilnStore *store, const char *app, const char *name,
                               const void *value, uint32_t size) {
    return store_change(store, app, STORE_SETTING, name, (KnSpan){value, size});
}

KilnStoreResult kiln_store_set_variable(KilnStore *store, const char *app, const char *name,
                                        const char *value, uint32_t size) {
    if (strchr(name, '=') || (value && memchr(value, 0, size)))
        return KILN_STORE_INVALID;
    return store_change(store, app, STORE_VARIABLE, name, (KnSpan){value, size});
}

/* Takes the next variable out of a range, with only its name for a key. */
static bool store_take_variable(const KilnStore *store, const char *app, KnJournalRange *range,
                                KnJournalEntry *variable) {
    uint32_t skipped = (uint32_t)strlen(app) + 2;
    while (range->first < range->end) {
        *variable = kn_journal_entry(&store->journal, range->first++);
        KnSpan name = {(const char *)variable->key.bytes + skipped, variable->key.size - skipped};
        variable->key = name;
        if (name.size - 1 < KILN_STORE_MAX_NAME && !memchr(name.bytes, 0, name.size))
            return true;
    }
    return false;
}

/* The app's variables whose names come after one. */
static KnJournalRange store_variables(const KilnStore *store, const char *app, const char *after) {
    StoreKey buffer;
    KnSpan key = store_key(&buffer, app, STORE_VARIABLE, after);
    if (key.size == 0)
        return (KnJournalRange){0, 0};
    KnSpan prefix = {key.bytes, key.size - (uint32_t)strlen(after)};
    return (KnJournalRange){kn_journal_seek(&store->journal, (KnSpan){key.bytes, key.size + 1}),
                            kn_journal_with_prefix(&store->journal, prefix).end};
}

bool kiln_store_next_variable(const KilnStore *store, const char *app,
                              char name[KILN_STORE_MAX_NAME + 1]) {
    KnJournalRange range = store_variables(store, app, name);
    KnJournalEntry variable;
    if (!store_take_variable(store, app, &range, &variable))
        return false;
    memcpy(name, variable.key.bytes, variable.key.size);
    name[variable.key.size] = 0;
    return true;
}

uint32_t kiln_store_environment(const KilnStore *store, const char *app, char *environment,
                                uint32_t capacity) {
    KnJournalRange all = store_variables(store, app, ""), range = all;
    KnJournalEntry variable;
    uint32_t size = 1;
    while (store_take_variable(store, app, &range, &variable))
        size += variable.key.size + variable.value.size + 2;
    if (size > capacity)
        return size;
    while (store_take_variable(store, app, &all, &variable)) {
        memcpy(environment, variable.key.bytes, variable.key.size);
        environment += variable.key.size;
        *environment++ = '=';
        memcpy(environment, variable.value.bytes, variable.value.size);
        environment += variable.value.size;
        *environment++ = 0;
    }
    *environment = 0;
    return size;
}
