/* The apps region. It has no table of its own: what the records and the stages name is taken, and
 * the rest is free. So filling a slot commits nothing, and a power cut leaks nothing. */
#include <string.h>

#include "journal.h"

typedef struct {
    uint32_t start, end;
} SlotGap;

/* Of the slots that end after the gap's start, keeps the one that starts first. */
static void slot_bound_gap(const KilnAppSlot *slot, SlotGap *gap, uint32_t *resume) {
    if (slot->size > 0 && slot->offset + slot->size > gap->start && slot->offset < gap->end) {
        gap->end = slot->offset;
        *resume = slot->offset + slot->size;
    }
}

/* Finds the next run of free sectors from `position`, and moves that on. */
static bool slot_next_gap(const KilnStore *store, uint32_t *position, SlotGap *gap) {
    uint32_t total = store->regions.apps->size;
    while (*position < total) {
        *gap = (SlotGap){*position, total};
        *position = total;
        for (KilnStoredApp app = {0}; kiln_store_next_app(store, &app);) {
            slot_bound_gap(&app.active, gap, position);
            slot_bound_gap(&app.trial, gap, position);
        }
        for (const KilnStage *stage = store->stages; stage; stage = stage->next)
            slot_bound_gap(&stage->slot, gap, position);
        if (gap->start < gap->end)
            return true;
    }
    return false;
}

KilnStoreSpace kiln_store_space(const KilnStore *store) {
    KilnStoreSpace space = {.total = store->regions.apps->size};
    SlotGap gap;
    for (uint32_t position = 0; slot_next_gap(store, &position, &gap);) {
        space.free += gap.end - gap.start;
        if (gap.end - gap.start > space.largest)
            space.largest = gap.end - gap.start;
    }
    return space;
}

KilnStoreResult kiln_store_reserve(KilnStore *store, KilnStage *stage, const char *app,
                                   uint32_t package_size, uint32_t link_size) {
    kiln_store_release(store, stage);
    *stage = (KilnStage){0};
    uint32_t total = store->regions.apps->size;
    if (store->journal.foreign)
        return KILN_STORE_FOREIGN;
    if (package_size == 0 || strlen(app) > KILN_STORE_MAX_APP_NAME)
        return KILN_STORE_INVALID;
    if (package_size > total || link_size > total - package_size)
        return KILN_STORE_NO_SPACE;
    uint32_t size = kn_flash_round_up(package_size, KILN_FLASH_SECTOR) +
                    kn_flash_round_up(link_size, KILN_FLASH_SECTOR);

    SlotGap best = {0, UINT32_MAX}, gap;
    for (uint32_t position = 0; slot_next_gap(store, &position, &gap);) {
        if (gap.end - gap.start >= size && gap.end - gap.start < best.end - best.start)
            best = gap;
    }
    if (best.end == UINT32_MAX)
        return KILN_STORE_NO_SPACE;

    /* At the end of the gap that is further from the slot it will replace, so that the rest of the
     * gap joins that slot's room. A lone app thus goes from one end of the region to the other. */
    KilnStoredApp record = {0};
    kiln_store_find_app(store, app, &record);
    bool high = record.active.size > 0 && record.active.offset < best.start;
    stage->slot = (KilnAppSlot){high ? best.end - size : best.start, size, package_size,
                                record.active.letter == 'A' ? 'B' : 'A'};
    stage->next = store->stages;
    store->stages = stage;
    return KILN_STORE_OK;
}

void kiln_store_release(KilnStore *store, KilnStage *stage) {
    for (KilnStage **link = &store->stages; *link; link = &(*link)->next) {
        if (*link == stage) {
            *link = stage->next;
            return;
        }
    }
}

/* Erases the sectors that begin in a range. */
static bool slot_erase_ahead(const KilnFlash *flash, uint32_t offset, uint32_t size) {
    uint32_t start = kn_flash_round_up(offset, KILN_FLASH_SECTOR);
    uint32_t end = kn_flash_round_up(offset + size, KILN_FLASH_SECTOR);
    return start == end || flash->erase(flash->context, start, end - start);
}

/* Link data vouches that an image was verified, and knows it only by its stated checksum. So what
 * an earlier package left here must not outlast it. */
static bool slot_drop_link(const KilnFlash *flash, const KilnAppSlot *slot) {
    uint32_t start = kn_flash_round_up(slot->package_size, KILN_FLASH_SECTOR);
    return start == slot->size ||
           flash->is_erased(flash->context, slot->offset + start, KILN_FLASH_UNIT) ||
           flash->erase(flash->context, slot->offset + start, KILN_FLASH_SECTOR);
}

KilnStoreResult kiln_store_append(KilnStore *store, KilnStage *stage, const void *bytes,
                                  uint32_t size) {
    const KilnStage *reserved = store->stages;
    while (reserved && reserved != stage)
        reserved = reserved->next;
    if (!reserved || size > stage->slot.package_size - stage->received)
        return KILN_STORE_INVALID;
    if (size == 0)
        return KILN_STORE_OK;

    /* What does not fill a unit is carried over, unless it ends the package. */
    uint32_t carried = stage->received % KILN_FLASH_UNIT, end = stage->received + size;
    uint32_t kept = end == stage->slot.package_size ? 0 : end % KILN_FLASH_UNIT;
    if (kept > size) {
        memcpy(stage->carry + carried, bytes, size);
    } else {
        const KilnFlash *flash = store->regions.apps;
        uint32_t offset = stage->slot.offset + stage->received - carried;
        const KnSpan parts[] = {{stage->carry, carried}, {bytes, size - kept}};
        if (!slot_erase_ahead(flash, offset, carried + size - kept) ||
            !kn_flash_write_parts(flash, offset, parts, 2) ||
            (end == stage->slot.package_size && !slot_drop_link(flash, &stage->slot))) {
            /* Trying again would write a unit twice. */
            kiln_store_release(store, stage);
            return KILN_STORE_FLASH_FAILED;
        }
        memcpy(stage->carry, (const uint8_t *)bytes + size - kept, kept);
    }
    stage->received = end;
    return KILN_STORE_OK;
}

const uint8_t *kiln_store_package(const KilnStore *store, const KilnAppSlot *slot) {
    return store->apps + slot->offset;
}

typedef struct {
    const KilnFlash *flash;
    uint32_t start;
} SlotLinkArea;

static JS_BOOL slot_write_link(void *opaque, size_t offset, const void *bytes, size_t size) {
    const SlotLinkArea *area = opaque;
    uint32_t at = area->start + (uint32_t)offset;
    return slot_erase_ahead(area->flash, at, (uint32_t)size) &&
           area->flash->write(area->flash->context, at, bytes, (uint32_t)size);
}

const void *kiln_store_link(KilnStore *store, const KilnAppSlot *slot, JSContext *ctx,
                            const uint8_t *image, size_t image_size) {
    uint32_t package_room = kn_flash_round_up(slot->package_size, KILN_FLASH_SECTOR);
    SlotLinkArea area = {store->regions.apps, slot->offset + package_room};
    const void *link_data = store->apps + area.start;
    if (JS_LinkDataSize(image, image_size) > slot->size - package_room) {
        JS_ThrowRangeError(ctx, "the slot has no room for the image's link data");
        return NULL;
    }
    if (JS_IsLinked(ctx, image, image_size, link_data))
        return link_data;
    JSValue result = JS_LinkImage(ctx, image, image_size, link_data, slot_write_link, &area);
    return JS_IsException(result) ? NULL : link_data;
}
