/* Signed packages: an image with its app's name and settings. */
#include "firmware.h"

#define PACKAGE_MOST_MAILBOX (1024 * 1024)

bool kn_is_app_name(const char *name) {
    for (const char *next = name; *next; next++) {
        char letter = (char)(*next | ('a' - 'A'));
        if (!(letter >= 'a' && letter <= 'z') && !(*next >= '0' && *next <= '9') && *next != '_' &&
            *next != '-' && (*next != '.' || next == name))
            return false;
    }
    return *name != 0;
}

static bool refuse_package(KnFirmware *firmware, const char *fault) {
    return kn_refuse(firmware, KILN_STATUS_BAD_IMAGE, "the package is damaged: %s", fault);
}

bool kn_read_package(KnFirmware *firmware, const uint8_t *bytes, uint32_t size, const char *app,
                     KnPackage *package) {
    if (size < KILN_PACKAGE_AT_SETTINGS + KILN_SIGNATURE_BYTES ||
        kn_read32(bytes) != KILN_PACKAGE_MAGIC)
        return refuse_package(firmware, "it has no header");
    uint32_t version = kn_read32(bytes + KILN_PACKAGE_AT_VERSION);
    if (version != KILN_PACKAGE_VERSION)
        return kn_refuse(firmware, KILN_STATUS_BAD_IMAGE,
                         "the package has version %u, and this firmware takes %d",
                         (unsigned)version, KILN_PACKAGE_VERSION);
    uint32_t start = kn_read32(bytes + KILN_PACKAGE_AT_IMAGE_OFFSET);
    uint32_t end = size - KILN_SIGNATURE_BYTES, heap = kn_read32(bytes + KILN_PACKAGE_AT_HEAP);
    if (kn_read32(bytes + KILN_PACKAGE_AT_SIZE) != size || start <= KILN_PACKAGE_AT_SETTINGS ||
        start > end || start % KILN_PACKAGE_IMAGE_ALIGNMENT != 0 || bytes[start - 1] != 0)
        return refuse_package(firmware, "its sizes disagree");
    package->options = (KilnAppOptions){
        .name = (const char *)bytes + KILN_PACKAGE_AT_NAME,
        .image = bytes + start,
        .image_size = end - start,
        .heap_size = heap,
        .mailbox_size = kn_read32(bytes + KILN_PACKAGE_AT_MAILBOX),
    };
    KilnAppOptions *options = &package->options;
    if (options->name[KILN_PACKAGE_MAX_NAME] != 0 || !kn_is_app_name(options->name) ||
        (app && strcmp(app, options->name) != 0))
        return refuse_package(firmware, "its name is wrong");
    if (heap < JS_MIN_HEAP_SIZE || heap > JS_MAX_HEAP_SIZE ||
        options->mailbox_size > PACKAGE_MOST_MAILBOX)
        return refuse_package(firmware, "its heap or mailbox is out of range");
    uint32_t line = kiln_configure(options, (const char *)bytes + KILN_PACKAGE_AT_SETTINGS);
    if (line != 0)
        return kn_refuse(firmware, KILN_STATUS_BAD_IMAGE,
                         "this firmware does not take line %u of the package's settings",
                         (unsigned)line);
    firmware->device.sha256(firmware->device.host, bytes, end, package->digest);
    return true;
}

bool kn_check_signature(KnFirmware *firmware, const uint8_t digest[KILN_DIGEST_BYTES],
                        const uint8_t *signature, const char *subject) {
    if (!firmware->has_key)
        return kn_refuse(firmware, KILN_STATUS_NO_KEY, "the device has no key enrolled");
    return firmware->device.verify(firmware->device.host, firmware->key, digest, signature) ||
           kn_refuse(firmware, KILN_STATUS_BAD_SIGNATURE,
                     "the %s is not signed by the device's key", subject);
}

/* Only a snapshot's regular expressions, which are compiled now, need more than a small heap. */
static bool link_slot(KnFirmware *firmware, const KilnAppSlot *slot, KilnAppOptions *options) {
    for (size_t size = KN_SMALL_HEAP;; size *= 2) {
        JSContext *ctx = kn_borrow_context(firmware, size);
        if (!ctx)
            return false;
        options->link_data = (void *)kiln_store_link(&firmware->store, slot, ctx, options->image,
                                                     options->image_size);
        options->linked = options->link_data != NULL;
        bool needs_more = false;
        if (!options->linked) {
            JSValue error = JS_GetException(ctx);
            needs_more = JS_IsOutOfMemory(ctx, error) && size < JS_MAX_HEAP_SIZE / 2;
            firmware->problem.status = KILN_STATUS_BAD_IMAGE;
            kn_summarize_error(ctx, error, firmware->problem.text);
        }
        kn_give_back(firmware, ctx);
        if (!needs_more)
            return options->linked;
    }
}

bool kn_open_slot(KnFirmware *firmware, const KilnAppSlot *slot, const char *app, bool check,
                  KnPackage *package) {
    KilnAppOptions *options = &package->options;
    if (!kn_read_package(firmware, kiln_store_package(&firmware->store, slot), slot->package_size,
                         app, package) ||
        (check && !kn_check_signature(firmware, package->digest,
                                      options->image + options->image_size, "package")))
        return false;
    return link_slot(firmware, slot, options);
}
