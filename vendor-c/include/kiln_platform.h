/* What the runtime asks of a machine. docs/porting.md explains a port.
 *
 * A port needs monotonic_us, random, yield and write. Any other entry may be NULL. Each gets the
 * `host` pointer of KilnOptions. */
#ifndef KILN_PLATFORM_H
#define KILN_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kiln_storage.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A time that never comes, or a wait with no limit. */
#define KILN_NEVER INT64_MAX

typedef enum {
    KILN_STREAM_OUTPUT,
    KILN_STREAM_ERRORS,
    /* The runtime's own messages, such as an app's uncaught error. */
    KILN_STREAM_LOG,
} KilnStream;

/* The machine's memory and file system, in bytes. What is unknown stays 0. */
typedef struct {
    uint64_t total_memory, free_memory, least_free_memory, largest_free_block;
    uint64_t total_storage, used_storage;
} KilnFigures;

/* Each of these has a header of its own: kiln_io.h and kiln_network.h. */
typedef struct KilnIo KilnIo;
typedef struct KilnNetwork KilnNetwork;

typedef struct {
    /* Microseconds on a clock that never goes back. */
    int64_t (*monotonic_us)(void *host);
    /* Seeds Math.random. It need not be unpredictable. */
    uint32_t (*random)(void *host);
    /* Lets the machine's other tasks run, between two steps. */
    void (*yield)(void *host);
    void (*write)(void *host, KilnStream stream, const void *bytes, size_t size);

    /* Microseconds since 1970, on a clock that runs on in deep sleep. Without it, Date counts from
     * the runtime's start. */
    int64_t (*rtc_us)(void *host);
    /* Fills a buffer with bytes that are fit for keys, or returns false. */
    bool (*entropy)(void *host, void *bytes, size_t size);
    /* Sleeps until the timeout or a wake. A wake that came first ends it at once. Without these two
     * an idle loop yields, over and over. */
    void (*wait)(void *host, int64_t timeout_us);
    /* It may be called from another task, or from an interrupt. */
    void (*wake)(void *host);
    /* Does not block. Gives 0 if nothing has come yet, and then calls kiln_wake when something
     * does; gives -1 at the end of the input. */
    int32_t (*read)(void *host, void *bytes, uint32_t size);

    /* These do not return. Without them the runtime starts every app afresh instead. */
    void (*restart)(void *host);
    void (*deep_sleep)(void *host, int64_t duration_us);
    /* Such as "power-on", "software", "panic", "brownout" or "deep-sleep". */
    const char *(*reset_reason)(void *host);
    /* A MAC address, or on a host a hash of its name. Apps see it in Crockford's base 32. */
    void (*device_id)(void *host, uint8_t id[6]);
    void (*figures)(void *host, KilnFigures *figures);
    const KilnFileSystem *files;
    /* Where kiln:kv keeps its values, if not among the files. It needs no folders. */
    const KilnFileSystem *values;
    const KilnIo *io;
    const KilnNetwork *network;
} KilnPlatform;

#ifdef __cplusplus
}
#endif

#endif
