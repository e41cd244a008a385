/* The simulator's flash. */
#ifndef KILN_HOST_FLASH_H
#define KILN_HOST_FLASH_H

#include "kiln_flash.h"

typedef struct {
    KilnFlash flash;
    /* The handle of the Go Flash. */
    uintptr_t chip;
    uint32_t start;
} KilnHostRegion;

void kiln_host_flash_region(KilnHostRegion *region, uintptr_t chip, uint32_t start, uint32_t size);

#endif
