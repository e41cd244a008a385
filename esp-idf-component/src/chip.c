/* A chip's clock, memory, noise, identity and resets. */
#include <string.h>

#include "bootloader_random.h"
#include "esp_heap_caps.h"
#include "esp_mac.h"
#include "esp_random.h"
#include "esp_rom_sys.h"
#include "esp_sleep.h"
#include "esp_system.h"
#include "esp_timer.h"
#include "machine.h"

#define INTERNAL_RAM (MALLOC_CAP_INTERNAL | MALLOC_CAP_8BIT)
/* The bootloader leaves as long between two words, when the ADC is the only source. */
#define NOISE_INTERVAL_US 64
/* Every chip's timer can count a year. With a time that it refuses, the chip would never wake. */
#define LONGEST_SLEEP_US (INT64_C(365) * 24 * 3600 * 1000000)
/* Nor must the alarm's time have passed before the chip is asleep. */
#define SHORTEST_SLEEP_US 10000

static int64_t monotonic_us(void *host) {
    return esp_timer_get_time();
}

static void *allocate(void *host, size_t size) {
    return heap_caps_aligned_alloc(sizeof(int64_t), size, INTERNAL_RAM);
}

#if CONFIG_SPIRAM
static void *allocate_heap(void *host, size_t size) {
    void *heap = NULL;
    size_t available = heap_caps_get_free_size(INTERNAL_RAM);
    if (available >= size && available - size >= CONFIG_KILN_INTERNAL_RAM_RESERVE)
        heap = allocate(host, size);
    if (!heap)
        heap = heap_caps_aligned_alloc(sizeof(int64_t), size, MALLOC_CAP_SPIRAM | MALLOC_CAP_8BIT);
    /* The board may have no PSRAM. */
    return heap ? heap : allocate(host, size);
}
#endif

static void release(void *host, void *memory) {
    heap_caps_free(memory);
}

void kiln_esp_memory_figures(KilnFigures *figures) {
    figures->total_memory = heap_caps_get_total_size(MALLOC_CAP_8BIT);
    figures->free_memory = heap_caps_get_free_size(MALLOC_CAP_8BIT);
    figures->least_free_memory = heap_caps_get_minimum_free_size(MALLOC_CAP_8BIT);
    figures->largest_free_block = heap_caps_get_largest_free_block(MALLOC_CAP_8BIT);
}

static void device_id(void *host, uint8_t id[6]) {
    /* Not esp_efuse_mac_get_default, which writes eight bytes on a chip with IEEE 802.15.4. */
    if (esp_read_mac(id, ESP_MAC_WIFI_STA) != ESP_OK)
        memset(id, 0, 6);
}

static const char *reset_reason(void *host) {
    switch (esp_reset_reason()) {
    case ESP_RST_POWERON:
        return "power-on";
    case ESP_RST_SW:
        return "software";
    case ESP_RST_DEEPSLEEP:
        return "deep-sleep";
    case ESP_RST_PANIC:
    case ESP_RST_CPU_LOCKUP:
        return "panic";
    case ESP_RST_INT_WDT:
    case ESP_RST_TASK_WDT:
    case ESP_RST_WDT:
        return "watchdog";
    case ESP_RST_BROWNOUT:
    case ESP_RST_PWR_GLITCH:
        return "brownout";
    case ESP_RST_EXT:
    case ESP_RST_SDIO:
    case ESP_RST_USB:
    case ESP_RST_JTAG:
        return "external";
    default:
        return "unknown";
    }
}

void kiln_esp_reset(int64_t sleep_us) {
    if (sleep_us < 0)
        esp_restart();
    if (sleep_us < SHORTEST_SLEEP_US)
        sleep_us = SHORTEST_SLEEP_US;
    esp_deep_sleep(sleep_us < LONGEST_SLEEP_US ? sleep_us : LONGEST_SLEEP_US);
}

void kiln_esp_make_noise(bool on) {
    if (on)
        bootloader_random_enable();
    else
        bootloader_random_disable();
}

bool kiln_esp_read_noise(uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        esp_rom_delay_us(NOISE_INTERVAL_US);
        size_t left = size - done;
        esp_fill_random(bytes + done, left < sizeof(uint32_t) ? left : sizeof(uint32_t));
    }
    return true;
}

esp_err_t kiln_esp_open_machine(KilnPlatform *platform, KilnDevice *device) {
    platform->monotonic_us = monotonic_us;
    platform->reset_reason = reset_reason;
    platform->device_id = device_id;
    device->allocate = allocate;
#if CONFIG_SPIRAM
    device->allocate_heap = allocate_heap;
#endif
    device->release = release;
    return ESP_OK;
}
