/* The apps that have heaps: starting them, and acting on how their runs end.
 *
 * The runtime's hooks only take notes. Whatever adds or removes an app waits for kn_tend_residents,
 * between two steps. */
#include "firmware.h"

/* A slice is short enough, for a lone app too, that the link is served well within its window. */
#define RESIDENT_BUDGET 10000

const char *kn_source_name(KnSource source) {
    static const char *const names[] = {"deployed", "trial", "reload", "temporary"};
    return names[source];
}

KnResident *kn_find_resident(const KnFirmware *firmware, const char *name) {
    KilnApp *app = firmware->runtime->apps;
    while (app && strcmp(app->options.name, name) != 0)
        app = app->next;
    return (KnResident *)app;
}

/* ---- The runtime's hooks ---- */

/* The device's variables come first, so that the app's own replace them. */
static bool load_environment(KnFirmware *firmware, KnResident *resident) {
    const KilnStore *store = &firmware->store;
    uint32_t shared = kiln_store_environment(store, "", NULL, 0);
    uint32_t own = kiln_store_environment(store, resident->name, NULL, 0);
    kn_give_back(firmware, resident->environment);
    resident->app.options.environment = resident->environment =
        kn_take_memory(firmware, shared - 1 + own);
    if (!resident->environment)
        return false;
    kiln_store_environment(store, "", resident->environment, shared);
    kiln_store_environment(store, resident->name, resident->environment + shared - 1, own);
    return true;
}

static void note_start(KnFirmware *firmware, KnResident *resident) {
    KilnApp *app = &resident->app;
    resident->held = false;
    kn_free_lines(resident);
    if (!app->options.image) {
        app->phase = KN_PHASE_TURN;
        app->result.val = JS_UNDEFINED;
    }
    kn_log_event(firmware, KILN_RECORD_STARTED, resident->name, kn_source_name(resident->source));
    if (!load_environment(firmware, resident)) {
        JS_ThrowOutOfMemory(app->ctx);
        kiln_fail_app(app, JS_GetException(app->ctx));
    }
}

static void note_end(KnFirmware *firmware, KnResident *resident) {
    const KilnApp *app = &resident->app;
    resident->ended = true;
    resident->ended_as = app->state;
    const KilnApp *cause = app->runtime->current;
    if (resident->source == KN_SOURCE_TRIAL && app->state == KILN_STOPPED && cause &&
        cause != app) {
        /* It has not shown that it works. */
        resident->ended_as = KILN_FAILED;
        strcpy(resident->failure, "another app stopped it during its trial");
    }
    kn_end_lines(resident);
    if (app->state == KILN_FAILED)
        kn_log_event(firmware, KILN_RECORD_FAILED, resident->name, resident->failure);
    else if (app->state == KILN_FINISHED)
        kn_log_event(firmware, KILN_RECORD_FINISHED, resident->name, "");
    else if (!firmware->leaving || resident->source == KN_SOURCE_TEMPORARY)
        kn_log_event(firmware, KILN_RECORD_STOPPED, resident->name, "");
}

static void note_event(KilnApp *app, KilnEvent event) {
    KnFirmware *firmware = kn_firmware_of(app);
    KnResident *resident = (KnResident *)app;
    /* A trial counts from the app's first slice, since a boot may be long in checking the others.
     */
    if (event == KILN_APP_LOADED && resident->trial_due == KILN_NEVER)
        resident->trial_due = kn_uptime(firmware) + firmware->device.trial_ms * KN_MILLISECOND;
    else if (event == KILN_APP_STARTED)
        note_start(firmware, resident);
    else if (event == KILN_APP_ENDED)
        note_end(firmware, resident);
}

static void note_error(KilnApp *app, JSValue error) {
    kn_log_error(app, KILN_RECORD_REPORT, error);
    kn_summarize_error(app->ctx, error, ((KnResident *)app)->failure);
}

static void note_output(KilnApp *app, KilnStream stream, const void *bytes, size_t size) {
    kn_log_text(kn_firmware_of(app), (KilnRecordKind)stream, app->options.name, bytes, size);
}

static void note_reset(KilnApp *cause, int64_t sleep_us) {
    KnFirmware *firmware = kn_firmware_of(cause);
    bool failed = cause->state == KILN_FAILED, sleeps = sleep_us >= 0;
    for (KilnApp *app = firmware->runtime->apps; app; app = app->next) {
        KnResident *resident = (KnResident *)app;
        if (resident->source == KN_SOURCE_TRIAL && sleeps &&
            (app == cause || app->phase > KN_PHASE_MAIN))
            kn_confirm(resident);
    }
    if (failed && !sleeps)
        kn_count_crash(firmware, cause->options.name, ((KnResident *)cause)->failure);
    if (sleeps && !failed)
        kn_forget_crashes(firmware);
    kn_leave(firmware, sleep_us);
}

void kn_create_runtime(KnFirmware *firmware) {
    kiln_create(firmware->runtime, &(KilnOptions){
                                       .platform = firmware->device.platform,
                                       .host = firmware->device.host,
                                       .budget = RESIDENT_BUDGET,
                                       .on_event = note_event,
                                       .on_error = note_error,
                                       .on_output = note_output,
                                       .on_reset = note_reset,
                                       .attach_compiled = firmware->device.attach_compiled,
                                   });
}

/* ---- Coming and going ---- */

