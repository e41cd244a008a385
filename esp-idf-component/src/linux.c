/* ESP-IDF's linux target. The link is a pseudo-terminal, whose path is the first line of stdout,
 * and flash is the file that KILN_FLASH names. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "esp_check.h"
#include "esp_private/partition_linux.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "machine.h"

#define WRITE_PATIENCE_TICKS pdMS_TO_TICKS(50)

static int terminal;
static const char *last_reset = "power-on";

static int64_t monotonic_us(void *host) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

static void *allocate(void *host, size_t size) {
    return malloc(size);
}

static void release(void *host, void *memory) {
    free(memory);
}

void kiln_esp_memory_figures(KilnFigures *figures) {
    /* A process has no fixed amount. */
}

static const char *reset_reason(void *host) {
    return last_reset;
}

static void device_id(void *host, uint8_t id[6]) {
    char name[256] = "";
    uint8_t digest[KILN_DIGEST_BYTES];
    gethostname(name, sizeof name - 1);
    kiln_esp_sha256(host, name, strlen(name), digest);
    memcpy(id, digest, 6);
}

void kiln_esp_reset(int64_t sleep_us) {
    last_reset = sleep_us < 0 ? "software" : "deep-sleep";
    for (int64_t start = monotonic_us(NULL); monotonic_us(NULL) - start < sleep_us;)
        vTaskDelay(1);
    /* A chip hears nothing while it sleeps. */
    tcflush(terminal, TCIFLUSH);
}

void kiln_esp_make_noise(bool on) {
    /* The kernel's is always on. */
}

bool kiln_esp_read_noise(uint8_t *bytes, size_t size) {
    return getentropy(bytes, size) == 0;
}

esp_err_t kiln_esp_open_machine(KilnPlatform *platform, KilnDevice *device) {
    const char *flash = getenv("KILN_FLASH");
    esp_partition_file_mmap_ctrl_t *emulation = esp_partition_get_file_mmap_ctrl_input();
    ESP_RETURN_ON_FALSE(flash && strlen(flash) < sizeof emulation->flash_file_name &&
                            access(flash, R_OK | W_OK) == 0,
                        ESP_ERR_NOT_FOUND, KILN_ESP_TAG,
                        "set KILN_FLASH to the path of a copy of factory.bin");
    strcpy(emulation->flash_file_name, flash);
    platform->monotonic_us = monotonic_us;
    platform->reset_reason = reset_reason;
    platform->device_id = device_id;
    device->allocate = allocate;
    device->release = release;
    return ESP_OK;
}

static uint32_t link_read(void *host, void *bytes, uint32_t size) {
    ssize_t count = read(terminal, bytes, size);
    return count > 0 ? count : 0;
}

static bool link_write(void *host, const void *bytes, uint32_t size) {
    for (uint32_t done = 0, waited = 0; done < size;) {
        ssize_t count = write(terminal, (const uint8_t *)bytes + done, size - done);
        if (count > 0)
            done += count;
        else if (waited++ < WRITE_PATIENCE_TICKS)
            vTaskDelay(1);
        else
            return false;
    }
    return true;
}

/* A task that blocked in the kernel would keep every other from running. */
static void watch_terminal(void *argument) {
    for (;; vTaskDelay(1)) {
        if (poll(&(struct pollfd){.fd = terminal, .events = POLLIN}, 1, 0) > 0)
            kiln_esp_wake(NULL);
    }
}

void kiln_esp_drain_link(void) {
    /* The terminal outlives a restart, and keeps what was written. */
}

esp_err_t kiln_esp_open_link(KilnPlatform *platform, KilnDevice *device) {
    terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    bool opened = terminal >= 0 && !grantpt(terminal) && !unlockpt(terminal);
    /* While its other end stays open, the terminal does not hang up between two hosts. */
    int port = opened ? open(ptsname(terminal), O_RDWR | O_NOCTTY) : -1;
    struct termios modes;
    ESP_RETURN_ON_FALSE(port >= 0 && !tcgetattr(port, &modes), ESP_FAIL, KILN_ESP_TAG,
                        "cannot open a pseudo-terminal: %s", strerror(errno));
    cfmakeraw(&modes);
    tcsetattr(port, TCSANOW, &modes);
    puts(ptsname(terminal));

    device->link_read = link_read;
    device->link_write = link_write;
    BaseType_t created = xTaskCreate(watch_terminal, "kiln_link", CONFIG_KILN_TASK_STACK_SIZE, NULL,
                                     CONFIG_KILN_TASK_PRIORITY + 1, NULL);
    return created == pdPASS ? ESP_OK : ESP_ERR_NO_MEM;
}
