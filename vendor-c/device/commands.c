/* The requests that change the device. session.c has authenticated them. */
#include "firmware.h"

/* The fields of BEGIN. */
enum {
    COMMAND_AT_SIZE = 1,
    COMMAND_AT_DIGEST = COMMAND_AT_SIZE + 4,
    COMMAND_AT_IMAGE_SIZE = COMMAND_AT_DIGEST + KILN_DIGEST_BYTES,
    COMMAND_AT_IMAGE_HEAD = COMMAND_AT_IMAGE_SIZE + 4,
    COMMAND_AT_APP = COMMAND_AT_IMAGE_HEAD + KILN_IMAGE_HEAD_BYTES,
};

#define COMMAND_MOST_LINE_BYTES (1024 * 1024)

bool kn_copy_field(KnFirmware *firmware, char *text, size_t capacity, const uint8_t *bytes,
                   size_t size) {
    if (size >= capacity || memchr(bytes, 0, size))
        return kn_refuse(firmware, KILN_STATUS_MALFORMED,
                         "a name has a NUL, or more than %zu bytes", capacity - 1);
    memcpy(text, bytes, size);
    text[size] = 0;
    return true;
}

/* ---- Receiving ---- */

void kn_drop_upload(KnFirmware *firmware) {
    kn_drop_stage(firmware, firmware->upload.stage);
    kn_give_back(firmware, firmware->upload.parcel);
    firmware->upload = (KnUpload){0};
}

static void note_file(void *found, const char *name KN_UNUSED, KilnFileInfo info KN_UNUSED) {
    *(bool *)found = true;
}

/* An app that was only reloaded has no record, but its data outlasts a restart. */
static bool has_left_data(const KnFirmware *firmware, const char *name) {
    const KilnPlatform *platform = firmware->device.platform;
    const KilnFileSystem *systems[] = {platform->files, platform->values};
    bool found = kiln_store_environment(&firmware->store, name, NULL, 0) > 1;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        if (systems[i])
            systems[i]->list(systems[i]->context, name, "", note_file, &found);
    }
    return found;
}

static bool is_name_free(KnFirmware *firmware, const char *name) {
    KilnStoredApp record;
    return (!kn_find_resident(firmware, name) &&
            !kiln_store_find_app(&firmware->store, name, &record)) ||
           kn_refuse(firmware, KILN_STATUS_FAILED, "there is already an app named %s", name);
}

static bool reserve_stage(KnFirmware *firmware, uint32_t link_size) {
    KnUpload *upload = &firmware->upload;
    KilnStore *store = &firmware->store;
    if (upload->purpose == KILN_UPLOAD_RUN && !is_name_free(firmware, upload->app))
        return false;
    if (!(upload->stage = kn_take_memory(firmware, sizeof *upload->stage)))
        return false;
    KilnStoreResult result =
        kiln_store_reserve(store, upload->stage, upload->app, upload->size, link_size);
    KnResident *resident = kn_find_resident(firmware, upload->app);
    if (result == KILN_STORE_NO_SPACE && resident && resident->stage) {
        /* The reload that this replaces can go first. */
        kn_evict(resident);
        result = kiln_store_reserve(store, upload->stage, upload->app, upload->size, link_size);
    }
    if (result != KILN_STORE_NO_SPACE)
        return kn_stored(firmware, result);
    return kn_refuse(firmware, KILN_STATUS_NO_SPACE,
                     "the app needs %llu bytes of flash, and the largest free slot has %u",
                     (unsigned long long)upload->size + link_size,
                     (unsigned)kiln_store_space(store).largest);
}

static bool reserve_parcel(KnFirmware *firmware, uint32_t most, uint32_t link_size) {
    KnUpload *upload = &firmware->upload;
    if (upload->size > most)
        return kn_refuse(firmware, KILN_STATUS_NO_SPACE, "that has %u bytes, and the most is %u",
                         (unsigned)upload->size, (unsigned)most);
    upload->parcel = kn_take_memory(firmware, sizeof(KnParcel) + upload->size + 3 + link_size);
    if (upload->parcel)
        *upload->parcel = (KnParcel){.size = upload->size};
    return upload->parcel != NULL;
}

