/* The loop: its clock, the choice of the next app, and sleeping.
 *
 * Each app's `turn` grows by the time that it runs, divided by its priority, and the least goes
 * next. So shares follow priorities, and nobody starves. An app that was idle rejoins at the turn
 * of the latest slice: it runs next, but has saved nothing up. */
#include "../include/kiln_io.h"
#include "runtime.h"

#define LOOP_SHARED_BUDGET 1000
#define LOOP_LONE_BUDGET 100000
#define LOOP_SLICE_US 1000
#define LOOP_SIMULATED_TICKS_PER_US 10
/* The turn that a microsecond costs at priority 1. */
#define LOOP_TURN_SCALE 4096u

int64_t kiln_now(const KilnRuntime *runtime) {
    const KilnOptions *options = &runtime->options;
    if (options->simulated_clock)
        return runtime->simulated_now;
    return options->platform->monotonic_us(options->host) - runtime->origin;
}

int64_t kiln_date(const KilnRuntime *runtime) {
    const KilnOptions *options = &runtime->options;
    if (options->platform->rtc_us && !options->simulated_clock)
        return runtime->date_offset + options->platform->rtc_us(options->host);
    return runtime->date_offset + kiln_now(runtime);
}

void kiln_create(KilnRuntime *runtime, const KilnOptions *options) {
    const KilnPlatform *platform = options->platform;
    *runtime = (KilnRuntime){.options = *options, .origin = platform->monotonic_us(options->host)};
    if (!options->slice_us)
        runtime->options.slice_us = LOOP_SLICE_US;
    if (options->simulated_clock && platform->rtc_us)
        runtime->date_offset = kn_whole_milliseconds(platform->rtc_us(options->host)) * 1000;
}

void kiln_destroy(KilnRuntime *runtime) {
    runtime->destroying = runtime->stopping = true;
    for (KilnApp *app = runtime->apps; app; app = app->next)
        kiln_stop_app(app);
    runtime->apps = NULL;
    if (runtime->board)
        runtime->options.platform->io->free(runtime->options.host, runtime->board);
    runtime->board = NULL;
}

void kiln_wake(KilnRuntime *runtime) {
    __sync_synchronize();
    runtime->woken = true;
    if (runtime->options.platform->wake)
        runtime->options.platform->wake(runtime->options.host);
}

void kiln_stop(KilnRuntime *runtime) {
    runtime->stopping = true;
    kiln_wake(runtime);
}

static void give_slice(KilnRuntime *runtime, KilnApp *app, int64_t start) {
    const KilnOptions *options = &runtime->options;
    bool lone = kn_is_lone(app);
    uint32_t most = options->budget ? options->budget
                    : lone          ? LOOP_LONE_BUDGET
                                    : LOOP_SHARED_BUDGET;
    uint32_t budget = lone || app->budget > most ? most : app->budget;
    runtime->turn = app->turn;
    bool cut_short = kn_run_slice(app, budget);
    if (cut_short)
        runtime->simulated_now += budget / LOOP_SIMULATED_TICKS_PER_US;

    int64_t elapsed = kiln_now(runtime) - start;
    app->cpu_us += elapsed;
    /* A slice too short for the clock to see still costs something. */
    app->turn += elapsed * (LOOP_TURN_SCALE / app->options.priority) + 1;
    /* Ticks differ in cost, so the budget follows what this app's have cost lately. */
    if (elapsed > options->slice_us)
        app->budget = budget / (elapsed > 4LL * options->slice_us ? 8 : 2) + 1;
    else if (cut_short && elapsed < options->slice_us / 2)
        app->budget = budget + budget / 2 + 1;
}

static bool has_work(const KilnApp *app, int64_t now) {
    return app->phase != KN_PHASE_IDLE || app->signalled || app->due <= now;
}

/* With no app ready, says how long to wait. */
static int64_t plan_wait(KilnRuntime *runtime, int64_t now) {
    int64_t due = KILN_NEVER;
    bool going_on = false, listening = false;
    for (const KilnApp *app = runtime->apps; app; app = app->next) {
        if (app->state != KILN_PAUSED && app->due < due)
            due = app->due;
        listening |= app->ctx != NULL;
        going_on |=
            app->state == KILN_STARTING || (app->state == KILN_RUNNING && kn_expects_event(app));
    }
    if (!going_on && (runtime->options.batch || (!listening && due == KILN_NEVER)))
        return KILN_DONE;
    if (due == KILN_NEVER)
        return KILN_NEVER;
    if (due > now && (!runtime->options.simulated_clock || runtime->clock_holds))
        return due - now;
    runtime->simulated_now = due > now ? due : now;
    return 0;
}

int64_t kiln_step(KilnRuntime *runtime) {
    if (runtime->stopping)
        return KILN_DONE;
    bool woken = runtime->woken;
    if (woken) {
        runtime->woken = false;
        __sync_synchronize();
    }
    if (runtime->options.simulated_clock) {
        int64_t real = runtime->options.platform->monotonic_us(runtime->options.host);
        if (runtime->clock_holds)
            runtime->simulated_now += real - runtime->stepped;
        runtime->stepped = real;
    }
    int64_t now = kiln_now(runtime);
    KilnApp *chosen = NULL;
    for (KilnApp *app = runtime->apps; app; app = app->next)
        app->signalled |= woken;
    for (KilnApp *app = runtime->apps; app; app = app->next) {
        if (!app->ctx && app->due <= now) {
            kn_revive_app(app);
            return 0;
        }
        if (app->state != KILN_RUNNING || !has_work(app, now))
            continue;
        if (app->turn < runtime->turn)
            app->turn = runtime->turn;
        if (!chosen || app->turn < chosen->turn)
            chosen = app;
    }
    if (!chosen)
        return plan_wait(runtime, now);
    give_slice(runtime, chosen, now);
    return 0;
}

void kiln_wait(KilnRuntime *runtime, int64_t time) {
    const KilnPlatform *platform = runtime->options.platform;
    if (time > 0 && platform->wait)
        platform->wait(runtime->options.host, time);
    else
        platform->yield(runtime->options.host);
}

void kiln_run(KilnRuntime *runtime) {
    for (int64_t time; (time = kiln_step(runtime)) != KILN_DONE;)
        kiln_wait(runtime, time);
}
