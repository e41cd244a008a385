/* The firmware's memory and messages. */
#include "firmware.h"

#define FIRMWARE_UPLOAD_BYTES 256

void kn_append_format(KnMessage *message, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    kn_format_list(message, format, &arguments);
    va_end(arguments);
}

void kn_append_bytes(KnMessage *message, const void *bytes, size_t size) {
    size_t room = message->capacity - message->length;
    size = size < room ? size : room;
    memcpy(message->text + message->length, bytes, size);
    message->length += (uint32_t)size;
}

bool kn_refuse(KnFirmware *firmware, KilnStatus status, const char *format, ...) {
    KnMessage message = {firmware->problem.text, 0, sizeof firmware->problem.text - 1};
    va_list arguments;
    va_start(arguments, format);
    kn_format_list(&message, format, &arguments);
    va_end(arguments);
    message.text[message.length] = 0;
    firmware->problem.status = (uint8_t)status;
    return false;
}

bool kn_stored(KnFirmware *firmware, KilnStoreResult result) {
    KilnStatus status = result == KILN_STORE_NO_SPACE  ? KILN_STATUS_NO_SPACE
                        : result == KILN_STORE_INVALID ? KILN_STATUS_MALFORMED
                                                       : KILN_STATUS_FAILED;
    return result == KILN_STORE_OK || kn_refuse(firmware, status, "%s", kiln_store_explain(result));
}

static void add_to_summary(void *message, const void *bytes, size_t size) {
    kn_append_bytes(message, bytes, size);
}

void kn_summarize_error(JSContext *ctx, JSValue error, char summary[KN_REASON_BYTES]) {
    KnMessage message = {summary, 0, KN_REASON_BYTES};
    JS_WriteError(ctx, error, add_to_summary, &message);
    uint32_t end = 0;
    while (end + 1 < message.length && summary[end] != '\n' && summary[end] != '\r')
        end++;
    /* A long line is cut between two characters. */
    while (end > 0 && (summary[end] & 0xc0) == 0x80)
        end--;
    summary[end] = 0;
}

void *kn_take_memory(KnFirmware *firmware, size_t size) {
    void *memory = firmware->device.allocate(firmware->device.host, size);
    if (!memory)
        kn_refuse(firmware, KILN_STATUS_NO_MEMORY, "the device has no %zu bytes of RAM free", size);
    return memory;
}

void *kn_take_heap(KnFirmware *firmware, size_t size) {
    void *heap = firmware->device.allocate_heap(firmware->device.host, size + JS_HOST_OVERHEAD);
    if (!heap)
        kn_refuse(firmware, KILN_STATUS_NO_MEMORY, "the device has no RAM for a heap of %zu bytes",
                  size);
    return heap;
}

void kn_give_back(KnFirmware *firmware, void *memory) {
    if (memory)
        firmware->device.release(firmware->device.host, memory);
}

void kn_drop_stage(KnFirmware *firmware, KilnStage *stage) {
    if (stage)
        kiln_store_release(&firmware->store, stage);
    kn_give_back(firmware, stage);
}

JSContext *kn_borrow_context(KnFirmware *firmware, size_t size) {
    void *heap = kn_take_heap(firmware, size);
    return JS_NewContext(heap, size + JS_HOST_OVERHEAD, firmware->device.library);
}

bool kn_has_spare_memory(KnFirmware *firmware) {
    void *spare = kn_take_heap(firmware, KN_SMALL_HEAP + FIRMWARE_UPLOAD_BYTES);
    kn_give_back(firmware, spare);
    return spare || kn_refuse(firmware, KILN_STATUS_NO_MEMORY,
                              "that would leave the device too little RAM to take a deploy");
}

const char *kn_reset_reason(const KnFirmware *firmware) {
    const KilnDevice *device = &firmware->device;
    return device->platform->reset_reason ? device->platform->reset_reason(device->host)
                                          : "unknown";
}
