/* Creates, runs and destroys runtimes whose apps finish, throw and spin, with a native module that
 * owns memory. Under ASan, a slot that is never released is a leak. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

#define UNUSED __attribute__((unused))
#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : driver_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

enum {
    APP_COUNT = 3,
    TICK_COUNT = 3,
};

typedef struct {
    char output[256];
    uint32_t slots, failures;
    bool destroying;
} Record;

typedef struct {
    KilnSlot slot;
    JSGCRef listener;
    int32_t count;
} Ticker;

static Record *record_of(const KilnApp *app) {
    return app->runtime->options.host;
}

static bool poll_ticker(KilnApp *app, KilnSlot *slot) {
    Ticker *ticker = (Ticker *)slot;
    EXPECT(!record_of(app)->destroying);
    if (!slot->keeps_alive)
        return true;
    slot->keeps_alive = ++ticker->count < TICK_COUNT;
    return kiln_queue_call(app, ticker->listener.val, JS_NewInt32(app->ctx, ticker->count));
}

static void release_ticker(KilnApp *app, KilnSlot *slot) {
    record_of(app)->slots--;
    free(slot);
}

static const KilnModule ticker_module = {poll_ticker, release_ticker};

static JSValue listen_to_ticks(JSContext *ctx, JSValue *this_val UNUSED, int argc UNUSED,
                               JSValue *argv, JSValue params UNUSED) {
    KilnApp *app = kiln_app_of(ctx);
    Ticker *ticker = calloc(1, sizeof *ticker);
    EXPECT(ticker && !kiln_find_slot(app, &ticker_module));
    kiln_add_slot(app, &ticker->slot, &ticker_module);
    EXPECT(kiln_find_slot(app, &ticker_module) == &ticker->slot);
    ticker->slot.keeps_alive = true;
    *JS_AddGCRef(ctx, &ticker->listener) = argv[0];
    record_of(app)->slots++;
    return JS_UNDEFINED;
}

static JSValue import_ticker(KilnApp *app, JSValue specifier UNUSED) {
    static const JSHostHooks hooks = {.call = listen_to_ticks};
    JSContext *ctx = app->ctx;
    JS_SetHostHooks(ctx, &hooks);
    JSGCRef ref;
    JSValue *exports = JS_PushGCRef(ctx, &ref);
    *exports = JS_NewObject(ctx);
    JSValue function = JS_NewCFunctionParams(ctx, JS_CFUNCTION_host, JS_UNDEFINED);
    EXPECT(!JS_IsException(JS_SetPropertyStr(ctx, *exports, "listen", function)));
    return JS_PopGCRef(ctx, &ref);
}

static void on_event(KilnApp *app, KilnEvent event UNUSED) {
    EXPECT(!record_of(app)->destroying);
}

static void on_error(KilnApp *app, JSValue error) {
    EXPECT(JS_IsError(app->ctx, error));
    record_of(app)->failures++;
}

static int64_t read_no_clock(void *host UNUSED) {
    return 0;
}

static uint32_t read_same_seed(void *host UNUSED) {
    return 0;
}

static void yield_to_nothing(void *host UNUSED) {
}

static void keep_output(void *host, KilnStream stream UNUSED, const void *text, size_t size) {
    Record *record = host;
    EXPECT(strlen(record->output) + size < sizeof record->output);
    strncat(record->output, text, size);
}

static const KilnPlatform platform = {
    .monotonic_us = read_no_clock,
    .random = read_same_seed,
    .yield = yield_to_nothing,
    .write = keep_output,
};

static void check_configuration(void) {
    KilnAppOptions options = {0};
    EXPECT(kiln_configure(&options, "priority=3\r\n\nright=apps\non_failure=sleep\ngrace_ms=5") ==
           0);
    EXPECT(options.priority == 3 && options.rights == KILN_RIGHT_APPS && options.grace_ms == 5);
    EXPECT(options.on_failure == KILN_FAILURE_SLEEPS_DEVICE);
    EXPECT(kiln_configure(&options, "priority=17") == 1);
    EXPECT(kiln_configure(&options, "\nsleep_ms=4294967296") == 2);
    EXPECT(kiln_configure(&options, "right=apps\nright=devices") == 2);
    EXPECT(kiln_configure(&options, "colour=red") == 1);
}

/* Returns whether every app had got to its ending when the runtime was destroyed. */
static bool run_cycle(const Settings *settings, Image image, uint32_t steps) {
    static const char *const environments[] = {"ENDING=finish\0", "ENDING=throw\0",
                                               "ENDING=spin\0"};
    Record record = {0};
    KilnRuntime runtime;
    KilnApp apps[APP_COUNT];
    const KilnOptions options = {
        .platform = &platform,
        .host = &record,
        .budget = 100,
        .simulated_clock = true,
        .on_event = on_event,
        .on_error = on_error,
        .import = import_ticker,
    };
    kiln_create(&runtime, &options);
    for (int i = 0; i < APP_COUNT; i++) {
        size_t size = settings->heap_size + JS_HOST_OVERHEAD;
        const KilnAppOptions app = {
            .image = image.bytes,
            .image_size = image.size,
            .heap = malloc(size),
            .heap_size = size,
            .environment = environments[i],
        };
        EXPECT(kiln_add_app(&runtime, &apps[i], &app));
    }
    while (steps-- > 0) {
        if (kiln_step(&runtime) == KILN_NEVER)
            kiln_wake(&runtime);
    }
    bool complete = strcmp(record.output, "1,2,3\n1,2,3\n1,2,3\n") == 0 && record.failures == 1 &&
                    apps[0].state == KILN_FINISHED && apps[1].state == KILN_FAILED &&
                    apps[2].state == KILN_RUNNING && record.slots == 1;
    kiln_stop(&runtime);
    EXPECT(kiln_step(&runtime) == KILN_DONE);
    record.destroying = true;
    kiln_destroy(&runtime);
    EXPECT(record.slots == 0);
    for (int i = 0; i < APP_COUNT; i++)
        free(apps[i].options.heap);
    return complete;
}

/* The cycles stop at every point of an app's life. */
int check_runtime(const Settings *settings, Image image, uint32_t cycles) {
    const uint32_t most_steps = 50;
    check_configuration();
    EXPECT(run_cycle(settings, image, most_steps));
    for (uint32_t cycle = 0; cycle < cycles; cycle++)
        run_cycle(settings, image, cycle % most_steps);
    printf("cycles: %u\n", cycles);
    return 0;
}
