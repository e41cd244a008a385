/* Kiln's firmware on ESP-IDF. docs/firmware.md explains it. */
#ifndef KILN_ESP_H
#define KILN_ESP_H

#include <stdbool.h>

#include "esp_err.h"
#include "kiln.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    /* A ROM that `kiln romgen` made. The default is js_stdlib. */
    const JSSTDLibraryDef *library;
    /* Wi-Fi or Bluetooth has been started. Otherwise kiln_esp_start borrows the ADC for its noise,
     * so call it before anything else uses the ADC, or I2S on an ESP32. */
    bool radio_is_on;
} KilnEspOptions;

/* Starts a task that runs the installed apps and serves the link, and returns. Call it once. The
 * options may be NULL. It logs the cause of an error, such as a partition that is missing. */
esp_err_t kiln_esp_start(const KilnEspOptions *options);

#ifdef __cplusplus
}
#endif

#endif
