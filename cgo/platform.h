/* The host's side of the runtime. */
#ifndef KILN_HOST_PLATFORM_H
#define KILN_HOST_PLATFORM_H

#include "kiln_runtime.h"

extern const KilnPlatform kiln_host_platform;

/* `handle` names the Go runtime in callbacks. */
void kiln_host_create(KilnRuntime *runtime, uintptr_t handle, uint32_t budget, bool simulated_clock,
                      bool batch);
/* Adds a slot that has no consumer, and is freed when the app ends. */
KilnSlot *kiln_host_add_slot(KilnApp *app, void *memory);

#endif
