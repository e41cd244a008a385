/* The life of one app: its start, its slices, its failure and its end. */
#include "runtime.h"

#define APP_FIRST_BUDGET 64
#define APP_MOST_DOUBLINGS 6
/* An app that lasts this long is no longer failing in a row. */
#define APP_STABLE_US 60000000

/* ---- The engine's hooks ---- */

static void write_stream(KilnApp *app, KilnStream stream, const void *bytes, size_t size) {
    const KilnOptions *options = &app->runtime->options;
    if (options->on_output)
        options->on_output(app, stream, bytes, size);
    else
        options->platform->write(options->host, stream, bytes, size);
}

static void write_app_output(void *app, const void *bytes, size_t size) {
    write_stream(app, KILN_STREAM_OUTPUT, bytes, size);
}

static void write_app_errors(void *app, const void *bytes, size_t size) {
    write_stream(app, KILN_STREAM_ERRORS, bytes, size);
}

static void write_app_log(void *app, const void *bytes, size_t size) {
    write_stream(app, KILN_STREAM_LOG, bytes, size);
}

static double read_app_date(void *app) {
    return kn_float_from_long(kn_whole_milliseconds(kiln_date(((KilnApp *)app)->runtime)));
}

static double read_app_uptime(void *opaque) {
    const KilnApp *app = opaque;
    return kn_exact_milliseconds(kiln_now(app->runtime) - app->started);
}

static const JSHostHooks app_hooks = {
    .now = read_app_date,
    .monotonic = read_app_uptime,
    .write_error = write_app_errors,
};

/* ---- Starting and ending ---- */

static void announce(KilnApp *app, KilnEvent event) {
    const KilnRuntime *runtime = app->runtime;
    if (runtime->options.on_event && !runtime->destroying)
        runtime->options.on_event(app, event);
}

static bool has_ended(const KilnApp *app) {
    return app->state != KILN_RUNNING && app->state != KILN_PAUSED;
}

static void release_if_ended(KilnApp *app) {
    if (!app->ctx || app->busy || !has_ended(app))
        return;
    app->busy = true;
    JS_Abandon(app->ctx);
    app->result.val = JS_UNDEFINED;
    announce(app, KILN_APP_ENDED);
    for (KilnSlot *slot; (slot = app->slots);) {
        app->slots = slot->next;
        if (slot->module->release)
            slot->module->release(app, slot);
    }
    JS_FreeContext(app->ctx);
    app->ctx = NULL;
    app->busy = false;
}

void kn_end_app(KilnApp *app, KilnState state, int64_t due) {
    app->state = state;
    app->due = due;
    release_if_ended(app);
}

static bool start_app(KilnApp *app) {
    const KilnAppOptions *options = &app->options;
    const KilnOptions *shared = &app->runtime->options;
    JSContext *ctx = JS_NewContext(options->heap, options->heap_size,
                                   options->library ? options->library : &js_stdlib);
    if (!ctx)
        return false;
    ctx->app = ctx->opaque = app;
    ctx->write = write_app_output;
    ctx->hooks = &app_hooks;
    uint64_t seed = shared->platform->random(shared->host);
    JS_SetRandomSeed(ctx, seed << 32 | shared->platform->random(shared->host));
    JS_AddGCRef(ctx, &app->result);

    app->ctx = ctx;
    app->state = KILN_RUNNING;
    app->phase = KN_PHASE_LOAD;
    app->awaited = app->mail_bytes = 0;
    app->budget = APP_FIRST_BUDGET;
    app->due = KILN_NEVER;
    app->started = kiln_now(app->runtime);
    app->starts++;
    app->busy = true;
    announce(app, KILN_APP_STARTED);
    app->busy = false;
    release_if_ended(app);
    return true;
}

