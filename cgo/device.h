/* The simulator's board. */
#ifndef KILN_HOST_DEVICE_H
#define KILN_HOST_DEVICE_H

#include "kiln_device.h"
#include "kiln_flash_files.h"

#define KILN_HOST_RETAINED_APPS 8

/* Go fills in the first group, and those members of `device` that are data. */
typedef struct {
    uintptr_t handle;
    /* Neither blocks. The second is an eventfd. */
    int line, alarm;
    const KilnFlash *files_region;
    uint8_t id[6];
    char reset_reason[32];
    size_t total_memory;
    KilnRetained retained[KILN_HOST_RETAINED_APPS];
    KilnDevice device;

    size_t used_memory, most_memory;
    /* Nobody reads the line. */
    bool stalled;
    KilnPlatform platform;
    KilnFlashFiles files;
    KilnRuntime runtime;
} KilnHostDevice;

/* Gives what kiln_device_run does. */
int64_t kiln_host_boot(KilnHostDevice *board);
void kiln_host_wake_device(void *board);

#endif
