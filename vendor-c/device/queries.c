/* The requests that only read. */
#include "firmware.h"

static void describe_number(KnMessage *reply, const char *name, uint64_t number) {
    kn_append_format(reply, "%s=%llu\n", name, (unsigned long long)number);
}

static void describe_bytes(KnMessage *reply, const char *name, const uint8_t *bytes, size_t size) {
    kn_append_format(reply, "%s=", name);
    for (size_t i = 0; i < size; i++)
        kn_append_format(reply, "%02x", bytes[i]);
    kn_append_format(reply, "\n");
}

void kn_describe_device(KnFirmware *firmware, KnMessage *reply) {
    const KilnDevice *device = &firmware->device;
    char id[KN_DEVICE_ID_CHARS + 1] = {0};
    if (device->platform->device_id)
        kn_format_device_id(&firmware->runtime->options, id);
    bool safe_mode = firmware->safe_mode;
    for (const KilnApp *app = firmware->runtime->apps; app; app = app->next)
        safe_mode |= ((const KnResident *)app)->held;
    KilnFigures figures = {0};
    if (device->platform->figures)
        device->platform->figures(device->host, &figures);
    KilnStoreSpace space = kiln_store_space(&firmware->store);

    describe_number(reply, "protocol", KILN_LINK_VERSION);
    describe_number(reply, "boot", firmware->boot_id);
    kn_append_format(reply, "device=%s\nchip=%s\nfirmware=%s\nreset_reason=%s\n", id, device->chip,
                     device->firmware, kn_reset_reason(firmware));
    describe_number(reply, "bytecode", KN_IMAGE_VERSION);
    describe_bytes(reply, "key", firmware->key, firmware->has_key ? sizeof firmware->key : 0);
    describe_number(reply, "window", device->link_window);
    describe_number(reply, "trial_ms", device->trial_ms);
    describe_number(reply, "position", kn_log_position(&firmware->log));
    describe_number(reply, "safe_mode", safe_mode);
    describe_number(reply, "uptime_ms", (uint64_t)kn_whole_milliseconds(kn_uptime(firmware)));
    describe_number(reply, "total_memory", figures.total_memory);
    describe_number(reply, "free_memory", figures.free_memory);
    describe_number(reply, "least_free_memory", figures.least_free_memory);
    describe_number(reply, "largest_free_block", figures.largest_free_block);
    describe_number(reply, "total_storage", figures.total_storage);
    describe_number(reply, "used_storage", figures.used_storage);
    describe_number(reply, "app_space", space.total);
    describe_number(reply, "free_app_space", space.free);
}

static void describe_slot(const KnFirmware *firmware, KnMessage *reply, const char *state,
                          const char *source, const KilnAppSlot *slot) {
    kn_append_format(reply, "state=%s\nsource=%s\nslot=%s\n", state, source,
                     slot->size == 0       ? ""
                     : slot->letter == 'A' ? "A"
                                           : "B");
    describe_number(reply, "size", slot->package_size);
    if (slot->size == 0)
        return;
    uint8_t digest[KILN_DIGEST_BYTES];
    firmware->device.sha256(firmware->device.host, kiln_store_package(&firmware->store, slot),
                            slot->package_size, digest);
    describe_bytes(reply, "digest", digest, sizeof digest);
}

static void describe_resident(const KnResident *resident, KnMessage *reply) {
    const KilnApp *app = &resident->app;
    JSMemoryUsage heap = {0};
    if (app->ctx)
        JS_GetMemoryUsage(app->ctx, &heap);
    describe_slot(kn_firmware_of(app), reply,
                  resident->held ? "safe-mode" : kn_state_name(app->state),
                  kn_source_name(resident->source), &resident->slot);
    describe_number(reply, "priority", app->options.priority);
    describe_number(reply, "heap_size", app->options.heap_size - JS_HOST_OVERHEAD);
    describe_number(reply, "heap_used", heap.used);
    describe_number(reply, "cpu_us", (uint64_t)app->cpu_us);
    describe_number(reply, "starts", app->starts);
    describe_number(reply, "failures", app->failures);
}

/* The apps that have records come first. Gives NULL past the last. */
static const char *name_at_index(const KnFirmware *firmware, uint32_t index,
                                 KilnStoredApp *record) {
    for (*record = (KilnStoredApp){0}; kiln_store_next_app(&firmware->store, record);) {
        if (index-- == 0)
            return record->name;
    }
    for (const KilnApp *app = firmware->runtime->apps; app; app = app->next) {
        if (!kiln_store_find_app(&firmware->store, app->options.name, record) && index-- == 0)
            return app->options.name;
    }
    return NULL;
}

bool kn_describe_app(KnFirmware *firmware, uint32_t index, KnMessage *reply) {
    KilnStoredApp record;
    const char *name = name_at_index(firmware, index, &record);
    if (!name)
        return kn_refuse(firmware, KILN_STATUS_NOT_FOUND, "there are no more apps");
    const KnResident *resident = kn_find_resident(firmware, name);
    kn_append_format(reply, "name=%s\n", name);
    if (resident)
        describe_resident(resident, reply);
    else
        describe_slot(
            firmware, reply, firmware->safe_mode ? "safe-mode" : kn_state_name(KILN_STOPPED),
            record.active.size > 0 ? kn_source_name(KN_SOURCE_DEPLOYED) : "none", &record.active);
    kn_append_format(reply, "rolled_back=");
    kn_append_rollback_reason(firmware, name, reply);
    kn_append_format(reply, "\n");
    return true;
}

/* Appends a name and its ending, unless they do not fit. */
static bool list_name(KnMessage *reply, const char *name, char ending) {
    size_t length = strlen(name);
    if (length >= reply->capacity - reply->length)
        return false;
    kn_append_bytes(reply, name, length);
    kn_append_bytes(reply, &ending, 1);
    return true;
}

bool kn_list_modules(KnFirmware *firmware, uint32_t first, KnMessage *reply) {
    JSContext *ctx = kn_borrow_context(firmware, KN_SMALL_HEAP);
    if (!ctx)
        return false;
    const KnShape *shape = kn_shape(ctx, KN_ROM(romModules));
    for (uint32_t i = first; i < shape->count; i++) {
        JSCStringBuf buffer;
        const char *name = JS_ToCString(ctx, kn_shape_keys(ctx, shape)[i], &buffer);
        if (!name || !list_name(reply, name, '\n'))
            break;
    }
    kn_give_back(firmware, ctx);
    return true;
}

bool kn_list_variables(KnFirmware *firmware, const uint8_t *fields, uint32_t size,
                       KnMessage *reply) {
    char app[KN_NAME_BYTES], name[KILN_STORE_MAX_NAME + 1];
    const uint8_t *zero = memchr(fields, 0, size);
    if (!zero)
        return kn_refuse(firmware, KILN_STATUS_MALFORMED, "the app's name has no end");
    size_t length = (size_t)(zero - fields);
    if (!kn_copy_field(firmware, app, sizeof app, fields, length) ||
        !kn_copy_field(firmware, name, sizeof name, zero + 1, size - length - 1))
        return false;
    while (kiln_store_next_variable(&firmware->store, app, name) && list_name(reply, name, 0))
        continue;
    return true;
}
