/* Apps in flash, and the link to a host. */
#include "../vendor-c/device/flash_blocks.c"
#include "../vendor-c/device/flash_files.c"
#include "../vendor-c/device/journal.c"
#include "../vendor-c/device/store.c"
#include "../vendor-c/device/store_slots.c"
