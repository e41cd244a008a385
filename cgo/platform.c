#define _DEFAULT_SOURCE

#include "platform.h"

#include <stdlib.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <time.h>

#include "_cgo_export.h"

static int64_t microseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static int64_t host_monotonic(void *host __attribute__((unused))) {
    return microseconds(CLOCK_MONOTONIC);
}

static int64_t host_rtc(void *host __attribute__((unused))) {
    return microseconds(CLOCK_REALTIME);
}

static bool host_entropy(void *host __attribute__((unused)), void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = getrandom((char *)bytes + done, size - done, 0);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static uint32_t host_random(void *host __attribute__((unused))) {
    return kilnRandom();
}

/* The operating system shares the processor without being asked. */
static void host_yield(void *host __attribute__((unused))) {
}

static void host_write(void *host, KilnStream stream, const void *bytes, size_t size) {
    kilnRuntimeWrite((uintptr_t)host, stream, (void *)bytes, size);
}

static void host_wait(void *host, int64_t timeout_us) {
    kilnWait((uintptr_t)host, timeout_us);
}

static void host_wake(void *host) {
    kilnWake((uintptr_t)host);
}

static int32_t host_read(void *host, void *bytes, uint32_t size) {
    return kilnRead((uintptr_t)host, bytes, size);
}

static void host_device_id(void *host __attribute__((unused)), uint8_t id[6]) {
    kilnDeviceID(id);
}

static void host_figures(void *host __attribute__((unused)), KilnFigures *figures) {
    struct sysinfo system;
    if (sysinfo(&system) == 0) {
        figures->total_memory = (uint64_t)system.totalram * system.mem_unit;
        figures->free_memory = (uint64_t)system.freeram * system.mem_unit;
    }
}

extern const KilnFileSystem kiln_host_files;
extern const KilnIo kiln_host_io;
extern const KilnNetwork kiln_host_network;

const KilnPlatform kiln_host_platform = {
    .monotonic_us = host_monotonic,
    .random = host_random,
    .yield = host_yield,
    .write = host_write,
    .rtc_us = host_rtc,
    .entropy = host_entropy,
    .wait = host_wait,
    .wake = host_wake,
    .read = host_read,
    .device_id = host_device_id,
    .figures = host_figures,
    .files = &kiln_host_files,
    .io = &kiln_host_io,
    .network = &kiln_host_network,
};

static uintptr_t runtime_handle(const KilnApp *app) {
    return (uintptr_t)app->runtime->options.host;
}

static void on_event(KilnApp *app, KilnEvent event) {
    kilnAppEvent(runtime_handle(app), app, event);
}

static void on_error(KilnApp *app, JSValue error) {
    kilnAppError(runtime_handle(app), app, error);
}

static JSValue import_module(KilnApp *app, JSValue specifier) {
    return kilnImport(runtime_handle(app), app, specifier);
}

void kiln_host_create(KilnRuntime *runtime, uintptr_t handle, uint32_t budget, bool simulated_clock,
                      bool batch) {
    KilnOptions options = {
        .platform = &kiln_host_platform,
        .host = (void *)handle,
        .budget = budget,
        .simulated_clock = simulated_clock,
        .batch = batch,
        .on_event = on_event,
        .on_error = on_error,
        .import = import_module,
    };
    kiln_create(runtime, &options);
}

static void free_slot(KilnApp *app __attribute__((unused)), KilnSlot *slot) {
    free(slot);
}

KilnSlot *kiln_host_add_slot(KilnApp *app, void *memory) {
    static const KilnModule module = {.release = free_slot};
    kiln_add_slot(app, memory, &module);
    return memory;
}