static bool reserve_upload(KnFirmware *firmware, const uint8_t *fields, uint32_t size) {
    KnUpload *upload = &firmware->upload;
    if (size < COMMAND_AT_APP || fields[0] > KILN_UPLOAD_VARIABLE)
        return kn_refuse(firmware, KILN_STATUS_MALFORMED, "the upload is of no known form");
    upload->purpose = fields[0];
    upload->size = kn_read32(fields + COMMAND_AT_SIZE);
    memcpy(upload->digest, fields + COMMAND_AT_DIGEST, sizeof upload->digest);
    if (!kn_copy_field(firmware, upload->app, sizeof upload->app, fields + COMMAND_AT_APP,
                       size - COMMAND_AT_APP))
        return false;
    bool packaged = upload->purpose <= KILN_UPLOAD_RUN;
    if ((packaged || upload->app[0]) && !kn_is_app_name(upload->app))
        return kn_refuse(firmware, KILN_STATUS_MALFORMED, "\"%s\" cannot be an app's name",
                         upload->app);
    if (upload->purpose == KILN_UPLOAD_VARIABLE)
        return reserve_parcel(firmware, KILN_STORE_MAX_NAME + 1 + KILN_STORE_MAX_VALUE, 0);

    uint32_t image_size = kn_read32(fields + COMMAND_AT_IMAGE_SIZE);
    uint32_t link_size = (uint32_t)JS_LinkDataSize(fields + COMMAND_AT_IMAGE_HEAD, image_size);
    if (link_size == 0 || image_size > upload->size)
        return kn_refuse(firmware, KILN_STATUS_BAD_IMAGE,
                         "that is no image with this firmware's bytecode version, %d",
                         KN_IMAGE_VERSION);
    upload->link_size = link_size;
    return packaged ? reserve_stage(firmware, link_size)
                    : reserve_parcel(firmware, COMMAND_MOST_LINE_BYTES, link_size);
}

bool kn_begin_upload(KnFirmware *firmware, const uint8_t *fields, uint32_t size) {
    kn_drop_upload(firmware);
    if (reserve_upload(firmware, fields, size))
        return firmware->upload.open = true;
    kn_drop_upload(firmware);
    return false;
}

static bool need_upload(KnFirmware *firmware) {
    return firmware->upload.open ||
           kn_refuse(firmware, KILN_STATUS_NO_UPLOAD, "no upload has been begun");
}

bool kn_take_chunk(KnFirmware *firmware, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    KnUpload *upload = &firmware->upload;
    if (!need_upload(firmware))
        return false;
    if (offset != upload->received)
        return true;
    if (size > upload->size - offset)
        return kn_refuse(firmware, KILN_STATUS_MALFORMED, "the upload is longer than was signed");
    if (upload->parcel) {
        memcpy((uint8_t *)upload->parcel->words + offset, bytes, size);
    } else if (!kn_stored(firmware,
                          kiln_store_append(&firmware->store, upload->stage, bytes, size))) {
        kn_drop_upload(firmware);
        return false;
    }
    upload->received += size;
    return true;
}

/* ---- Acting on an upload ---- */

/* The signature of BEGIN covers what runs only until a restart. */
static bool commit_package(KnFirmware *firmware) {
    KnUpload *upload = &firmware->upload;
    const KilnAppSlot *slot = &upload->stage->slot;
    bool deploys = upload->purpose == KILN_UPLOAD_DEPLOY;
    KnPackage package;
    if (!kn_open_slot(firmware, slot, upload->app, deploys, &package))
        return false;
    if (deploys)
        return kn_begin_trial(firmware, &package, slot);
    kn_roll_back(firmware, upload->app, "a reload replaced it during its trial");
    kn_evict(kn_find_resident(firmware, upload->app));
    KnSource source = upload->purpose == KILN_UPLOAD_RUN ? KN_SOURCE_TEMPORARY : KN_SOURCE_RELOAD;
    KnResident *resident = kn_start_resident(firmware, &package, slot, source);
    if (!resident)
        return kn_restore_deployed(firmware, upload->app);
    resident->stage = upload->stage;
    upload->stage = NULL;
    return true;
}

static bool commit_line(KnFirmware *firmware, const uint8_t *image) {
    KnUpload *upload = &firmware->upload;
    if (JS_LinkDataSize(image, upload->size) != upload->link_size)
        return kn_refuse(firmware, KILN_STATUS_BAD_IMAGE,
                         "the image is not the one that was begun");
    if (!kn_has_spare_memory(firmware) ||
        !kn_submit_line(firmware, upload->app, upload->parcel,
                        upload->purpose == KILN_UPLOAD_AWAITED_LINE))
        return false;
    upload->parcel = NULL;
    return true;
}

