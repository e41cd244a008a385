/* Gives a context its memory, output and clocks. */
#define _DEFAULT_SOURCE

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "../../vendor-c/engine/context.h"
#include "driver.h"

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t size) {
    return (size + page_size() - 1) / page_size() * page_size();
}

static uint8_t *first_page(const void *memory) {
    return (uint8_t *)((uintptr_t)memory / page_size() * page_size());
}

/* The memory ends at a page that cannot be read, so running past it faults. */
static void *map_guarded(size_t size) {
    size_t padded = (size + 3) & ~(size_t)3;
    size_t usable = whole_pages(padded);
    uint8_t *pages = mmap(NULL, usable + page_size(), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + usable, page_size(), PROT_NONE))
        driver_fail("cannot map %zu bytes", size);
    return pages + usable - padded;
}

static void protect(const void *memory, size_t size) {
    if (size > 0 && mprotect(first_page(memory), whole_pages(size), PROT_READ))
        driver_fail("cannot protect %zu bytes", size);
}

static void unmap_guarded(const void *memory, size_t size) {
    munmap(first_page(memory), whole_pages(size) + page_size());
}

void session_protect_link_data(const Session *session) {
    protect(session->app.options.link_data, session->link_size);
}

static void write_output(void *opaque, const void *text, size_t size) {
    if (!((Session *)opaque)->quiet)
        fwrite(text, 1, size, stdout);
}

static void write_error(void *opaque, const void *text, size_t size) {
    if (((Session *)opaque)->quiet)
        return;
    fflush(stdout);
    fwrite(text, 1, size, stderr);
}

void session_report(void *opaque, const void *text, size_t size) {
    Session *session = opaque;
    write_error(session, text, size);
    size_t room = sizeof session->error - 1 - session->error_size;
    if (size > room)
        size = room;
    memcpy(session->error + session->error_size, text, size);
    session->error_size += size;
}

static double milliseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double read_date(void *opaque KN_UNUSED) {
    return (double)(int64_t)milliseconds(CLOCK_REALTIME);
}

static double read_monotonic(void *opaque KN_UNUSED) {
    return milliseconds(CLOCK_MONOTONIC);
}

static const JSHostHooks hooks = {
    .now = read_date,
    .monotonic = read_monotonic,
    .write_error = write_error,
};

static int64_t read_no_clock(void *host KN_UNUSED) {
    return 0;
}

static uint32_t read_same_seed(void *host KN_UNUSED) {
    return 0;
}

static void yield_to_nothing(void *host KN_UNUSED) {
}

static void write_stream(void *session, KilnStream stream, const void *text, size_t size) {
    (stream == KILN_STREAM_OUTPUT ? write_output : write_error)(session, text, size);
}

static const KilnPlatform platform = {
    .monotonic_us = read_no_clock,
    .random = read_same_seed,
    .yield = yield_to_nothing,
    .write = write_stream,
};

static void on_event(KilnApp *app, KilnEvent event) {
    Session *session = app->options.opaque;
    if (event == KILN_APP_LOADED)
        session_protect_link_data(session);
    if (event == KILN_APP_ENDED && session->runtime.options.attach_compiled &&
        session->outcome == SESSION_FINISHED && !app->ctx->compiled)
        driver_fail("the machine code is for another image");
    if (event == KILN_APP_ENDED && session->inspect)
        session->inspect(session);
}

static void on_error(KilnApp *app, JSValue error) {
    Session *session = app->options.opaque;
    JS_WriteError(app->ctx, error, session_report, session);
    session->outcome = JS_IsOutOfMemory(app->ctx, error) ? SESSION_OUT_OF_MEMORY : SESSION_THREW;
}

void session_open(Session *session, const Settings *settings, Image image) {
    *session = (Session){.link_size = JS_LinkDataSize(image.bytes, image.size)};
    uint8_t *copy = map_guarded(image.size);
    memcpy(copy, image.bytes, image.size);
    protect(copy, image.size);
    const KilnOptions options = {
        .platform = &platform,
        .host = session,
        .budget = settings->budget,
        .simulated_clock = true,
        .batch = true,
        .on_event = on_event,
        .on_error = on_error,
        .attach_compiled = settings->attach_compiled,
    };
    size_t size = (size_t)settings->heap_size + JS_HOST_OVERHEAD;
    const KilnAppOptions app = {
        .image = copy,
        .image_size = image.size,
        .link_data = map_guarded(session->link_size),
        .heap = malloc(size),
        .heap_size = size,
        .opaque = session,
    };
    kiln_create(&session->runtime, &options);
    if (!kiln_add_app(&session->runtime, &session->app, &app))
        driver_fail("cannot make a context with a heap of %u bytes", settings->heap_size);
    session->ctx = session->app.ctx;
    JS_SetContextOpaque(session->ctx, session);
    JS_SetLogFunc(session->ctx, write_output);
    JS_SetHostHooks(session->ctx, &hooks);
    if (settings->stress) {
        session->ctx->stress = true;
        JS_GC(session->ctx);
    }
}

void session_run(Session *session) {
    kiln_run(&session->runtime);
}

void session_close(Session *session) {
    const KilnAppOptions *app = &session->app.options;
    kiln_destroy(&session->runtime);
    free(app->heap);
    unmap_guarded(app->image, app->image_size);
    unmap_guarded(app->link_data, session->link_size);
}

static int count_poll(JSContext *ctx KN_UNUSED, void *opaque) {
    Session *session = opaque;
    if (session->polls_left == 0)
        return 1;
    session->polls_left--;
    return 0;
}

void session_limit(Session *session, uint32_t polls) {
    session->polls_left = polls;
    JS_SetInterruptHandler(session->ctx, count_poll);
}
