/* The portable firmware: signed apps in flash, and the link to a host. docs/link.md explains it.
 *
 * A board fills in a KilnDevice, calls kiln_device_run on a task with 12 KiB of stack, and then
 * restarts or sleeps as it is told. */
#ifndef KILN_DEVICE_H
#define KILN_DEVICE_H

#include "kiln_link.h"
#include "kiln_runtime.h"
#include "kiln_store.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each function gets `host`. A number that is 0 means the default. */
typedef struct {
    /* It needs `entropy`, `wait` and `wake`, and `reset_reason` to count crashes: those are the
     * reasons "panic" and "watchdog". Apps' output goes to the link. `write` may be NULL; it gets
     * that output while no host follows it, and must not block. `restart` and `deep_sleep` are not
     * used. */
    const KilnPlatform *platform;
    void *host;
    /* The default is js_stdlib. */
    const JSSTDLibraryDef *library;
    /* As in KilnOptions. */
    JS_BOOL (*attach_compiled)(JSContext *ctx);
    /* For the handshake, such as "esp32c3" and a version. Each is one line of at most 63 bytes. */
    const char *chip, *firmware;
    KilnStoreRegions flash;

    /* Does not block, and gives how many bytes had come. When more come, call the platform's
     * `wake`. */
    uint32_t (*link_read)(void *host, void *bytes, uint32_t size);
    /* Queues all the bytes, and waits for the line if it must. Gives false, soon, if nothing drains
     * it. A call that ends with a zero byte ends a frame, which is the time to flush. */
    bool (*link_write)(void *host, const void *bytes, uint32_t size);
    /* What the board can hold of the link's input while flash is being erased: 4,096. */
    uint32_t link_window;

    /* The bytes may be in mapped flash. */
    void (*sha256)(void *host, const void *bytes, size_t size, uint8_t digest[KILN_DIGEST_BYTES]);
    /* ECDSA on P-256. The signature is r and then s, big-endian. */
    bool (*verify)(void *host, const uint8_t key[KILN_KEY_BYTES],
                   const uint8_t digest[KILN_DIGEST_BYTES],
                   const uint8_t signature[KILN_SIGNATURE_BYTES]);

    /* For heaps and the firmware's own state. Gives memory that is aligned for a pointer and for
     * an int64_t, or NULL. */
    void *(*allocate)(void *host, size_t size);
    /* If it is not NULL, heaps come from here instead. The size includes JS_HOST_OVERHEAD. */
    void *(*allocate_heap)(void *host, size_t size);
    void (*release)(void *host, void *memory);
    /* A pool in memory that survives deep sleep, or none. */
    KilnRetained *retained;
    uint32_t retained_count;

    /* A signed package within the firmware, or NULL. It is deployed by the first boot that has its
     * key, and again only when a firmware has another. */
    const uint8_t *baked;
    uint32_t baked_size;

    /* How long a deployed app must run to be confirmed: 3,000. */
    uint32_t trial_ms;
    /* How long after this boot a host may take to greet the device, which will not restart or sleep
     * sooner: 50. */
    uint32_t listen_ms;
    /* The heap of the REPL's own app, which is halved until it fits: 32 KiB. From 4 KiB to
     * JS_MAX_HEAP_SIZE. */
    uint32_t repl_heap;
    /* The bytes of recent records that are kept for a host: 4,096. */
    uint32_t backlog_bytes;
} KilnDevice;

/* Why kiln_device_run returned, unless it gives the microseconds of a deep sleep. */
enum {
    KILN_DEVICE_RESTART = -1,
    /* By kiln_stop. */
    KILN_DEVICE_STOPPED = -2,
    /* There was no memory for the firmware's own state, or the flash regions are unusable. */
    KILN_DEVICE_BROKEN = -3,
};

/* Boots, and runs apps and the link until the device should restart or sleep. By then every app has
 * ended and all memory has been released. It creates the runtime in the structure that it is given,
 * which is the board's to kiln_wake or kiln_stop. */
int64_t kiln_device_run(const KilnDevice *device, KilnRuntime *runtime);

#ifdef __cplusplus
}
#endif

#endif