static bool commit_variable(KnFirmware *firmware, const uint8_t *entry) {
    const KnUpload *upload = &firmware->upload;
    const uint8_t *equals = memchr(entry, '=', upload->size);
    uint32_t length = equals ? (uint32_t)(equals - entry) : upload->size;
    char name[KILN_STORE_MAX_NAME + 1];
    return kn_copy_field(firmware, name, sizeof name, entry, length) &&
           kn_stored(firmware, kiln_store_set_variable(&firmware->store, upload->app, name,
                                                       equals ? (const char *)equals + 1 : NULL,
                                                       equals ? upload->size - length - 1 : 0));
}

static bool act_on_upload(KnFirmware *firmware) {
    const KnUpload *upload = &firmware->upload;
    if (upload->received < upload->size)
        return kn_refuse(firmware, KILN_STATUS_MALFORMED, "the upload has %u of its %u bytes",
                         (unsigned)upload->received, (unsigned)upload->size);
    const uint8_t *bytes = upload->parcel
                               ? (const uint8_t *)upload->parcel->words
                               : kiln_store_package(&firmware->store, &upload->stage->slot);
    uint8_t digest[KILN_DIGEST_BYTES];
    firmware->device.sha256(firmware->device.host, bytes, upload->size, digest);
    if (memcmp(digest, upload->digest, sizeof digest) != 0)
        return kn_refuse(firmware, KILN_STATUS_BAD_SIGNATURE, "the upload is not what was signed");
    if (upload->purpose == KILN_UPLOAD_VARIABLE)
        return commit_variable(firmware, bytes);
    /* New code keeps the device awake. The apps that were leaving start again when they are due. */
    firmware->leaving = false;
    return upload->parcel ? commit_line(firmware, bytes) : commit_package(firmware);
}

bool kn_commit_upload(KnFirmware *firmware) {
    bool done = need_upload(firmware) && act_on_upload(firmware);
    kn_drop_upload(firmware);
    return done;
}

/* ---- Controlling ---- */

static bool restart_resident(KnFirmware *firmware, const char *name) {
    KnResident *resident = kn_find_resident(firmware, name);
    if (resident) {
        kiln_restart_app(&resident->app);
        resident->app.back_off = 0;
    } else if (!kn_start_deployed(firmware, name)) {
        return false;
    }
    firmware->leaving = false;
    kn_leave_safe_mode(firmware);
    return true;
}

static bool control_app(KnFirmware *firmware, KilnControl action, const char *name) {
    KnResident *resident = kn_find_resident(firmware, name);
    KilnStoredApp record;
    if (!resident && !kiln_store_find_app(&firmware->store, name, &record) &&
        !(action == KILN_CONTROL_REMOVE && has_left_data(firmware, name)))
        return kn_refuse(firmware, KILN_STATUS_NOT_FOUND, "there is no app %s", name);
    switch (action) {
    case KILN_CONTROL_STOP:
        if (!kn_roll_back(firmware, name, "it was stopped during its trial") && resident)
            kiln_stop_app(&resident->app);
        return true;
    case KILN_CONTROL_RESTART:
        return restart_resident(firmware, name);
    case KILN_CONTROL_REMOVE:
        kn_evict(resident);
        /* The data goes first, so that a power cut cannot leave it to a later app of that name. */
        return kn_erase_app_data(firmware, name) &&
               kn_stored(firmware, kiln_store_remove_app(&firmware->store, name));
    default:
        if (resident)
            kn_interrupt_line(resident);
        return true;
    }
}

bool kn_control(KnFirmware *firmware, const uint8_t *fields, uint32_t size) {
    char name[KN_NAME_BYTES];
    if (size < 1 || fields[0] > KILN_CONTROL_RESTART_DEVICE)
        return kn_refuse(firmware, KILN_STATUS_MALFORMED, "there is no such action");
    if (!kn_copy_field(firmware, name, sizeof name, fields + 1, size - 1))
        return false;
    /* What BEGIN checked might no longer hold. */
    kn_drop_upload(firmware);
    if (fields[0] == KILN_CONTROL_RECOVER) {
        firmware->leaving = false;
        kn_enter_safe_mode(firmware, "a host asked for it");
        return true;
    }
    if (fields[0] == KILN_CONTROL_RESTART_DEVICE) {
        kn_forget_crashes(firmware);
        kn_leave(firmware, KILN_DEVICE_RESTART);
        return firmware->leaving_now = true;
    }
    return control_app(firmware, (KilnControl)fields[0], name[0] ? name : KN_SCRATCH_NAME);
}
