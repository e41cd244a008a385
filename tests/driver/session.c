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

static void protect_link_data(const App *app) {
    protect(app->link_data, JS_LinkDataSize(app->image, app->image_size));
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

static void report(void *opaque, const void *text, size_t size) {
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

void session_open(Session *session, const Settings *settings, Image image) {
    *session = (Session){.link_size = JS_LinkDataSize(image.bytes, image.size)};
    uint8_t *copy = map_guarded(image.size);
    memcpy(copy, image.bytes, image.size);
    protect(copy, image.size);
    session->app = (App){
        .image = copy,
        .image_size = image.size,
        .link_data = map_guarded(session->link_size),
        .protect_link_data = protect_link_data,
        .budget = settings->budget,
        .report = report,
    };

    size_t size = (size_t)settings->heap_size + JS_HOST_OVERHEAD;
    session->buffer = malloc(size);
    session->ctx = session->buffer ? JS_NewContext(session->buffer, size, &js_stdlib) : NULL;
    if (!session->ctx)
        driver_fail("cannot make a context with a heap of %u bytes", settings->heap_size);
    JS_SetContextOpaque(session->ctx, session);
    JS_SetLogFunc(session->ctx, write_output);
    JS_SetHostHooks(session->ctx, &hooks);
    if (settings->stress) {
        session->ctx->stress = true;
        JS_GC(session->ctx);
    }
}

void session_close(Session *session) {
    JS_FreeContext(session->ctx);
    free(session->buffer);
    unmap_guarded(session->app.image, session->app.image_size);
    unmap_guarded(session->app.link_data, session->link_size);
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
