/* Runs the apps that the host has put in memory, reports on them, and powers off. */
#include <string.h>

#include "board.h"
#include "kiln_io.h"
#include "kiln_runtime.h"

#define STACK_PAINT 0x5ac3a53c
/* The machine runs an instruction a nanosecond. */
#define SLICE_US 80

extern const Job __job;
extern const char __flash[], __data_source_end[], __ram[];
extern uint32_t __heap_start[];

static KilnRuntime runtime;
static uint32_t link_bytes;
static uintptr_t ram_end;
/* Spent on figures for the host. */
static uint64_t reporting_instructions;

static uint64_t instructions(void) {
    return board_instructions() - reporting_instructions;
}

/* ---- The platform ---- */

static int64_t read_uptime(void *host) {
    (void)host;
    return board_uptime();
}

static int64_t read_date(void *host) {
    (void)host;
    return board_date();
}

/* The machine has no entropy, and its runs should repeat. */
static uint32_t next_random(void *host) {
    static uint32_t count;
    (void)host;
    return count++;
}

static void yield_to_nothing(void *host) {
    (void)host;
}

static void write_stream(void *host, KilnStream stream, const void *bytes, size_t size) {
    (void)host;
    board_send(stream == KILN_STREAM_OUTPUT ? FRAME_STDOUT : FRAME_STDERR, bytes, size);
}

/* No interrupt here makes work for an app, so there is no wake. */
static void sleep_for(void *host, int64_t timeout_us) {
    (void)host;
    board_sleep(timeout_us);
}

/* The machine's memory starts as zeros, and has a spare megabyte after the apps'. */
static void *allocate_board(void *host, size_t size) {
    (void)host;
    (void)size;
    return (void *)ram_end;
}

static void free_nothing(void *host, void *memory) {
    (void)host;
    (void)memory;
}

static const KilnIo simulated_io = {.allocate = allocate_board, .free = free_nothing};

static const KilnPlatform platform = {
    .monotonic_us = read_uptime,
    .random = next_random,
    .yield = yield_to_nothing,
    .write = write_stream,
    .rtc_us = read_date,
    .wait = sleep_for,
    .io = &simulated_io,
};

/* ---- Reports ---- */

static void write_uncaught(void *opaque, const void *text, size_t size) {
    (void)opaque;
    board_send(FRAME_UNCAUGHT, text, size);
}

static void report_failure(KilnApp *app, JSValue error) {
    JS_WriteError(app->ctx, error, write_uncaught, NULL);
    Failure failure = {(uintptr_t)app->options.opaque, JS_IsOutOfMemory(app->ctx, error)};
    board_send(FRAME_FAILURE, &failure, sizeof failure);
}

