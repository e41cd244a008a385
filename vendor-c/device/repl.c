/* Lines of a REPL. Each is an image of its own, which library/repl.ts runs as a job of the app. */
#include "firmware.h"
#include "line.h"

#define REPL_LEAST_SCRATCH_HEAP (4 * 1024)
#define REPL_SCRATCH_MAILBOX 1024
/* A turn that ends within this was not what the user meant to interrupt. */
#define REPL_PATIENCE_MS 100
#define REPL_MOST_ABANDONS 64
#define REPL_PROBE_TICKS 1000

static const KilnModule repl_module = {0};

/* The scratch app waits for lines for ever, and any other until its line ends. */
static void set_line_state(KnResident *resident, KnLineState state) {
    resident->repl.state = (uint8_t)state;
    resident->repl.keep_alive.keeps_alive = state != KN_LINE_NONE || !resident->app.options.image;
}

static KnResident *start_scratch_app(KnFirmware *firmware) {
    KnPackage package = {.options = {
                             .name = KN_SCRATCH_NAME,
                             .heap_size = firmware->device.repl_heap,
                             .mailbox_size = REPL_SCRATCH_MAILBOX,
                             .rights = KILN_RIGHT_DEVICE | KILN_RIGHT_APPS,
                             .survives_errors = true,
                         }};
    KnResident *resident = NULL;
    for (size_t *heap = &package.options.heap_size; !resident && *heap >= REPL_LEAST_SCRATCH_HEAP;
         *heap /= 2)
        resident = kn_start_resident(firmware, &package, NULL, KN_SOURCE_TEMPORARY);
    return resident;
}

bool kn_submit_line(KnFirmware *firmware, const char *app, KnParcel *image, bool awaits) {
    KnResident *resident = kn_find_resident(firmware, *app ? app : KN_SCRATCH_NAME);
    if (!resident && !*app && !(resident = start_scratch_app(firmware)))
        return false;
    if (!resident || resident->app.state != KILN_RUNNING)
        return kn_refuse(firmware, KILN_STATUS_NOT_FOUND, "no app %s is running", app);
    KnRepl *repl = &resident->repl;
    if (repl->state != KN_LINE_NONE)
        return kn_refuse(firmware, KILN_STATUS_FAILED, "%s is still running a line",
                         resident->name);
    if (!kiln_find_slot(&resident->app, &repl_module)) {
        kiln_add_slot(&resident->app, &repl->keep_alive, &repl_module);
        JS_AddGCRef(resident->app.ctx, &repl->shared);
    }
    image->next = repl->images;
    repl->images = image;
    repl->awaits = awaits;
    set_line_state(resident, KN_LINE_WAITING);
    return true;
}

static void close_line(KnResident *resident, KilnRecordKind kind) {
    set_line_state(resident, KN_LINE_NONE);
    resident->repl.shared.val = JS_UNDEFINED;
    /* An app that only the line kept alive can finish now. */
    resident->app.signalled = true;
    kn_log_event(kn_firmware_of(&resident->app), kind, resident->name, "");
}

static void write_line_result(void *resident, const void *bytes, size_t size) {
    const KilnApp *app = resident;
    kn_log_text(kn_firmware_of(app), KILN_RECORD_RESULT, app->options.name, bytes, size);
}

static void cut_line_off(KnResident *resident, const char *reason) {
    if (resident->repl.state == KN_LINE_NONE)
        return;
    write_line_result(resident, reason, strlen(reason));
    close_line(resident, KILN_RECORD_LINE_THREW);
}

/* Returns false with an exception. */
static bool queue_line(KnResident *resident) {
    KilnApp *app = &resident->app;
    JSContext *ctx = app->ctx;
    KnRepl *repl = &resident->repl;
    KnParcel *image = repl->images;
    JSValue shared = KN_ROM(lineRunner) == JS_UNDEFINED
                         ? JS_ThrowInternalError(ctx, "this firmware has no REPL")
                         : JS_NewArray(ctx, KN_LINE_ITEMS);
    if (JS_IsException(shared))
        return false;
    repl->shared.val = shared;
    JSValue main = JS_LoadImage(ctx, (const uint8_t *)image->words, image->size,
                                image->words + (image->size + 3) / 4);
    if (JS_IsException(main))
        return false;
    JSValue *items = kn_array_items(ctx, repl->shared.val), settled;
    JSPromiseStateEnum module = JS_PromiseState(ctx, app->result.val, &settled);
    items[KN_LINE_MAIN] = main;
    items[KN_LINE_AWAITS] = JS_NewBool(repl->awaits);
    if (module == JS_PROMISE_NONE || module == JS_PROMISE_FULFILLED)
        items[KN_LINE_EXPORTS] = module == JS_PROMISE_NONE ? app->result.val : settled;
    return kiln_queue_call(app, KN_ROM(lineRunner), repl->shared.val);
}

void kn_interrupt_line(KnResident *resident) {
    if (resident->app.ctx && resident->repl.interrupt_due == 0)
        resident->repl.interrupt_due =
            kn_uptime(kn_firmware_of(&resident->app)) + REPL_PATIENCE_MS * KN_MILLISECOND;
}

/* A loop that awaits may be caught between two of its jobs, so this tries again at other ticks. */
static void abandon_turn(KilnApp *app) {
    for (uint32_t i = 0; i < REPL_MOST_ABANDONS; i++) {
        if (app->state != KILN_RUNNING || app->phase != KN_PHASE_TURN || !app->ctx->suspended)
            return;
        JS_Abandon(app->ctx);
        kn_run_slice(app, REPL_PROBE_TICKS + i);
    }
}

int64_t kn_tend_line(KnResident *resident) {
    KilnApp *app = &resident->app;
    KnRepl *repl = &resident->repl;
    int64_t due = KILN_NEVER;
    /* The app's own image is linked as the first, and its top level gives the exports. */
    if (repl->state == KN_LINE_WAITING && app->phase > KN_PHASE_MAIN) {
        due = 0;
        set_line_state(resident, KN_LINE_RUNNING);
        if (!queue_line(resident)) {
            kn_log_error(app, KILN_RECORD_RESULT, JS_GetException(app->ctx));
            close_line(resident, KILN_RECORD_LINE_THREW);
        }
    } else if (repl->state == KN_LINE_RUNNING) {
        const JSValue *items = kn_array_items(app->ctx, repl->shared.val);
        if (items[KN_LINE_THREW] != JS_UNDEFINED) {
            due = 0;
            kn_write_string(app->ctx, items[KN_LINE_TEXT], write_line_result, resident);
            close_line(resident, items[KN_LINE_THREW] == JS_TRUE ? KILN_RECORD_LINE_THREW
                                                                 : KILN_RECORD_LINE_RETURNED);
        }
    }
    if (repl->interrupt_due == 0)
        return due;
    if (app->phase != KN_PHASE_IDLE && kn_uptime(kn_firmware_of(app)) < repl->interrupt_due)
        return kn_sooner(due, repl->interrupt_due);
    repl->interrupt_due = 0;
    abandon_turn(app);
    cut_line_off(resident, "interrupted");
    return 0;
}

void kn_end_lines(KnResident *resident) {
    resident->repl.interrupt_due = 0;
    cut_line_off(resident, "the app has ended");
}

void kn_free_lines(KnResident *resident) {
    for (KnParcel *image; (image = resident->repl.images);) {
        resident->repl.images = image->next;
        kn_give_back(kn_firmware_of(&resident->app), image);
    }
}
