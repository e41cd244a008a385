/* What a device keeps in flash: its owner's key, its settings, and its apps in A/B slots.
 * docs/flash.md explains the formats.
 *
 * Each change is atomic and durable when it returns: after a power cut the store is as it was
 * before the call, or after it. The store knows nothing of what a package holds, and checks no
 * signature. It allocates nothing, and is for one task. */
#ifndef KILN_STORE_H
#define KILN_STORE_H

#include "kiln.h"
#include "kiln_flash.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An uncompressed P-256 point. */
#define KILN_KEY_BYTES 65
#define KILN_STORE_MAX_APP_NAME 31
/* For settings and environment values. */
#define KILN_STORE_MAX_NAME 63
#define KILN_STORE_MAX_VALUE 3072
/* Apps, settings and environment values together. */
#define KILN_STORE_MAX_ENTRIES 128

typedef enum {
    KILN_STORE_OK,
    KILN_STORE_NO_SPACE,
    /* A name, value, slot or region is out of range. */
    KILN_STORE_INVALID,
    KILN_STORE_FLASH_FAILED,
    /* Another version of Kiln wrote it. It reads as empty, and refuses changes. */
    KILN_STORE_FOREIGN,
} KilnStoreResult;

/* Such as "there is no room in flash". */
const char *kiln_store_explain(KilnStoreResult result);

/* Whole sectors of the apps region: a package, and from the next sector on its link data. A size of
 * 0 means no slot. */
typedef struct {
    uint32_t offset, size, package_size;
    /* 'A' or 'B'. */
    uint32_t letter;
} KilnAppSlot;

/* All but the name is the caller's to set. A slot that no record and no stage names is free. */
typedef struct {
    char name[KILN_STORE_MAX_APP_NAME + 1];
    KilnAppSlot active, trial;
    uint32_t trial_boots, crashes, flags;
} KilnStoredApp;

/* A slot that is being filled, or is in use with no record, as for a hot reload. Nothing in flash
 * names it, so a restart frees it. */
typedef struct KilnStage {
    KilnAppSlot slot;
    /* How much of the package has been appended. It is all in flash once this is package_size. */
    uint32_t received;

    /* Private. */
    uint8_t carry[KILN_FLASH_UNIT];
    struct KilnStage *next;
} KilnStage;

typedef struct {
    /* One sector, which only enrolment writes. */
    const KilnFlash *key;
    /* 4 to 256 sectors, of which a little under half can be live; 8 suit most. It is mapped. */
    const KilnFlash *settings;
    /* It is mapped whole, so it must fit in the chip's window beside the firmware. */
    const KilnFlash *apps;
} KilnStoreRegions;

/* It is private, and must not move once it is open. */
typedef struct {
    KilnStoreRegions regions;
    const uint8_t *apps;
    KilnStage *stages;
    KilnJournal journal;
    uint16_t index[KILN_STORE_MAX_ENTRIES];
} KilnStore;

/* Writes nothing. Erased or garbled flash opens as an empty store. */
KilnStoreResult kiln_store_open(KilnStore *store, const KilnStoreRegions *regions);

/* ---- The key ---- */

/* False if none is enrolled. */
bool kiln_store_key(const KilnStore *store, uint8_t key[KILN_KEY_BYTES]);
/* Replaces the key. This alone is not atomic: a power cut may leave none. */
KilnStoreResult kiln_store_enrol(KilnStore *store, const uint8_t key[KILN_KEY_BYTES]);

/* ---- Apps ---- */

bool kiln_store_find_app(const KilnStore *store, const char *name, KilnStoredApp *app);
/* Moves to the next app, in the order of their names. Start with an empty name. The store may be
 * changed between calls. */
bool kiln_store_next_app(const KilnStore *store, KilnStoredApp *app);
/* Adds or replaces a record: so it begins a trial, promotes, rolls back or counts a crash.
 * Replacing never runs out of space, and writes nothing if nothing differs. */
KilnStoreResult kiln_store_put_app(KilnStore *store, const KilnStoredApp *app);
/* Removes its record, its settings and its environment, and so frees its slots. */
KilnStoreResult kiln_store_remove_app(KilnStore *store, const char *name);

/* ---- Slots ---- */

/* Finds room for a new package of an app, beside all present slots. `link_size` is JS_LinkDataSize
 * of its image. The stage must not move until it is released; reserving it again releases it. */
KilnStoreResult kiln_store_reserve(KilnStore *store, KilnStage *stage, const char *app,
                                   uint32_t package_size, uint32_t link_size);
/* Writes the next bytes of the package, of any size, and erases each sector as it gets there. */
KilnStoreResult kiln_store_append(KilnStore *store, KilnStage *stage, const void *bytes,
                                  uint32_t size);
/* Put the slot in a record first, to keep it. A stage that is not reserved is ignored. */
void kiln_store_release(KilnStore *store, KilnStage *stage);
/* Where the package is mapped, aligned to a sector. */
const uint8_t *kiln_store_package(const KilnStore *store, const KilnAppSlot *slot);
/* Gives the link data, for JS_LoadLinkedImage, of an image that lies in the slot's package. It is
 * first rebuilt if it is missing, damaged, or was made for another address or ROM. The context is
 * fresh. Gives NULL, with an exception, if the image or the flash is bad. */
const void *kiln_store_link(KilnStore *store, const KilnAppSlot *slot, JSContext *ctx,
                            const uint8_t *image, size_t image_size);
/* In bytes: the apps region, what is free of it, and the largest slot that could be reserved. */
typedef struct {
    uint32_t total, free, largest;
} KilnStoreSpace;
KilnStoreSpace kiln_store_space(const KilnStore *store);

/* ---- Settings and the environment. The app need not be installed; "" is the device. ---- */

/* Copies at most `capacity` bytes, and gives the value's size, or -1 if there is none. */
int32_t kiln_store_get(const KilnStore *store, const char *app, const char *name, void *value,
                       uint32_t capacity);
/* A NULL value removes it. */
KilnStoreResult kiln_store_set(KilnStore *store, const char *app, const char *name,
                               const void *value, uint32_t size);
/* A NULL value removes it. A name has no "=", and a value no NUL. */
KilnStoreResult kiln_store_set_variable(KilnStore *store, const char *app, const char *name,
                                        const char *value, uint32_t size);
/* Moves to the name of the app's next variable, in order. Start with an empty name. */
bool kiln_store_next_variable(const KilnStore *store, const char *app,
                              char name[KILN_STORE_MAX_NAME + 1]);
/* Gives the size of the app's variables as KilnAppOptions.environment has them, with the closing
 * empty string, and copies them if that is at most `capacity`. */
uint32_t kiln_store_environment(const KilnStore *store, const char *app, char *environment,
                                uint32_t capacity);

#ifdef __cplusplus
}
#endif

#endif
