/* What lasts over a reset: which slot an app boots from, its trial, and the count of crashes.
 *
 * A trial leaves the active slot alone until one write promotes it. So whenever the power goes,
 * the record names a whole package: the old one, or the new one. */
#include "firmware.h"

/* In a record's flags. A boot that finds it knows that the trial ended in a reset. */
#define DEPLOY_TRIAL_RUNNING 1
/* A trial goes on after a restart that an app or a host asked for, but not for ever. */
#define DEPLOY_MOST_TRIAL_BOOTS 3

/* The names of settings. */
#define DEPLOY_ROLLED_BACK "rolled_back"
#define DEPLOY_CRASHES "crashes"
#define DEPLOY_BAKED "baked"

static bool put_record(KnFirmware *firmware, const KilnStoredApp *record) {
    return kn_stored(firmware, kiln_store_put_app(&firmware->store, record));
}

static KilnStoredApp record_for(const KnFirmware *firmware, const char *name) {
    KilnStoredApp record;
    if (!kiln_store_find_app(&firmware->store, name, &record)) {
        record = (KilnStoredApp){0};
        strcpy(record.name, name);
    }
    return record;
}

static void clear_trial(KilnStoredApp *record) {
    record->trial = (KilnAppSlot){0};
    record->trial_boots = record->flags = 0;
}

static bool start_slot(KnFirmware *firmware, const char *name, const KilnAppSlot *slot,
                       KnSource source) {
    KnPackage package;
    return kn_open_slot(firmware, slot, name, true, &package) &&
           kn_start_resident(firmware, &package, slot, source);
}

bool kn_start_deployed(KnFirmware *firmware, const char *name) {
    KilnStoredApp record = record_for(firmware, name);
    if (record.active.size == 0)
        return kn_refuse(firmware, KILN_STATUS_NOT_FOUND, "no app %s is deployed", name);
    if (start_slot(firmware, name, &record.active, KN_SOURCE_DEPLOYED))
        return true;
    kn_log_event(firmware, KILN_RECORD_FAILED, name, firmware->problem.text);
    return false;
}

bool kn_restore_deployed(KnFirmware *firmware, const char *name) {
    KnProblem problem = firmware->problem;
    if (!firmware->safe_mode)
        kn_start_deployed(firmware, name);
    firmware->problem = problem;
    return false;
}

/* ---- Trials ---- */

bool kn_roll_back(KnFirmware *firmware, const char *name, const char *reason) {
    KilnStoredApp record = record_for(firmware, name);
    KnResident *resident = kn_find_resident(firmware, name);
    if (record.trial.size == 0)
        return false;
    kn_evict(resident);
    kn_log_event(firmware, KILN_RECORD_ROLLED_BACK, name, reason);
    /* If flash fails here, the next boot finds the trial running and rolls it back again. */
    kiln_store_set(&firmware->store, name, DEPLOY_ROLLED_BACK, reason, (uint32_t)strlen(reason));
    clear_trial(&record);
    kiln_store_put_app(&firmware->store, &record);
    return true;
}

void kn_append_rollback_reason(const KnFirmware *firmware, const char *name, KnMessage *message) {
    uint32_t room = message->capacity - message->length;
    int32_t size = kiln_store_get(&firmware->store, name, DEPLOY_ROLLED_BACK,
                                  message->text + message->length, room);
    if (size > 0)
        message->length += (uint32_t)size < room ? (uint32_t)size : room;
}

static void forget_rollback(KnFirmware *firmware, const char *name) {
    kiln_store_set(&firmware->store, name, DEPLOY_ROLLED_BACK, NULL, 0);
}

bool kn_begin_trial(KnFirmware *firmware, const KnPackage *package, const KilnAppSlot *slot) {
    const char *name = package->options.name;
    KilnStoredApp record = record_for(firmware, name);
    record.trial = *slot;
    record.trial_boots = 1;
    record.flags = DEPLOY_TRIAL_RUNNING;
    if (!put_record(firmware, &record))
        return false;
    kn_evict(kn_find_resident(firmware, name));
    if (kn_start_resident(firmware, package, slot, KN_SOURCE_TRIAL))
        return true;
    kn_roll_back(firmware, name, firmware->problem.text);
    return kn_restore_deployed(firmware, name);
}

void kn_confirm(KnResident *resident) {
    KnFirmware *firmware = kn_firmware_of(&resident->app);
    KilnStoredApp record = record_for(firmware, resident->name);
    record.active = record.trial;
    clear_trial(&record);
    if (!put_record(firmware, &record)) {
        /* It lasts until the next boot, as a reload does. */
        resident->source = KN_SOURCE_RELOAD;
        kn_log_event(firmware, KILN_RECORD_ROLLED_BACK, resident->name, firmware->problem.text);
        return;
    }
    resident->source = KN_SOURCE_DEPLOYED;
    forget_rollback(firmware, resident->name);
    kn_log_event(firmware, KILN_RECORD_CONFIRMED, resident->name, "");
    kn_leave_safe_mode(firmware);
}

void kn_suspend_trial(KnResident *resident) {
    KnFirmware *firmware = kn_firmware_of(&resident->app);
    KilnStoredApp record = record_for(firmware, resident->name);
    record.flags &= ~(uint32_t)DEPLOY_TRIAL_RUNNING;
    /* If this fails, the trial is rolled back. */
    put_record(firmware, &record);
}

/* ---- Safe mode ---- */

/* The setting is the count, and then the last crash in words. With no room for it there is nothing
 * better to do than to go on. */
