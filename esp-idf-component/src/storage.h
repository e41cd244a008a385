/* What apps keep on an ESP32, beside their files. */
#ifndef KILN_ESP_STORAGE_H
#define KILN_ESP_STORAGE_H

#include "kiln_storage.h"

#define KILN_ESP_RETAINED_APPS 8

/* For KilnPlatform.values. It opens the NVS partition "kiln_kv" on first use. */
extern const KilnFileSystem kiln_esp_values;
/* In RTC memory, which neither deep sleep nor a restart clears. */
extern KilnRetained kiln_esp_retained[KILN_ESP_RETAINED_APPS];

#endif