static void report_app(const KilnApp *app) {
    uint64_t start = board_instructions();
    AppReport report = {
        .cpu_us = app->cpu_us,
        .app = (uintptr_t)app->options.opaque,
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
    board_send(FRAME_APP, &report, sizeof report);
    reporting_instructions += board_instructions() - start;
}

static void on_event(KilnApp *app, KilnEvent event) {
    if (event == KILN_APP_ENDED)
        report_app(app);
}

/* The stack can grow over picolibc's heap, which nothing uses. __heap_end is no bound: the linker
 * script sets it before it has seen __stack_size. */
static uint32_t deepest_stack_use(const uint32_t *top) {
    const volatile uint32_t *word = __heap_start;
    while (*word == STACK_PAINT)
        word++;
    return (uint32_t)(top - (const uint32_t *)word) * sizeof *word;
}

/* ---- Running ---- */

static void *take_memory(uintptr_t *next, size_t size) {
    void *memory = (void *)*next;
    *next += (size + 7) & ~7u;
    return memory;
}

/* Returns the end of the RAM that they take. */
static uintptr_t add_apps(void) {
    uintptr_t ram = __job.ram;
    for (uint32_t i = 0; i < __job.app_count; i++) {
        const JobApp *job = &__job.apps[i];
        KilnAppOptions options = {
            .name = job->name,
            .image = job->image,
            .image_size = job->image_size,
            .link_data = (void *)(__job.link_data + link_bytes),
            .heap = take_memory(&ram, job->heap_size),
            .heap_size = job->heap_size,
            .environment = job->environment,
            .mailbox_size = job->mailbox_size,
            .grace_ms = job->grace_ms,
            .sleep_ms = job->sleep_ms,
            .on_failure = job->on_failure,
            .priority = job->priority,
            .rights = job->rights,
            .opaque = (void *)i,
        };
        options.mailbox = take_memory(&ram, job->mailbox_size);
        link_bytes += JS_LinkDataSize(job->image, job->image_size);
        if (link_bytes > __job.ram - __job.link_data - BOARD_PAGE_SIZE) {
            board_send(FRAME_NO_ROOM, NULL, 0);
            board_stop();
        }
        /* The host has checked the options, so this cannot fail. */
        kiln_add_app(&runtime, take_memory(&ram, sizeof(KilnApp)), &options);
    }
    return ram;
}

static JS_BOOL write_link_data(void *link_data, size_t offset, const void *bytes, size_t size) {
    memcpy((char *)link_data + offset, bytes, size);
    return true;
}

/* What a device does once, at a deploy. An image that is refused fails again when it is loaded. */
static void link_apps(void) {
    bool all = true;
    for (KilnApp *app = runtime.apps; app; app = app->next) {
        KilnAppOptions *options = &app->options;
        void *link_data = (void *)options->link_data;
        options->linked = !JS_IsException(JS_LinkImage(
            app->ctx, options->image, options->image_size, link_data, write_link_data, link_data));
        all &= options->linked;
    }
    if (all)
        board_protect(REGION_LINK_DATA, __job.link_data, __job.link_data + link_bytes);
}

/* Returns the instructions of the longest step. */
static uint32_t run_timing_steps(void) {
    uint32_t longest = 0;
    for (;;) {
        uint64_t start = instructions();
        int64_t wait = kiln_step(&runtime);
        uint32_t length = (uint32_t)(instructions() - start);
        longest = length > longest ? length : longest;
        if (wait == KILN_DONE)
            return longest;
        kiln_wait(&runtime, wait);
    }
}

/* The C of --aot defines this. */
__attribute__((weak)) JS_BOOL kiln_attach_compiled(JSContext *ctx);

int main(void) {
    board_start();
    board_protect(REGION_JOB, (uintptr_t)&__job, __job.link_data);
    uint32_t *stack_top;
    __asm__ volatile("mv %0,sp" : "=r"(stack_top));
    for (volatile uint32_t *word = __heap_start; word < stack_top; word++)
        *word = STACK_PAINT;
    if (__job.sample_period)
        board_start_sampling(__job.sample_period);

    const KilnOptions options = {
        .platform = &platform,
        .slice_us = SLICE_US,
        .simulated_clock = __job.simulated_clock,
        .batch = true,
        .on_event = on_event,
        .on_error = report_failure,
        .attach_compiled = kiln_attach_compiled,
    };
    Result result = {.flash_bytes = (uint32_t)(__data_source_end - __flash)};
    uint64_t start = instructions();
    kiln_create(&runtime, &options);
    ram_end = add_apps();
    result.link_instructions = instructions();
    link_apps();
    result.link_instructions = instructions() - result.link_instructions;
    if (__job.app_count > 1)
        result.longest_slice = run_timing_steps();
    else
        kiln_run(&runtime);
    result.instructions = instructions() - start;

    board_stop_sampling();
    for (const KilnApp *app = runtime.apps; app; app = app->next)
        report_app(app);
    kiln_destroy(&runtime);
    result.stack_bytes = deepest_stack_use(stack_top);
    result.ram_bytes = ram_end - __job.ram + ((char *)__heap_start - __ram) + result.stack_bytes;
    board_send(FRAME_RESULT, &result, sizeof result);
    board_stop();
}