bool kiln_add_app(KilnRuntime *runtime, KilnApp *app, const KilnAppOptions *options) {
    *app = (KilnApp){.options = *options, .runtime = runtime};
    if (!options->name)
        app->options.name = "app";
    if (!options->priority)
        app->options.priority = 1;
    KilnApp **end = &runtime->apps;
    while (*end)
        end = &(*end)->next;
    *end = app;
    if (options->priority <= KILN_MAX_PRIORITY && start_app(app))
        return true;
    *end = NULL;
    return false;
}

void kiln_pause_app(KilnApp *app) {
    if (app->state == KILN_RUNNING)
        app->state = KILN_PAUSED;
}

void kiln_resume_app(KilnApp *app) {
    if (app->state == KILN_PAUSED)
        app->state = KILN_RUNNING;
}

void kiln_stop_app(KilnApp *app) {
    kn_end_app(app, KILN_STOPPED, KILN_NEVER);
}

void kiln_restart_app(KilnApp *app) {
    kn_end_app(app, KILN_STARTING, 0);
}

/* ---- Failing ---- */

void kn_reset_device(KilnApp *cause, int64_t sleep_us) {
    KilnRuntime *runtime = cause->runtime;
    const KilnPlatform *platform = runtime->options.platform;
    if (runtime->options.on_reset)
        runtime->options.on_reset(cause, sleep_us);
    else if (sleep_us < 0 && platform->restart)
        platform->restart(runtime->options.host);
    else if (sleep_us >= 0 && platform->deep_sleep)
        platform->deep_sleep(runtime->options.host, sleep_us);
    runtime->reset_reason = sleep_us < 0 ? "software" : "deep-sleep";
    int64_t due = sleep_us < 0 ? 0 : kiln_now(runtime) + sleep_us;
    for (KilnApp *app = runtime->apps; app; app = app->next)
        kn_end_app(app, KILN_STARTING, due);
}

void kn_revive_app(KilnApp *app) {
    const KilnAppOptions *options = &app->options;
    if (app->state == KILN_STARTING || options->on_failure == KILN_FAILURE_RESTARTS_APP)
        start_app(app);
    else if (options->on_failure == KILN_FAILURE_RESTARTS_DEVICE)
        kn_reset_device(app, -1);
    else
        kn_reset_device(app, (options->sleep_ms ? options->sleep_ms : 60000) * 1000LL);
}

static void report_failure(KilnApp *app, JSValue error) {
    if (app->runtime->options.on_error) {
        app->runtime->options.on_error(app, error);
        return;
    }
    write_app_log(app, app->options.name, strlen(app->options.name));
    write_app_log(app, ": ", 2);
    JS_WriteError(app->ctx, error, write_app_log, app);
}

void kiln_fail_app(KilnApp *app, JSValue error) {
    const KilnAppOptions *options = &app->options;
    int64_t now = kiln_now(app->runtime);
    if (now - app->started >= APP_STABLE_US || options->on_failure != KILN_FAILURE_RESTARTS_APP)
        app->back_off = 0;
    int64_t grace = (options->grace_ms ? options->grace_ms : 1000) * 1000LL << app->back_off;
    app->back_off += app->back_off < APP_MOST_DOUBLINGS;
    app->failures++;
    bool was_busy = app->busy;
    app->busy = true;
    kn_end_app(app, KILN_FAILED,
               options->on_failure == KILN_FAILURE_STOPS_APP ? KILN_NEVER : now + grace);
    report_failure(app, error);
    app->busy = was_busy;
    release_if_ended(app);
}

/* ---- Running ---- */

bool kn_expects_event(const KilnApp *app) {
    for (const KilnSlot *slot = app->slots; slot; slot = slot->next) {
        if (slot->keeps_alive)
            return true;
    }
    return (app->due != KILN_NEVER && !app->only_weak_timers) || (app->awaited & KN_AWAITS_INPUT);
}