void kn_count_crash(KnFirmware *firmware, const char *culprit, const char *cause) {
    char text[KN_NAME_BYTES + KN_REASON_BYTES + 2];
    KnMessage setting = {text, 0, sizeof text};
    if (firmware->crashes >= KN_MOST_CRASHES)
        return;
    firmware->crashes++;
    kn_append_format(&setting, "%c%s: %s", firmware->crashes, culprit, cause);
    kiln_store_set(&firmware->store, "", DEPLOY_CRASHES, text, setting.length);
}

void kn_forget_crashes(KnFirmware *firmware) {
    if (firmware->crashes > 0)
        kiln_store_set(&firmware->store, "", DEPLOY_CRASHES, NULL, 0);
    firmware->crashes = 0;
}

void kn_enter_safe_mode(KnFirmware *firmware, const char *reason) {
    for (KilnStoredApp record = {0}; kiln_store_next_app(&firmware->store, &record);)
        kn_roll_back(firmware, record.name, reason);
    kn_evict_all(firmware);
    firmware->safe_mode = true;
    kn_log_event(firmware, KILN_RECORD_SAFE_MODE, "", reason);
}

void kn_leave_safe_mode(KnFirmware *firmware) {
    kn_forget_crashes(firmware);
    if (!firmware->safe_mode)
        return;
    firmware->safe_mode = false;
    for (KilnStoredApp record = {0}; kiln_store_next_app(&firmware->store, &record);) {
        if (!kn_find_resident(firmware, record.name))
            kn_start_deployed(firmware, record.name);
    }
}

/* ---- Booting ---- */

static void count_reset(KnFirmware *firmware) {
    const char *reason = kn_reset_reason(firmware);
    kiln_store_get(&firmware->store, "", DEPLOY_CRASHES, &firmware->crashes, 1);
    if (strcmp(reason, "panic") == 0 || strcmp(reason, "watchdog") == 0)
        kn_count_crash(firmware, "the firmware", reason);
    else if (strcmp(reason, "power-on") == 0)
        kn_forget_crashes(firmware);
}

/* It has no trial: a reset just after flashing is usual, and would lose it. */
static bool install_baked(KnFirmware *firmware) {
    const KilnDevice *device = &firmware->device;
    KilnStore *store = &firmware->store;
    KnPackage package;
    const KilnAppOptions *options = &package.options;
    uint8_t installed[KILN_DIGEST_BYTES] = {0};
    if (!kn_read_package(firmware, device->baked, device->baked_size, NULL, &package))
        return false;
    kiln_store_get(store, "", DEPLOY_BAKED, installed, sizeof installed);
    if (memcmp(installed, package.digest, sizeof installed) == 0)
        return true;
    if (!kn_check_signature(firmware, package.digest, options->image + options->image_size,
                            "firmware's app"))
        return false;
    KilnStage stage = {0};
    uint32_t link_size = (uint32_t)JS_LinkDataSize(options->image, options->image_size);
    bool done =
        kn_stored(firmware, kiln_store_reserve(store, &stage, options->name, device->baked_size,
                                               link_size)) &&
        kn_stored(firmware, kiln_store_append(store, &stage, device->baked, device->baked_size));
    KilnStoredApp record = record_for(firmware, options->name);
    record.active = stage.slot;
    clear_trial(&record);
    done = done && put_record(firmware, &record);
    kiln_store_release(store, &stage);
    if (done)
        forget_rollback(firmware, options->name);
    return done && kn_stored(firmware, kiln_store_set(store, "", DEPLOY_BAKED, package.digest,
                                                      sizeof package.digest));
}

/* Gives false if the trial is over. */
static bool resume_trial(KnFirmware *firmware, KilnStoredApp *record) {
    if (record->flags & DEPLOY_TRIAL_RUNNING)
        return kn_refuse(firmware, KILN_STATUS_FAILED, "the device was reset during its trial (%s)",
                         kn_reset_reason(firmware));
    if (record->trial_boots >= DEPLOY_MOST_TRIAL_BOOTS)
        return kn_refuse(firmware, KILN_STATUS_FAILED,
                         "the device restarted %d times during its trial", DEPLOY_MOST_TRIAL_BOOTS);
    record->trial_boots++;
    record->flags |= DEPLOY_TRIAL_RUNNING;
    return put_record(firmware, record) &&
           start_slot(firmware, record->name, &record->trial, KN_SOURCE_TRIAL);
}

void kn_boot_apps(KnFirmware *firmware) {
    count_reset(firmware);
    if (firmware->device.baked && !install_baked(firmware))
        kn_log_event(firmware, KILN_RECORD_FAILED, "", firmware->problem.text);
    if (firmware->crashes >= KN_MOST_CRASHES) {
        char setting[KN_REASON_BYTES] = {0};
        kiln_store_get(&firmware->store, "", DEPLOY_CRASHES, setting, sizeof setting - 1);
        kn_refuse(firmware, KILN_STATUS_FAILED, "the device crashed %d times in a row, last in %s",
                  KN_MOST_CRASHES, setting + 1);
        kn_enter_safe_mode(firmware, firmware->problem.text);
        return;
    }
    for (KilnStoredApp record = {0}; kiln_store_next_app(&firmware->store, &record);) {
        if (record.trial.size > 0 && resume_trial(firmware, &record))
            continue;
        kn_roll_back(firmware, record.name, firmware->problem.text);
        kn_start_deployed(firmware, record.name);
    }
}
