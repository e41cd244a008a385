/* How the runtime's task waits, wakes and lets other tasks run. */
#include "esp_attr.h"
#include "freertos/FreeRTOS.h"
#include "freertos/semphr.h"
#include "freertos/task.h"
#include "machine.h"

/* A delay of one tick ends at the next, which may be at once. */
#define REST_TICKS 2
/* Other tasks may take all of a rest, so there are several within the watchdog's time. */
#ifdef CONFIG_ESP_TASK_WDT_TIMEOUT_S
#define TICKS_BETWEEN_RESTS (CONFIG_ESP_TASK_WDT_TIMEOUT_S * configTICK_RATE_HZ / 8)
#else
#define TICKS_BETWEEN_RESTS (configTICK_RATE_HZ / 2)
#endif

#define TICK_US (1000000 / configTICK_RATE_HZ)
#define LONGEST_WAIT_US 1000000000

static KilnRuntime *served_runtime;
/* Not a task notification, which a driver or a native module could take for its own. */
static SemaphoreHandle_t wakes;
static volatile bool woken_from_iram;
static TickType_t last_rest;

void kiln_esp_open_task(KilnRuntime *runtime) {
    static StaticSemaphore_t storage;
    served_runtime = runtime;
    wakes = xSemaphoreCreateBinaryStatic(&storage);
}

void kiln_esp_rest(void) {
    if (xTaskGetTickCount() - last_rest < TICKS_BETWEEN_RESTS)
        return;
    vTaskDelay(REST_TICKS);
    last_rest = xTaskGetTickCount();
}

static void pass_on_wake(void) {
    if (!woken_from_iram)
        return;
    woken_from_iram = false;
    kiln_wake(served_runtime);
}

/* Tasks of the same priority get their turn at each tick, without a yield. */
void kiln_esp_yield(void *host) {
    kiln_esp_rest();
    pass_on_wake();
}

void kiln_esp_wait(void *host, int64_t timeout_us) {
    uint32_t limited_us = timeout_us < LONGEST_WAIT_US ? timeout_us : LONGEST_WAIT_US;
    TickType_t ticks = (limited_us + TICK_US - 1) / TICK_US;
    TickType_t start = xTaskGetTickCount();
    xSemaphoreTake(wakes, ticks);
    /* A wait that a stream of wakes keeps short is no rest. */
    TickType_t end = xTaskGetTickCount();
    if (end - start >= REST_TICKS)
        last_rest = end;
    kiln_esp_yield(host);
}

void kiln_esp_wake(void *host) {
    if (!xPortInIsrContext()) {
        xSemaphoreGive(wakes);
        return;
    }
    BaseType_t task_woken = pdFALSE;
    xSemaphoreGiveFromISR(wakes, &task_woken);
    portYIELD_FROM_ISR(task_woken);
}

void IRAM_ATTR kiln_esp_wake_from_iram(BaseType_t *task_woken) {
    woken_from_iram = true;
    xSemaphoreGiveFromISR(wakes, task_woken);
}
