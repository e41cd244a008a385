/* What the runtime asks of a machine's network. docs/network.md has the modules that use it.
 *
 * No entry blocks, and all are called on the loop's task. One that cannot finish yet gives
 * KILN_NET_WAIT, and the platform calls kiln_wake when it is worth another try. Text and buffers
 * lie in a heap that moves, so the platform copies what it keeps. */
#ifndef KILN_NETWORK_H
#define KILN_NETWORK_H

#include "kiln_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most sockets that are open at once. Listeners and look-ups count. */
enum {
    KILN_APP_SOCKETS = 16,
    KILN_DEVICE_SOCKETS = 24,
};

/* An entry gives a count, a socket or 0, or else one of these. */
typedef enum {
    KILN_NET_WAIT = -1,
    KILN_NET_FAILED = -2,
    KILN_NET_NOT_FOUND = -3,
    KILN_NET_REFUSED = -4,
    KILN_NET_RESET = -5,
    KILN_NET_TIMED_OUT = -6,
    KILN_NET_UNREACHABLE = -7,
    KILN_NET_IN_USE = -8,
    KILN_NET_DENIED = -9,
    KILN_NET_EXHAUSTED = -10,
    KILN_NET_TOO_LONG = -11,
    KILN_NET_INVALID = -12,
    KILN_NET_CERTIFICATE = -13,
    KILN_NET_TLS = -14,
    KILN_NET_NO_NETWORK = -15,
    KILN_NET_PASSWORD = -16,
} KilnNetError;

typedef enum {
    KILN_SOCKET_TCP,
    KILN_SOCKET_TLS,
    KILN_SOCKET_LISTENER,
    KILN_SOCKET_UDP,
    /* Once it is ready, its remote address is the host's. */
    KILN_SOCKET_LOOKUP,
} KilnSocketKind;

/* Text that is absent is empty. */
typedef struct {
    KilnSocketKind kind;
    /* With 0, a listener or a UDP socket gets a free port. */
    uint16_t port;
    /* A name or an address. A listener and a UDP socket take an address, or have a default. */
    const char *host;
    /* TLS verifies that the certificate is for server_name, or else for the host, and that it comes
     * from one of `authorities`, or else from the platform's. */
    const char *server_name, *authorities;
    /* The client's own. These and the authorities are in PEM. */
    const char *certificate, *key;
} KilnSocketOptions;

typedef struct {
    /* Numeric: IPv4 or IPv6. */
    char text[46];
    uint16_t port;
} KilnAddress;

typedef struct {
    char ssid[33];
    /* In dBm. */
    int8_t rssi;
    uint8_t channel;
    bool secure;
} KilnWifiNetwork;

/* Every change of the station or of a scan is followed by a kiln_wake. */
typedef struct {
    /* Leaves the present network, and makes one attempt at another unless the ssid is empty. */
    int32_t (*join)(KilnRuntime *runtime, const char *ssid, const char *password);
    /* Gives 0 with the network and the device's address, KILN_NET_WAIT during an attempt, or why
     * the station has no network. Both pointers may be NULL. */
    int32_t (*station)(KilnRuntime *runtime, KilnWifiNetwork *network, KilnAddress *address);
    int32_t (*start_scan)(KilnRuntime *runtime);
    /* Gives 1 with a network of the last scan, strongest first, or 0 past the end. */
    int32_t (*scanned)(KilnRuntime *runtime, uint32_t index, KilnWifiNetwork *network);
    /* Starts the access point and gives its address, or stops it if the ssid is empty. */
    int32_t (*offer)(KilnRuntime *runtime, const char *ssid, const char *password, uint8_t channel,
                     KilnAddress *address);
    /* NULL with a real radio. Sets the networks in range: for each an ssid, a password and the rssi
     * in decimal, each with its NUL. */
    void (*simulate)(KilnRuntime *runtime, const char *networks, uint32_t size);
} KilnWifi;

struct KilnNetwork {
    /* An app uses the network for the first time. Gives zeroed memory for its slot, or NULL. */
    void *(*attach)(KilnRuntime *runtime, size_t size);
    /* The app has ended, and its sockets are closed. After the last app, kiln_wake is not called.
     */
    void (*detach)(KilnRuntime *runtime, void *memory);

    /* Gives a socket, which is not negative. A look-up, a connection and a handshake go on after
     * the call, and until they end every other entry gives KILN_NET_WAIT. */
    int32_t (*open)(KilnRuntime *runtime, const KilnSocketOptions *options);
    /* Gives 0 once the socket can be used. */
    int32_t (*ready)(KilnRuntime *runtime, int32_t socket);
    int32_t (*accept)(KilnRuntime *runtime, int32_t listener);
    /* A stream gives 0 at its end. A UDP socket gives one datagram, cut to `size`, and its sender.
     */
    int32_t (*read)(KilnRuntime *runtime, int32_t socket, void *bytes, uint32_t size,
                    KilnAddress *sender);
    /* Gives how many bytes were taken; closing does not lose those. After KILN_NET_WAIT the next
     * call has the same bytes, though perhaps elsewhere. Only UDP has a receiver. */
    int32_t (*write)(KilnRuntime *runtime, int32_t socket, const void *bytes, uint32_t size,
                     const KilnAddress *receiver);
    /* Tells the peer that nothing more will be written. */
    int32_t (*end)(KilnRuntime *runtime, int32_t socket);
    int32_t (*address)(KilnRuntime *runtime, int32_t socket, bool remote, KilnAddress *address);
    /* Writes what else is known about the socket's last error, if anything, with a NUL. */
    void (*explain)(KilnRuntime *runtime, int32_t socket, char *text, uint32_t size);
    void (*close)(KilnRuntime *runtime, int32_t socket);

    /* Sets what rtc_us gives. If it is NULL, the runtime keeps the difference instead. */
    void (*set_clock)(KilnRuntime *runtime, int64_t date_us);
    /* NULL without a radio. */
    const KilnWifi *wifi;
};

#ifdef __cplusplus
}
#endif

#endif
