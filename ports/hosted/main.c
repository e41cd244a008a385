/* The host's program for `kiln run --native`: runs the apps in the job file that it is given, and
 * reports on them through descriptor 3. internal/run/native.go is the other side. */
#define _DEFAULT_SOURCE

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "kiln_runtime.h"

#define UNUSED __attribute__((unused))

enum {
    REPORT_DESCRIPTOR = 3
};

/* With a text_size it is a failure, and the text follows. Otherwise it has an app's figures. */
typedef struct {
    uint64_t app, text_size, out_of_memory;
    uint64_t cpu_us, state, starts, failures, link_bytes, live_bytes, collections;
} Report;

static KilnRuntime runtime;
static FILE *job, *reports;
/* A byte in the pipe is a wake that has been latched. */
static int wake_pipe[2];
static bool awaits_input;

static void require(bool condition, const char *action) {
    if (condition)
        return;
    perror(action);
    exit(1);
}

/* ---- The platform ---- */

static int64_t microseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static int64_t read_monotonic(void *host UNUSED) {
    return microseconds(CLOCK_MONOTONIC);
}

static int64_t read_rtc(void *host UNUSED) {
    return microseconds(CLOCK_REALTIME);
}

static uint32_t read_seed(void *host) {
    return (uint32_t)read_rtc(host);
}

static bool read_entropy(void *host UNUSED, void *bytes, size_t size) {
    const size_t most = 256;
    for (size_t done = 0; done < size; done += most) {
        if (getentropy((char *)bytes + done, size - done < most ? size - done : most))
            return false;
    }
    return true;
}

static void write_stream(void *host UNUSED, KilnStream stream, const void *bytes, size_t size) {
    if (stream != KILN_STREAM_OUTPUT)
        fflush(stdout);
    fwrite(bytes, 1, size, stream == KILN_STREAM_OUTPUT ? stdout : stderr);
}

static int32_t read_input(void *host UNUSED, void *bytes, uint32_t size) {
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) <= 0) {
        awaits_input = true;
        return 0;
    }
    ssize_t count = read(STDIN_FILENO, bytes, size);
    return count > 0 ? (int32_t)count : -1;
}

static void wait_for_work(void *host UNUSED, int64_t timeout_us) {
    fflush(stdout);
    struct pollfd sources[] = {{wake_pipe[0], POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    int64_t milliseconds = timeout_us > 0 ? (timeout_us - 1) / 1000 + 1 : 0;
    poll(sources, awaits_input ? 2 : 1, milliseconds < INT_MAX ? (int)milliseconds : INT_MAX);
    if (sources[1].revents) {
        awaits_input = false;
        kiln_wake(&runtime);
    }
    for (char bytes[16]; read(wake_pipe[0], bytes, sizeof bytes) > 0;)
        continue;
}

static void yield_for_input(void *host) {
    fflush(stdout);
    if (awaits_input)
        wait_for_work(host, 0);
}

static void wake(void *host UNUSED) {
    /* If the pipe is full, a wake is latched already. */
    if (write(wake_pipe[1], "", 1) < 0)
        return;
}

static const KilnPlatform platform = {
    .monotonic_us = read_monotonic,
    .random = read_seed,
    .yield = yield_for_input,
    .write = write_stream,
    .rtc_us = read_rtc,
    .entropy = read_entropy,
    .wait = wait_for_work,
    .wake = wake,
    .read = read_input,
};

/* ---- Reports ---- */

static void collect_text(void *stream, const void *text, size_t size) {
    fwrite(text, 1, size, stream);
}

static void report_failure(KilnApp *app, JSValue error) {
    Report report = {
        .app = (uintptr_t)app->options.opaque,
        .out_of_memory = JS_IsOutOfMemory(app->ctx, error),
    };
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    require(stream, "describing an error");
    JS_WriteError(app->ctx, error, collect_text, stream);
    fputc('\n', stream);
    fclose(stream);
    report.text_size = size;
    fflush(stdout);
    fwrite(&report, sizeof report, 1, reports);
    fwrite(text, 1, size, reports);
    free(text);
}

static void report_figures(const KilnApp *app) {
    Report report = {
        .app = (uintptr_t)app->options.opaque,
        .cpu_us = (uint64_t)app->cpu_us,
        .state = app->state,
        .starts = app->starts,
        .failures = app->failures,
        .link_bytes = JS_LinkDataSize(app->options.image, app->options.image_size),
    };
    if (app->ctx) {
        JSMemoryUsage usage;
        JS_GetMemoryUsage(app->ctx, &usage);
        report.collections = usage.collections;
        JS_GC(app->ctx);
        JS_GetMemoryUsage(app->ctx, &usage);
        report.live_bytes = usage.used;
    }
    fwrite(&report, sizeof report, 1, reports);
}

static void on_event(KilnApp *app, KilnEvent event) {
    if (event == KILN_APP_ENDED)
        report_figures(app);
}

/* ---- The job ---- */

/* It is zeroed, has a byte to spare for a NUL, and lasts as long as the process. */
static void *allocate(size_t size) {
    void *memory = calloc(size + 1, 1);
    require(memory, "allocating an app's memory");
    return memory;
}

static uint32_t next_number(void) {
    uint32_t number;
    require(fread(&number, sizeof number, 1, job) == 1, "reading the job");
    return number;
}

static void *next_bytes(size_t size) {
    void *bytes = allocate(size);
    require(fread(bytes, 1, size, job) == size, "reading the job");
    return bytes;
}

static void add_app(uintptr_t index) {
    KilnAppOptions options = {.opaque = (void *)index};
    options.name = next_bytes(next_number());
    options.environment = next_bytes(next_number());
    options.image_size = next_number();
    options.image = next_bytes(options.image_size);
    options.link_data = allocate(JS_LinkDataSize(options.image, options.image_size));
    options.heap_size = next_number() + JS_HOST_OVERHEAD;
    options.heap = allocate(options.heap_size);
    options.mailbox_size = next_number();
    options.mailbox = allocate(options.mailbox_size);
    options.grace_ms = next_number();
    options.sleep_ms = next_number();
    options.on_failure = (uint8_t)next_number();
    options.priority = (uint8_t)next_number();
    options.rights = (uint8_t)next_number();
    require(kiln_add_app(&runtime, allocate(sizeof(KilnApp)), &options), "adding an app");
}

int main(int argc, char **argv) {
    require(argc == 2 && (job = fopen(argv[1], "rb")), "opening the job");
    require((reports = fdopen(REPORT_DESCRIPTOR, "wb")), "opening the reports");
    require(pipe(wake_pipe) == 0, "making a pipe");
    fcntl(REPORT_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    fcntl(wake_pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(wake_pipe[1], F_SETFL, O_NONBLOCK);
    /* What was written before a crash in a native function must not be lost. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    setvbuf(reports, NULL, _IONBF, 0);

    const KilnOptions options = {
        .platform = &platform,
        .simulated_clock = next_number(),
        .batch = true,
        .on_event = on_event,
        .on_error = report_failure,
    };
    kiln_create(&runtime, &options);
    for (uint32_t i = 0, count = next_number(); i < count; i++)
        add_app(i);
    kiln_run(&runtime);
    for (const KilnApp *app = runtime.apps; app; app = app->next)
        report_figures(app);
    kiln_destroy(&runtime);
    return 0;
}
