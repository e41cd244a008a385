/* The parts of the platform. Unless it says otherwise, each is for the runtime's task alone. */
#ifndef KILN_ESP_MACHINE_H
#define KILN_ESP_MACHINE_H

#include "esp_err.h"
#include "freertos/FreeRTOS.h"
#include "kiln_device.h"

#define KILN_ESP_TAG "kiln"

/* ---- waiting.c: sharing the processor ---- */

void kiln_esp_open_task(KilnRuntime *runtime);
void kiln_esp_yield(void *host);
void kiln_esp_wait(void *host, int64_t timeout_us);
/* For any task, and for interrupt handlers that do not run while flash is being written. */
void kiln_esp_wake(void *host);
/* For the handlers that do. It has the effect of kiln_wake. */
void kiln_esp_wake_from_iram(BaseType_t *task_woken);
/* Lets the idle task run if it has long been kept from it, since it feeds the task watchdog. */
void kiln_esp_rest(void);

/* ---- partition.c ---- */

esp_err_t kiln_esp_open_partition(KilnFlash *flash, const char *label, bool mapped);

/* ---- crypto.c ---- */

esp_err_t kiln_esp_seed_entropy(bool radio_is_on);
bool kiln_esp_entropy(void *host, void *bytes, size_t size);
void kiln_esp_sha256(void *host, const void *bytes, size_t size, uint8_t digest[KILN_DIGEST_BYTES]);
bool kiln_esp_verify(void *host, const uint8_t key[KILN_KEY_BYTES],
                     const uint8_t digest[KILN_DIGEST_BYTES],
                     const uint8_t signature[KILN_SIGNATURE_BYTES]);

/* ---- chip.c and chip_link.c, or linux.c for ESP-IDF's linux target ---- */

/* Sets the entries for the clock, memory, the device's id and the reason for its reset. It comes
 * before any use of flash. */
esp_err_t kiln_esp_open_machine(KilnPlatform *platform, KilnDevice *device);
/* Sets the entries for the link, and for output that no host follows. */
esp_err_t kiln_esp_open_link(KilnPlatform *platform, KilnDevice *device);
/* Waits a short time for what has been written to leave. */
void kiln_esp_drain_link(void);
/* Restarts, after a deep sleep unless the time is negative. Only on Linux does it return. */
void kiln_esp_reset(int64_t sleep_us);
void kiln_esp_memory_figures(KilnFigures *figures);
/* Turns on a source of true noise that needs no radio, or turns it off. */
void kiln_esp_make_noise(bool on);
/* Reads the random number generator no faster than that source feeds it. */
bool kiln_esp_read_noise(uint8_t *bytes, size_t size);

#endif
