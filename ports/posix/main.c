/* A whole port, for POSIX: runs each image on the command line as an app. docs/porting.md explains
 * it.
 *
 *   ./a.out [--configure TEXT] FILE.kbc... */
#define _DEFAULT_SOURCE

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "kiln_runtime.h"

enum {
    MOST_APPS = 8,
    HEAP_BYTES = 64 * 1024,
    MAILBOX_BYTES = 1024,
};

static KilnRuntime runtime;
/* A byte in the pipe is a wake that has been latched. */
static int wake_pipe[2];

static int64_t microseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static int64_t read_monotonic(void *host) {
    (void)host;
    return microseconds(CLOCK_MONOTONIC);
}

static int64_t read_rtc(void *host) {
    (void)host;
    return microseconds(CLOCK_REALTIME);
}

static uint32_t read_random(void *host) {
    return (uint32_t)read_rtc(host);
}

static void flush_output(void *host) {
    (void)host;
    fflush(stdout);
}

static void write_stream(void *host, KilnStream stream, const void *bytes, size_t size) {
    (void)host;
    fwrite(bytes, 1, size, stream == KILN_STREAM_OUTPUT ? stdout : stderr);
}

static void wait_for_wake(void *host, int64_t timeout_us) {
    (void)host;
    struct pollfd wakes = {.fd = wake_pipe[0], .events = POLLIN};
    int64_t milliseconds = (timeout_us - 1) / 1000 + 1;
    poll(&wakes, 1, milliseconds < INT_MAX ? (int)milliseconds : INT_MAX);
    for (char bytes[16]; read(wake_pipe[0], bytes, sizeof bytes) > 0;)
        continue;
}

static void wake(void *host) {
    (void)host;
    /* If the pipe is full, a wake is latched already. */
    if (write(wake_pipe[1], "", 1) < 0)
        return;
}

static const KilnPlatform platform = {
    .monotonic_us = read_monotonic,
    .random = read_random,
    .yield = flush_output,
    .write = write_stream,
    .rtc_us = read_rtc,
    .wait = wait_for_wake,
    .wake = wake,
};

/* A signal is this port's interrupt. */
static void stop_on_signal(int number) {
    (void)number;
    kiln_stop(&runtime);
}

static _Noreturn void give_up(const char *subject, const char *problem) {
    fprintf(stderr, "%s: %s\n", subject, problem);
    exit(2);
}

static void add_app(KilnAppOptions options, const char *path) {
    static struct {
        KilnApp app;
        uint64_t heap[(HEAP_BYTES + JS_HOST_OVERHEAD) / 8];
        uint8_t mailbox[MAILBOX_BYTES];
    } places[MOST_APPS];
    static int count;
    if (count == MOST_APPS)
        give_up(path, "there are too many apps");
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) < 0)
        give_up(path, "it cannot be opened");
    options.image_size = (size_t)status.st_size;
    options.image = mmap(NULL, options.image_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    options.name = path;
    options.heap = places[count].heap;
    options.heap_size = sizeof places[count].heap;
    options.mailbox = places[count].mailbox;
    options.mailbox_size = MAILBOX_BYTES;
    if (options.image == MAP_FAILED || !kiln_add_app(&runtime, &places[count++].app, &options))
        give_up(path, "it cannot be loaded");
}

int main(int argc, char **argv) {
    if (pipe(wake_pipe) < 0)
        give_up(argv[0], "there is no pipe");
    fcntl(wake_pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(wake_pipe[1], F_SETFL, O_NONBLOCK);
    kiln_create(&runtime, &(KilnOptions){.platform = &platform});
    signal(SIGTERM, stop_on_signal);

    KilnAppOptions options = {0};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--configure") != 0)
            add_app(options, argv[i]);
        else if (++i == argc || kiln_configure(&options, argv[i]) != 0)
            give_up("--configure", "it takes lines such as priority=2");
    }
    kiln_run(&runtime);

    int status = 0;
    for (const KilnApp *app = runtime.apps; app; app = app->next)
        status |= app->failures > 0;
    kiln_destroy(&runtime);
    return status;
}
