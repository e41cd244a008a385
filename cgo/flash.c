/* A region of the simulated chip, whose work flash.go does. */
#include "flash.h"

#include "_cgo_export.h"

static bool region_read(void *context, uint32_t offset, void *bytes, uint32_t size) {
    return kilnFlashRead(context, offset, bytes, size);
}

static bool region_write(void *context, uint32_t offset, const void *bytes, uint32_t size) {
    return kilnFlashWrite(context, offset, (void *)bytes, size);
}

static bool region_erase(void *context, uint32_t offset, uint32_t size) {
    return kilnFlashErase(context, offset, size);
}

static bool region_is_erased(void *context, uint32_t offset, uint32_t size) {
    return kilnFlashIsErased(context, offset, size);
}

static const uint8_t *region_map(void *context, uint32_t size) {
    return kilnFlashMap(context, size);
}

void kiln_host_flash_region(KilnHostRegion *region, uintptr_t chip, uint32_t start, uint32_t size) {
    *region = (KilnHostRegion){
        {region, size, region_read, region_write, region_erase, region_is_erased, region_map},
        chip,
        start,
    };
}
