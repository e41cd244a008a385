/* Runs the one job that the host has put in memory, reports on it, and powers off. */
#include "../../app/run_app.h"
#include "board.h"

#define STACK_PAINT 0x5ac3a53c

extern const Job __job;
extern const char __flash[], __data_source_end[];
extern uint32_t __heap_end[];

static void write_output(void *opaque, const void *text, size_t size) {
    (void)opaque;
    board_send(FRAME_STDOUT, text, size);
}

static void write_error(void *opaque, const void *text, size_t size) {
    (void)opaque;
    board_send(FRAME_STDERR, text, size);
}

static void write_uncaught(void *opaque, const void *text, size_t size) {
    (void)opaque;
    board_send(FRAME_UNCAUGHT, text, size);
}

static double read_date(void *opaque) {
    (void)opaque;
    return board_date();
}

static double read_monotonic(void *opaque) {
    (void)opaque;
    return board_uptime();
}

static const JSHostHooks hooks = {
    .now = read_date,
    .monotonic = read_monotonic,
    .write_error = write_error,
};

static void protect_link_data(const App *app) {
    uintptr_t start = (uintptr_t)app->link_data;
    board_protect(REGION_LINK_DATA, start, start + JS_LinkDataSize(app->image, app->image_size));
}

/* The stack's lowest word is where picolibc's heap, which nothing uses, ends. */
static uint32_t deepest_stack_use(const uint32_t *top) {
    const volatile uint32_t *word = __heap_end;
    while (*word == STACK_PAINT)
        word++;
    return (uint32_t)(top - (const uint32_t *)word) * sizeof *word;
}

int main(void) {
    board_start();
    board_protect(REGION_JOB, (uintptr_t)&__job, __job.link_data);
    const App app = {
        .image = (const uint8_t *)__job.image,
        .image_size = __job.image_size,
        .link_data = (void *)__job.link_data,
        .protect_link_data = protect_link_data,
        .report = write_uncaught,
    };
    Result result = {
        .link_bytes = JS_LinkDataSize(app.image, app.image_size),
        .flash_bytes = (uint32_t)(__data_source_end - __flash),
    };
    if (result.link_bytes > __job.heap - __job.link_data) {
        static const char message[] = "the image's link data does not fit in the machine's flash\n";
        write_uncaught(NULL, message, sizeof message - 1);
        result.outcome = APP_THREW;
        board_send(FRAME_RESULT, &result, sizeof result);
        board_stop();
    }

    uint32_t *stack_top;
    __asm__ volatile("mv %0,sp" : "=r"(stack_top));
    for (volatile uint32_t *word = __heap_end; word < stack_top; word++)
        *word = STACK_PAINT;
    if (__job.sample_period)
        board_start_sampling(__job.sample_period);

    uint64_t start = board_instructions();
    /* The host has checked the heap's size, so this cannot fail. */
    JSContext *ctx = JS_NewContext((void *)__job.heap, __job.heap_size, &js_stdlib);
    JS_SetLogFunc(ctx, write_output);
    JS_SetHostHooks(ctx, &hooks);
    result.outcome = app_run(ctx, &app);
    result.instructions = board_instructions() - start;

    board_stop_sampling();
    JSMemoryUsage usage;
    JS_GetMemoryUsage(ctx, &usage);
    result.collections = usage.collections;
    JS_GC(ctx);
    JS_GetMemoryUsage(ctx, &usage);
    result.live_bytes = usage.used;
    result.stack_bytes = deepest_stack_use(stack_top);
    board_send(FRAME_RESULT, &result, sizeof result);
    board_stop();
}
