/* Puts the parts together as a KilnDevice, and runs it on a task of its own. */
#include <sys/time.h>

#include "esp_app_desc.h"
#include "esp_check.h"
#include "esp_random.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "kiln_esp.h"
#include "kiln_flash_files.h"
#include "machine.h"
#include "storage.h"

#if CONFIG_KILN_IO
extern const KilnIo kiln_esp_io;
#endif
#if CONFIG_KILN_NETWORK
extern const KilnNetwork kiln_esp_network;
#endif
#ifdef KILN_ESP_COMPILED
JS_BOOL kiln_attach_compiled(JSContext *ctx);
#endif
#ifdef KILN_ESP_BAKED
extern const uint8_t kiln_esp_baked[];
extern const uint32_t kiln_esp_baked_size;
#endif

/* Wi-Fi's task has the first core. */
#define RUNTIME_CORE (configNUMBER_OF_CORES - 1)

static KilnFlash key_flash, settings_flash, apps_flash, files_flash;
static KilnFlashFiles files;
static KilnRuntime runtime;

/* ESP-IDF keeps this clock through a deep sleep and a restart. */
static int64_t rtc_us(void *host) {
    struct timeval now;
    gettimeofday(&now, NULL);
    return now.tv_sec * INT64_C(1000000) + now.tv_usec;
}

static uint32_t random_seed(void *host) {
    return esp_random();
}

static void figures(void *host, KilnFigures *result) {
    kiln_esp_memory_figures(result);
    kiln_flash_files_figures(&files, result);
}

static KilnPlatform platform = {
    .random = random_seed,
    .yield = kiln_esp_yield,
    .rtc_us = rtc_us,
    .entropy = kiln_esp_entropy,
    .wait = kiln_esp_wait,
    .wake = kiln_esp_wake,
    .figures = figures,
    .files = &files.system,
    .values = &kiln_esp_values,
#if CONFIG_KILN_IO
    .io = &kiln_esp_io,
#endif
#if CONFIG_KILN_NETWORK
    .network = &kiln_esp_network,
#endif
};

static KilnDevice device = {
    .platform = &platform,
    .chip = CONFIG_IDF_TARGET,
    .flash = {.key = &key_flash, .settings = &settings_flash, .apps = &apps_flash},
    .sha256 = kiln_esp_sha256,
    .verify = kiln_esp_verify,
    .retained = kiln_esp_retained,
    .retained_count = KILN_ESP_RETAINED_APPS,
#ifdef KILN_ESP_COMPILED
    .attach_compiled = kiln_attach_compiled,
#endif
};

static void run_device(void *argument) {
    for (;;) {
        kiln_flash_files_open(&files, &files_flash);
        int64_t outcome = kiln_device_run(&device, &runtime);
        if (outcome == KILN_DEVICE_BROKEN)
            ESP_LOGE(KILN_ESP_TAG, "there is too little RAM, or a partition has an unusable size");
        if (outcome == KILN_DEVICE_BROKEN || outcome == KILN_DEVICE_STOPPED)
            break;
        kiln_esp_drain_link();
        kiln_esp_reset(outcome);
    }
    vTaskDelete(NULL);
}

static esp_err_t open_partitions(void) {
    const struct {
        KilnFlash *flash;
        const char *label;
        bool mapped;
    } partitions[] = {
        {&key_flash, "kiln_key", false},
        {&settings_flash, "kiln_settings", true},
        {&apps_flash, "kiln_apps", true},
        {&files_flash, "kiln_files", true},
    };
    esp_err_t error = ESP_OK;
    for (size_t i = 0; !error && i < sizeof partitions / sizeof *partitions; i++)
        error =
            kiln_esp_open_partition(partitions[i].flash, partitions[i].label, partitions[i].mapped);
    return error;
}

esp_err_t kiln_esp_start(const KilnEspOptions *options) {
    static bool started;
    ESP_RETURN_ON_FALSE(!started, ESP_ERR_INVALID_STATE, KILN_ESP_TAG, "it was started before");
    started = true;

    device.library = options ? options->library : NULL;
    device.firmware = esp_app_get_description()->version;
#ifdef KILN_ESP_BAKED
    device.baked = kiln_esp_baked;
    device.baked_size = kiln_esp_baked_size;
#endif
    kiln_esp_open_task(&runtime);
    esp_err_t error = kiln_esp_open_machine(&platform, &device);
    if (!error)
        error = open_partitions();
    if (!error)
        error = kiln_esp_seed_entropy(options && options->radio_is_on);
    if (!error)
        error = kiln_esp_open_link(&platform, &device);
    if (error)
        return error;

    BaseType_t created =
        xTaskCreatePinnedToCore(run_device, "kiln", CONFIG_KILN_TASK_STACK_SIZE, NULL,
                                CONFIG_KILN_TASK_PRIORITY, NULL, RUNTIME_CORE);
    ESP_RETURN_ON_FALSE(created == pdPASS, ESP_ERR_NO_MEM, KILN_ESP_TAG, "no RAM for its task");
    return ESP_OK;
}
