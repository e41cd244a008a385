#define _GNU_SOURCE

#include "device.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "_cgo_export.h"
#include "platform.h"

/* A host that takes nothing for this long is not reading. */
#define STALL_MS 1000

static bool has_power(KilnHostDevice *board) {
    if (!kilnDeviceHasPower(board->handle))
        board->runtime.stopping = true;
    return !board->runtime.stopping;
}

static void board_yield(void *board) {
    has_power(board);
}

static void board_wait(void *host, int64_t timeout_us) {
    KilnHostDevice *board = host;
    struct pollfd events[] = {{board->line, POLLIN, 0}, {board->alarm, POLLIN, 0}};
    int64_t seconds = timeout_us / 1000000;
    struct timespec timeout = {seconds < INT32_MAX ? (time_t)seconds : INT32_MAX,
                               (long)(timeout_us % 1000000 * 1000)};
    eventfd_t wakes;
    if (has_power(board) && ppoll(events, 2, &timeout, NULL) > 0 && events[1].revents)
        eventfd_read(board->alarm, &wakes);
    has_power(board);
}

void kiln_host_wake_device(void *board) {
    eventfd_write(((KilnHostDevice *)board)->alarm, 1);
}

static uint32_t board_read(void *host, void *bytes, uint32_t size) {
    KilnHostDevice *board = host;
    ssize_t count = read(board->line, bytes, size);
    if (count <= 0)
        return 0;
    board->stalled = false;
    return (uint32_t)count;
}

static bool board_write(void *host, const void *bytes, uint32_t size) {
    KilnHostDevice *board = host;
    struct pollfd room = {board->line, POLLOUT, 0};
    for (uint32_t done = 0; done < size;) {
        ssize_t count =
            has_power(board) ? write(board->line, (char *)bytes + done, size - done) : 0;
        if (count > 0) {
            done += (uint32_t)count;
        } else if (count == 0 || errno != EAGAIN || board->stalled ||
                   poll(&room, 1, STALL_MS) == 0) {
            board->stalled = true;
            return false;
        }
    }
    return true;
}

static void board_sha256(void *host __attribute__((unused)), const void *bytes, size_t size,
                         uint8_t digest[KILN_DIGEST_BYTES]) {
    kilnSHA256((void *)bytes, size, digest);
}

static bool board_verify(void *host __attribute__((unused)), const uint8_t key[KILN_KEY_BYTES],
                         const uint8_t digest[KILN_DIGEST_BYTES],
                         const uint8_t signature[KILN_SIGNATURE_BYTES]) {
    return kilnVerify((uint8_t *)key, (uint8_t *)digest, (uint8_t *)signature);
}

/* ---- Memory. Each block follows a note of what it counts for. ---- */

typedef union {
    size_t counted;
    max_align_t alignment;
} BlockHead;

static void *take_block(KilnHostDevice *board, size_t size, size_t counted) {
    BlockHead *head =
        counted <= board->total_memory - board->used_memory ? malloc(sizeof *head + size) : NULL;
    if (!head)
        return NULL;
    head->counted = counted;
    board->used_memory += counted;
    if (board->used_memory > board->most_memory)
        board->most_memory = board->used_memory;
    return head + 1;
}

static void *board_allocate(void *board, size_t size) {
    return take_block(board, size, size);
}

static void *board_allocate_heap(void *board, size_t size) {
    return take_block(board, size, size - JS_HOST_OVERHEAD);
}

static void board_release(void *board, void *memory) {
    BlockHead *head = (BlockHead *)memory - 1;
    ((KilnHostDevice *)board)->used_memory -= head->counted;
    free(head);
}

static void board_figures(void *host, KilnFigures *figures) {
    KilnHostDevice *board = host;
    figures->total_memory = board->total_memory;
    figures->free_memory = figures->largest_free_block = board->total_memory - board->used_memory;
    figures->least_free_memory = board->total_memory - board->most_memory;
    kiln_flash_files_figures(&board->files, figures);
}

static const char *board_reset_reason(void *board) {
    return ((KilnHostDevice *)board)->reset_reason;
}

static void board_device_id(void *host, uint8_t id[6]) {
    const KilnHostDevice *board = host;
    for (size_t i = 0; i < sizeof board->id; i++)
        id[i] = board->id[i];
}

int64_t kiln_host_boot(KilnHostDevice *board) {
    /* What came while the device was off was not heard. */
    for (uint8_t missed[256]; read(board->line, missed, sizeof missed) > 0;)
        continue;
    board->most_memory = 0;
    kiln_flash_files_open(&board->files, board->files_region);

    KilnPlatform *platform = &board->platform;
    *platform = kiln_host_platform;
    platform->write = NULL;
    platform->read = NULL;
    platform->yield = board_yield;
    platform->wait = board_wait;
    platform->wake = kiln_host_wake_device;
    platform->reset_reason = board_reset_reason;
    platform->device_id = board_device_id;
    platform->figures = board_figures;
    platform->files = &board->files.system;

    KilnDevice *device = &board->device;
    device->platform = platform;
    device->host = board;
    device->chip = "simulator";
    device->link_read = board_read;
    device->link_write = board_write;
    device->sha256 = board_sha256;
    device->verify = board_verify;
    device->allocate = board_allocate;
    device->allocate_heap = board_allocate_heap;
    device->release = board_release;
    device->retained = board->retained;
    device->retained_count = KILN_HOST_RETAINED_APPS;
    return kiln_device_run(device, &board->runtime);
}