/* A lone app has every right, and a REPL or a test beside it does not change that. */
static void grant_rights(const KnFirmware *firmware) {
    uint32_t lasting = 0;
    for (const KilnApp *app = firmware->runtime->apps; app; app = app->next)
        lasting += ((const KnResident *)app)->source != KN_SOURCE_TEMPORARY;
    for (KilnApp *app = firmware->runtime->apps; app; app = app->next) {
        const KnResident *resident = (KnResident *)app;
        bool lone = lasting == 1 && resident->source != KN_SOURCE_TEMPORARY;
        app->options.rights = lone ? KILN_RIGHT_DEVICE | KILN_RIGHT_APPS : resident->rights;
    }
}

bool kn_erase_app_data(KnFirmware *firmware, const char *name) {
    const KilnDevice *device = &firmware->device;
    const KilnFileSystem *systems[] = {device->platform->files, device->platform->values};
    kiln_forget_retained(device->retained, device->retained_count, name);
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        if (systems[i] && systems[i]->erase(systems[i]->context, name) < 0)
            return kn_refuse(firmware, KILN_STATUS_FAILED, "cannot erase the data of %s", name);
    }
    return true;
}

KnResident *kn_start_resident(KnFirmware *firmware, const KnPackage *package,
                              const KilnAppSlot *slot, KnSource source) {
    const KilnDevice *device = &firmware->device;
    KilnAppOptions options = package->options;
    /* A run that was cut off may have left data. */
    if (source == KN_SOURCE_TEMPORARY && !kn_erase_app_data(firmware, options.name))
        return NULL;
    options.heap = kn_take_heap(firmware, options.heap_size);
    KnResident *resident =
        options.heap ? kn_take_memory(firmware, sizeof *resident + options.mailbox_size) : NULL;
    if (!resident || !kn_has_spare_memory(firmware)) {
        kn_give_back(firmware, resident);
        kn_give_back(firmware, options.heap);
        return NULL;
    }
    *resident =
        (KnResident){.source = (uint8_t)source, .rights = options.rights, .trial_due = KILN_NEVER};
    strcpy(resident->name, options.name);
    if (slot)
        resident->slot = *slot;

    options.name = options.data_folder = resident->name;
    options.heap_size += JS_HOST_OVERHEAD;
    options.mailbox = (uint8_t *)(resident + 1);
    options.library = device->library;
    options.retained =
        kiln_claim_retained(device->retained, device->retained_count, resident->name);
    options.keeps_exports = true;
    options.opaque = firmware;
    if (source == KN_SOURCE_RELOAD || source == KN_SOURCE_TEMPORARY)
        options.on_failure = KILN_FAILURE_STOPS_APP;
    /* kn_read_package has refused all that this would. */
    kiln_add_app(firmware->runtime, &resident->app, &options);
    grant_rights(firmware);
    return resident;
}

void kn_evict(KnResident *resident) {
    if (!resident)
        return;
    KnFirmware *firmware = kn_firmware_of(&resident->app);
    kiln_remove_app(&resident->app);
    /* If this fails, the next run of that name tries again. */
    if (resident->source == KN_SOURCE_TEMPORARY)
        kn_erase_app_data(firmware, resident->name);
    kn_free_lines(resident);
    kn_drop_stage(firmware, resident->stage);
    kn_give_back(firmware, resident->environment);
    kn_give_back(firmware, resident->app.options.heap);
    kn_give_back(firmware, resident);
    grant_rights(firmware);
}

void kn_evict_all(KnFirmware *firmware) {
    while (firmware->runtime->apps)
        kn_evict((KnResident *)firmware->runtime->apps);
}

/* ---- Between steps ---- */

/* Gives true if the resident has gone. */
static bool act_on_end(KnFirmware *firmware, KnResident *resident) {
    bool failed = resident->ended_as == KILN_FAILED;
    resident->ended = false;
    if (!resident->app.ctx)
        kn_free_lines(resident);
    if (resident->source == KN_SOURCE_TEMPORARY) {
        kn_evict(resident);
        return true;
    }
    if (resident->source == KN_SOURCE_TRIAL && failed) {
        char name[KN_NAME_BYTES], reason[KN_REASON_BYTES];
        kn_roll_back(firmware, strcpy(name, resident->name), strcpy(reason, resident->failure));
        kn_restore_deployed(firmware, name);
        return true;
    }
    if (resident->source == KN_SOURCE_TRIAL && resident->ended_as != KILN_STARTING)
        kn_confirm(resident);
    /* The runtime counts the failures in a row of an app that it restarts. */
    if (failed && resident->app.back_off >= KN_MOST_CRASHES) {
        kiln_stop_app(&resident->app);
        resident->app.back_off = 0;
        resident->held = true;
        kn_log_event(firmware, KILN_RECORD_SAFE_MODE, resident->name,
                     "it failed too many times in a row");
    }
    return false;
}

int64_t kn_tend_residents(KnFirmware *firmware) {
    int64_t due = KILN_NEVER;
    for (KilnApp *app = firmware->runtime->apps, *next; app; app = next) {
        KnResident *resident = (KnResident *)app;
        next = app->next;
        due = kn_sooner(due, kn_tend_line(resident));
        if (resident->ended) {
            /* Another app may have been started. */
            due = 0;
            if (act_on_end(firmware, resident))
                continue;
        }
        if (resident->source != KN_SOURCE_TRIAL || firmware->leaving)
            continue;
        due = kn_sooner(due, resident->trial_due);
        if (kn_uptime(firmware) >= resident->trial_due)
            kn_confirm(resident);
    }
    return due;
}
