/* kiln:apps. A mailbox holds messages oldest first, each an envelope and then JSON in UTF-8. */
#include "runtime.h"

/* Of one size on every machine, so that a mailbox holds the same. */
typedef struct {
    uint32_t sender, size;
} KnEnvelope;

static KilnApp *app_at_index(const KilnRuntime *runtime, uint32_t index) {
    KilnApp *app = runtime->apps;
    while (app && index-- > 0)
        app = app->next;
    return app;
}

/* Returns NULL with an exception. */
static KilnApp *app_argument(JSContext *ctx, JSValue *name) {
    if (!kn_need_app(ctx) || kn_string_argument(ctx, name) < 0)
        return NULL;
    JSCStringBuf buffer;
    size_t length;
    const char *text = JS_ToCStringLen(ctx, &length, *name, &buffer);
    if (!text)
        return NULL;
    for (KilnApp *app = ctx->app->runtime->apps; app; app = app->next) {
        if (strlen(app->options.name) == length && memcmp(app->options.name, text, length) == 0)
            return app;
    }
    kn_throw_about(ctx, JS_CLASS_ERROR, "there is no app %", *name);
    return NULL;
}

KN_NATIVE(js_apps_name) {
    return kn_need_app(ctx) ? JS_NewString(ctx, ctx->app->options.name) : JS_EXCEPTION;
}

const char *kn_state_name(KilnState state) {
    /* In the order of KilnState. */
    static const char *const states[] = {"running", "paused",  "finished",
                                         "failed",  "stopped", "starting"};
    return states[state];
}

KN_NATIVE(js_describe_app) {
    if (!kn_need_app(ctx))
        return JS_EXCEPTION;
    const KilnApp *app = app_at_index(ctx->app->runtime, (uint32_t)kn_int_value(argv[0]));
    if (!app)
        return JS_UNDEFINED;
    JSMemoryUsage heap = {0};
    if (app->ctx)
        JS_GetMemoryUsage(app->ctx, &heap);
    JSValue *list = this_val;
    *list = kn_new_array(ctx, 8);
    kn_collect_item(ctx, list, JS_NewString(ctx, app->options.name));
    kn_collect_item(ctx, list, JS_NewString(ctx, kn_state_name(app->state)));
    kn_collect_item(ctx, list, kn_int(app->options.priority));
    kn_collect_item(ctx, list, JS_NewFloat64(ctx, kn_exact_milliseconds(app->cpu_us)));
    kn_collect_item(ctx, list, JS_NewUint32(ctx, app->options.heap_size - JS_HOST_OVERHEAD));
    kn_collect_item(ctx, list, JS_NewUint32(ctx, heap.used));
    kn_collect_item(ctx, list, JS_NewUint32(ctx, app->starts));
    kn_collect_item(ctx, list, JS_NewUint32(ctx, app->failures));
    return *list;
}

/* The magic is a KN_CONTROL constant. */
KN_NATIVE_MAGIC(js_apps_control) {
    static void (*const controls[])(KilnApp *) = {
        [KN_CONTROL_PAUSE] = kiln_pause_app,
        [KN_CONTROL_RESUME] = kiln_resume_app,
        [KN_CONTROL_STOP] = kiln_stop_app,
        [KN_CONTROL_RESTART] = kiln_restart_app,
    };
    KilnApp *target = app_argument(ctx, &argv[0]);
    if (!target)
        return JS_EXCEPTION;
    if (target != ctx->app && !kn_has_right(ctx->app, KILN_RIGHT_APPS))
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "%s lacks the right \"apps\"",
                             ctx->app->options.name);
    controls[magic](target);
    if (target == ctx->app && magic >= KN_CONTROL_STOP)
        return kn_throw_fault(ctx, KN_INTERRUPTED);
    return JS_UNDEFINED;
}

KN_NATIVE(js_post_text) {
    KilnApp *target = app_argument(ctx, &argv[0]);
    JSCStringBuf buffer;
    size_t size;
    const char *text = target ? JS_ToCStringLen(ctx, &size, argv[1], &buffer) : NULL;
    if (!text)
        return JS_EXCEPTION;
    KnEnvelope envelope = {.size = (uint32_t)size};
    uint32_t needed = sizeof envelope + envelope.size, capacity = target->options.mailbox_size;
    if (needed > capacity)
        return JS_ThrowRangeError(ctx, "the message takes %u bytes, and the mailbox of %s has %u",
                                  (unsigned)needed, target->options.name, (unsigned)capacity);
    if (!target->ctx || needed > capacity - target->mail_bytes)
        return JS_FALSE;
    for (const KilnApp *app = ctx->app->runtime->apps; app != ctx->app; app = app->next)
        envelope.sender++;
    uint8_t *end = target->options.mailbox + target->mail_bytes;
    memcpy(end, &envelope, sizeof envelope);
    memcpy(end + sizeof envelope, text, size);
    target->mail_bytes += needed;
    target->signalled = true;
    kn_charge(ctx, needed / 8);
    return JS_TRUE;
}

KN_NATIVE(js_take_message) {
    KilnApp *app = kn_need_app(ctx);
    if (!app || app->mail_bytes == 0)
        return app ? JS_UNDEFINED : JS_EXCEPTION;
    uint8_t *mailbox = app->options.mailbox;
    KnEnvelope envelope;
    memcpy(&envelope, mailbox, sizeof envelope);
    const char *sender = app_at_index(app->runtime, envelope.sender)->options.name;
    const uint8_t *text = mailbox + sizeof envelope;
    JSValue *message = this_val;
    *message = kn_new_array(ctx, 2);
    kn_collect_item(ctx, message, JS_NewString(ctx, sender));
    kn_collect_item(ctx, message, JS_NewStringLen(ctx, (const char *)text, envelope.size));
    kn_charge(ctx, app->mail_bytes / 8);
    app->mail_bytes -= sizeof envelope + envelope.size;
    memmove(mailbox, text + envelope.size, app->mail_bytes);
    return *message;
}

/* A sender is an index, which changes when an app before it goes. */
static void renumber_senders(KilnApp *app, uint32_t gone) {
    uint8_t *mailbox = app->options.mailbox;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < app->mail_bytes;) {
        KnEnvelope envelope;
        memcpy(&envelope, mailbox + at, sizeof envelope);
        uint32_t size = sizeof envelope + envelope.size;
        if (envelope.sender != gone) {
            envelope.sender -= envelope.sender > gone;
            memmove(mailbox + kept, mailbox + at, size);
            memcpy(mailbox + kept, &envelope, sizeof envelope);
            kept += size;
        }
        at += size;
    }
    app->mail_bytes = kept;
}

void kiln_remove_app(KilnApp *app) {
    kiln_stop_app(app);
    uint32_t index = 0;
    KilnApp **place = &app->runtime->apps;
    for (; *place != app; place = &(*place)->next)
        index++;
    *place = app->next;
    for (KilnApp *other = app->runtime->apps; other; other = other->next) {
        if (other->ctx)
            renumber_senders(other, index);
    }
}