static JSValue begin_turn(KilnApp *app, uint32_t budget) {
    JSContext *ctx = app->ctx;
    bool signalled = app->signalled;
    app->phase = KN_PHASE_TURN;
    if (signalled) {
        app->signalled = false;
        app->awaited = 0;
        for (KilnSlot *slot = app->slots; slot; slot = slot->next) {
            if (slot->module->poll && !slot->module->poll(app, slot))
                return JS_EXCEPTION;
        }
    }
    if (JS_StackCheck(ctx, 3))
        return JS_EXCEPTION;
    JS_PushArg(ctx, JS_NewBool(signalled));
    JS_PushArg(ctx, KN_ROM(runTurn));
    JS_PushArg(ctx, JS_UNDEFINED);
    return JS_CallBudget(ctx, 1, budget);
}

static JSValue run_phase(KilnApp *app, uint32_t budget) {
    JSContext *ctx = app->ctx;
    const KilnAppOptions *options = &app->options;
    if (ctx->suspended)
        return JS_Resume(ctx, budget);
    if (app->phase == KN_PHASE_LOAD && options->linked)
        return JS_LoadLinkedImage(ctx, options->image, options->image_size, options->link_data);
    if (app->phase == KN_PHASE_LOAD)
        return JS_LoadImage(ctx, options->image, options->image_size, options->link_data);
    if (app->phase != KN_PHASE_MAIN)
        return begin_turn(app, budget);
    return JS_RunBudget(ctx, app->result.val, budget);
}

/* Takes the result of a phase. Returns false with an exception. */
static bool complete_phase(KilnApp *app, JSValue result) {
    JSContext *ctx = app->ctx;
    switch (app->phase++) {
    case KN_PHASE_LOAD:
        app->result.val = result;
        if (app->runtime->options.attach_compiled)
            app->runtime->options.attach_compiled(ctx);
        announce(app, KILN_APP_LOADED);
        return true;
    case KN_PHASE_MAIN:
        /* A module that awaits gives a promise. If it is rejected, the jobs throw its reason. */
        app->result.val = app->options.keeps_exports || kn_class_of(ctx, result) == JS_CLASS_PROMISE
                              ? result
                              : JS_UNDEFINED;
        return true;
    }
    if (app->signalled || app->awaited || kn_expects_event(app))
        return true;
    if (JS_PromiseState(ctx, app->result.val, NULL) == JS_PROMISE_PENDING) {
        JS_ThrowError(ctx, JS_CLASS_ERROR, "the program awaits a promise that never settles");
        return false;
    }
    kn_end_app(app, KILN_FINISHED, KILN_NEVER);
    return true;
}

bool kn_run_slice(KilnApp *app, uint32_t budget) {
    app->busy = true;
    app->runtime->current = app;
    JSValue result = run_phase(app, budget);
    if (!has_ended(app) && result != JS_SUSPENDED &&
        (JS_IsException(result) || !complete_phase(app, result))) {
        JSValue error = JS_GetException(app->ctx);
        if (app->options.survives_errors && !JS_IsOutOfMemory(app->ctx, error))
            report_failure(app, error);
        else
            kiln_fail_app(app, error);
    }
    app->runtime->current = NULL;
    app->busy = false;
    release_if_ended(app);
    return result == JS_SUSPENDED;
}

/* ---- For native modules ---- */

KilnApp *kiln_app_of(JSContext *ctx) {
    return ctx->app;
}

void kiln_add_slot(KilnApp *app, KilnSlot *slot, const KilnModule *module) {
    *slot = (KilnSlot){.module = module, .next = app->slots};
    app->slots = slot;
}

KilnSlot *kiln_find_slot(const KilnApp *app, const KilnModule *module) {
    KilnSlot *slot = app->slots;
    while (slot && slot->module != module)
        slot = slot->next;
    return slot;
}

bool kiln_queue_call(KilnApp *app, JSValue function, JSValue argument) {
    JSContext *ctx = app->ctx;
    if (JS_IsException(argument))
        return false;
    if (app->phase == KN_PHASE_IDLE)
        app->signalled = true;
    JSValue call = kn_tail_call(ctx, KN_ROM(queueCall), JS_UNDEFINED, 2, function, argument);
    return !JS_IsException(kn_complete(ctx, call));
}
