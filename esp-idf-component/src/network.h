/* What network.c, network_connect.c and network_wifi.c share. Nothing of theirs is allocated or
 * started until an app uses the network. */
#ifndef KILN_ESP_NETWORK_H
#define KILN_ESP_NETWORK_H

#include <netdb.h>
#include <stdatomic.h>
#include <sys/socket.h>

#include "esp_tls.h"
#include "kiln_network.h"

typedef struct {
    /* KILN_NET_WAIT while a task connects it, and alone may touch the rest. Then 0 or an error. */
    _Atomic int32_t state;
    /* The runtime has closed it, and that task is to free it. */
    atomic_bool abandoned;
    int descriptor;
    esp_tls_t *tls;
    /* mbedTLS's last error, or 0. */
    int tls_error;
    KilnAddress peer;
} KilnEspSocket;

/* ---- network.c ---- */

/* For any task. It does nothing while no app uses the network. */
void kiln_esp_network_wake(void);
int32_t kiln_esp_error_of_errno(int number);
/* Makes a descriptor non-blocking, and a stream eager to send. */
void kiln_esp_prepare_descriptor(int descriptor, bool is_stream);
void kiln_esp_describe_address(const struct sockaddr *address, KilnAddress *result);
/* Blocks unless the flags have AI_NUMERICHOST. Returns the address's size, or 0. */
socklen_t kiln_esp_find_address(const char *host, uint16_t port, int flags,
                                struct sockaddr_storage *address);
/* The connecting task hands its socket back. */
void kiln_esp_finish_connecting(KilnEspSocket *socket, int32_t result);

/* ---- network_connect.c ---- */

/* Starts a task for the look-up, the connection and the handshake. Returns false without memory. */
bool kiln_esp_start_connecting(KilnEspSocket *socket, const KilnSocketOptions *options);
/* For a negative result of mbedTLS's. */
int32_t kiln_esp_error_of_tls(KilnEspSocket *socket, int result);

/* ---- network_wifi.c ---- */

extern const KilnWifi kiln_esp_wifi;

#endif
