/* The firmware's life, from a boot to the next restart or sleep. */
#include "firmware.h"

#define FIRMWARE_WINDOW 4096
#define FIRMWARE_TRIAL_MS 3000
#define FIRMWARE_LISTEN_MS 50
#define FIRMWARE_REPL_HEAP (32 * 1024)
#define FIRMWARE_BACKLOG 4096
/* The longest record must fit twice over. */
#define FIRMWARE_LEAST_BACKLOG 1536
/* A device that stays up this long is no longer crashing in a row. */
#define FIRMWARE_STABLE_MS 60000
/* Leaving waits this long for a host's next request, and that long at most, uploads aside. */
#define FIRMWARE_LINGER_MS 300
#define FIRMWARE_MOST_LINGER_MS 2000

void kn_leave(KnFirmware *firmware, int64_t sleep_us) {
    firmware->leaving = true;
    firmware->left = kn_uptime(firmware);
    firmware->departure = sleep_us;
}

/* An app that sleeps or restarts at once must not lock its owner out. */
static int64_t time_to_leave(const KnFirmware *firmware) {
    if (firmware->leaving_now)
        return 0;
    if (firmware->upload.open)
        return KILN_NEVER;
    if (!firmware->session.open)
        return firmware->device.listen_ms * KN_MILLISECOND;
    return kn_sooner(firmware->session.asked + FIRMWARE_LINGER_MS * KN_MILLISECOND,
                     firmware->left + FIRMWARE_MOST_LINGER_MS * KN_MILLISECOND);
}

/* Gives when the apps next need a step. */
static int64_t step_apps(KnFirmware *firmware) {
    int64_t wait = kiln_step(firmware->runtime);
    if (wait == KILN_DONE || wait == KILN_NEVER)
        return KILN_NEVER;
    return wait == 0 ? 0 : kn_uptime(firmware) + wait;
}

static int64_t forgive_crashes(KnFirmware *firmware) {
    if (firmware->crashes == 0 || firmware->safe_mode || firmware->leaving)
        return KILN_NEVER;
    if (kn_uptime(firmware) >= FIRMWARE_STABLE_MS * KN_MILLISECOND)
        kn_forget_crashes(firmware);
    return FIRMWARE_STABLE_MS * KN_MILLISECOND;
}

/* Each part gives the time at which it is next due. Gives false if the runtime was stopped. */
static bool serve_until_leaving(KnFirmware *firmware) {
    while (!firmware->runtime->stopping) {
        int64_t due = kn_serve_link(firmware);
        if (!firmware->leaving)
            due = kn_sooner(due, step_apps(firmware));
        else if (kn_uptime(firmware) >= time_to_leave(firmware))
            return true;
        else
            due = kn_sooner(due, time_to_leave(firmware));
        due = kn_sooner(due, kn_tend_residents(firmware));
        due = kn_sooner(due, forgive_crashes(firmware));
        kn_flush_log(firmware);
        int64_t wait = due == 0 || due == KILN_NEVER ? due : due - kn_uptime(firmware);
        kiln_wait(firmware->runtime, wait);
    }
    return false;
}

/* The time that a host held the device up counts as sleep. */
static int64_t announce_departure(KnFirmware *firmware) {
    int64_t sleep_us = firmware->departure - (kn_uptime(firmware) - firmware->left);
    char text[32] = {0};
    KnMessage message = {text, 0, sizeof text - 1};
    sleep_us = sleep_us > 0 ? sleep_us : 0;
    if (firmware->departure < 0)
        kn_append_format(&message, "restart");
    else
        kn_append_format(&message, "sleep %lld", (long long)kn_whole_milliseconds(sleep_us));
    for (KilnApp *app = firmware->runtime->apps; app; app = app->next) {
        if (((KnResident *)app)->source == KN_SOURCE_TRIAL)
            kn_suspend_trial((KnResident *)app);
    }
    kn_evict_all(firmware);
    kn_log_event(firmware, KILN_RECORD_LEAVING, "", text);
    kn_flush_log(firmware);
    return firmware->departure < 0 ? KILN_DEVICE_RESTART : sleep_us;
}

static KilnDevice with_defaults(KilnDevice device) {
    device.library = device.library ? device.library : &js_stdlib;
    device.allocate_heap = device.allocate_heap ? device.allocate_heap : device.allocate;
    device.link_window = device.link_window ? device.link_window : FIRMWARE_WINDOW;
    device.trial_ms = device.trial_ms ? device.trial_ms : FIRMWARE_TRIAL_MS;
    device.listen_ms = device.listen_ms ? device.listen_ms : FIRMWARE_LISTEN_MS;
    device.repl_heap = device.repl_heap ? device.repl_heap : FIRMWARE_REPL_HEAP;
    if (device.backlog_bytes < FIRMWARE_LEAST_BACKLOG)
        device.backlog_bytes = device.backlog_bytes ? FIRMWARE_LEAST_BACKLOG : FIRMWARE_BACKLOG;
    return device;
}

static int64_t run_firmware(KnFirmware *firmware) {
    const KilnDevice *device = &firmware->device;
    if (kiln_store_open(&firmware->store, &device->flash) == KILN_STORE_INVALID)
        return KILN_DEVICE_BROKEN;
    firmware->has_key = kiln_store_key(&firmware->store, firmware->key);
    firmware->boot_id = device->platform->random(device->host);
    /* First, so that a host can answer while the apps are being checked. */
    KnMessage nothing = kn_begin_frame(firmware, KILN_FRAME_BOOTED, 0);
    kn_send_frame(firmware, &nothing);
    kn_log_event(firmware, KILN_RECORD_BOOTED, "", kn_reset_reason(firmware));
    kn_boot_apps(firmware);
    return serve_until_leaving(firmware) ? announce_departure(firmware) : KILN_DEVICE_STOPPED;
}

int64_t kiln_device_run(const KilnDevice *device, KilnRuntime *runtime) {
    KilnDevice settings = with_defaults(*device);
    KnFirmware *firmware =
        device->allocate(device->host, sizeof *firmware + settings.backlog_bytes);
    if (!firmware)
        return KILN_DEVICE_BROKEN;
    memset(firmware, 0, sizeof *firmware);
    firmware->device = settings;
    firmware->runtime = runtime;
    firmware->log.bytes = (uint8_t *)(firmware + 1);
    kn_create_runtime(firmware);
    int64_t outcome = run_firmware(firmware);
    firmware->log.following = false;
    kn_drop_upload(firmware);
    kn_evict_all(firmware);
    kiln_destroy(runtime);
    device->release(device->host, firmware);
    return outcome;
}
