/* Sockets over lwIP and ESP-TLS. The runtime's task reads and writes them without blocking, and one
 * other task waits in select for those that had to wait. */
#include "network.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/time.h>
#include <unistd.h>

#include "freertos/FreeRTOS.h"
#include "freertos/semphr.h"
#include "freertos/task.h"
#include "mbedtls/error.h"
#include "mbedtls/ssl.h"

#if CONFIG_IDF_TARGET_LINUX
#include <signal.h>
#define LISTENING_HOST "127.0.0.1"
#else
#include "esp_netif.h"
#define LISTENING_HOST "0.0.0.0"
#endif

#define WATCHER_STACK_BYTES 3072
#define LISTEN_BACKLOG 8

typedef struct {
    /* It guards the runtime, the sets, and the table while a socket is connecting. */
    SemaphoreHandle_t lock;
    KilnRuntime *runtime;
    uint32_t apps;
    /* A socket that was abandoned keeps its place until its task ends, which bounds those tasks. */
    KilnEspSocket *sockets[KILN_DEVICE_SOCKETS];
    fd_set reading, writing;
    /* A UDP socket that is connected to itself. A byte on it makes the watcher read the sets again.
     */
    int doorbell;
} Network;

static Network *network;

static void lock_network(void) {
    xSemaphoreTake(network->lock, portMAX_DELAY);
}

static void unlock_network(void) {
    xSemaphoreGive(network->lock);
}

void kiln_esp_network_wake(void) {
    lock_network();
    if (network->runtime)
        kiln_wake(network->runtime);
    unlock_network();
}

int32_t kiln_esp_error_of_errno(int number) {
    switch (number) {
    case EAGAIN:
        return KILN_NET_WAIT;
    case ECONNREFUSED:
        return KILN_NET_REFUSED;
    case ECONNRESET:
    case ECONNABORTED:
    case ENOTCONN:
    case EPIPE:
        return KILN_NET_RESET;
    case ETIMEDOUT:
        return KILN_NET_TIMED_OUT;
    case EHOSTUNREACH:
    case ENETUNREACH:
    case ENETDOWN:
        return KILN_NET_UNREACHABLE;
    case EADDRINUSE:
        return KILN_NET_IN_USE;
    case EACCES:
        return KILN_NET_DENIED;
    case EMFILE:
    case ENFILE:
    case ENOBUFS:
    case ENOMEM:
        return KILN_NET_EXHAUSTED;
    case EMSGSIZE:
        return KILN_NET_TOO_LONG;
    case EINVAL:
    case EADDRNOTAVAIL:
    case EAFNOSUPPORT:
        return KILN_NET_INVALID;
    default:
        return KILN_NET_FAILED;
    }
}

void kiln_esp_prepare_descriptor(int descriptor, bool is_stream) {
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    if (is_stream)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

/* ---- Addresses ---- */

void kiln_esp_describe_address(const struct sockaddr *address, KilnAddress *result) {
    const struct sockaddr_in *version4 = (const struct sockaddr_in *)address;
    const void *number = &version4->sin_addr;
#if CONFIG_LWIP_IPV6 || CONFIG_IDF_TARGET_LINUX
    if (address->sa_family == AF_INET6)
        number = &((const struct sockaddr_in6 *)address)->sin6_addr;
#endif
    result->text[0] = 0;
    inet_ntop(address->sa_family, number, result->text, sizeof result->text);
    /* Both families have the port in the same place. */
    result->port = ntohs(version4->sin_port);
}

socklen_t kiln_esp_find_address(const char *host, uint16_t port, int flags,
                                struct sockaddr_storage *address) {
    struct addrinfo hints = {.ai_flags = flags, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    if (getaddrinfo(host, NULL, &hints, &found) != 0 || !found)
        return 0;
    /* lwIP's ai_addrlen is that of a sockaddr_storage, whatever the family. */
    socklen_t size = found->ai_family == AF_INET ? sizeof(struct sockaddr_in) : found->ai_addrlen;
    memcpy(address, found->ai_addr, size);
    freeaddrinfo(found);
    ((struct sockaddr_in *)address)->sin_port = htons(port);
    return size;
}

/* ---- Waiting ---- */

static void watch_sockets(void *argument) {
    for (;;) {
        lock_network();
        fd_set reading = network->reading, writing = network->writing;
        unlock_network();
        FD_SET(network->doorbell, &reading);
        /* It fails if a socket was closed meanwhile, which has then left the sets, or without
         * memory. */
        if (select(FD_SETSIZE, &reading, &writing, NULL, NULL) <= 0) {
            vTaskDelay(1);
            continue;
        }
        if (FD_ISSET(network->doorbell, &reading)) {
            FD_CLR(network->doorbell, &reading);
            while (recv(network->doorbell, &(char){0}, 1, 0) > 0) {
            }
        }
        bool any = false;
        lock_network();
        for (int descriptor = 0; descriptor < FD_SETSIZE; descriptor++) {
            if (FD_ISSET(descriptor, &reading))
                FD_CLR(descriptor, &network->reading);
            if (FD_ISSET(descriptor, &writing))
                FD_CLR(descriptor, &network->writing);
            any |= FD_ISSET(descriptor, &reading) || FD_ISSET(descriptor, &writing);
        }
        unlock_network();
        if (any)
            kiln_esp_network_wake();
    }
}

static void set_watched(int descriptor, fd_set *set, bool watched) {
    lock_network();
    bool changes = !FD_ISSET(descriptor, set) == watched;
    if (watched)
        FD_SET(descriptor, set);
    else
        FD_CLR(descriptor, set);
    unlock_network();
    if (changes)
        send(network->doorbell, "", 1, 0);
}

/* Passes on the result of a call of the socket API. */
static int32_t after_call(const KilnEspSocket *socket, fd_set *set, ssize_t result) {
    if (result >= 0)
        return (int32_t)result;
    int32_t error = kiln_esp_error_of_errno(errno);
    if (error == KILN_NET_WAIT)
        set_watched(socket->descriptor, set, true);
    return error;
}

static int32_t after_tls_call(KilnEspSocket *socket, ssize_t result) {
    if (result != ESP_TLS_ERR_SSL_WANT_READ && result != ESP_TLS_ERR_SSL_WANT_WRITE)
        return result >= 0 ? (int32_t)result : kiln_esp_error_of_tls(socket, (int)result);
    set_watched(socket->descriptor,
                result == ESP_TLS_ERR_SSL_WANT_READ ? &network->reading : &network->writing, true);
    return KILN_NET_WAIT;
}

/* ---- Starting ---- */

/* Gives a descriptor, or an error. */
static int32_t bind_descriptor(const char *host, uint16_t port, int type) {
    struct sockaddr_storage address;
    socklen_t size = kiln_esp_find_address(host, port, AI_NUMERICHOST, &address);
    if (size == 0)
        return KILN_NET_INVALID;
    int descriptor = socket(address.ss_family, type, 0);
    if (descriptor < 0)
        return kiln_esp_error_of_errno(errno);
    kiln_esp_prepare_descriptor(descriptor, false);
    /* A restarted app listens again while its old connections linger. */
    setsockopt(descriptor, SOL_SOCKET, type == SOCK_STREAM ? SO_REUSEADDR : SO_BROADCAST, &(int){1},
               sizeof(int));
    if (bind(descriptor, (struct sockaddr *)&address, size) == 0 &&
        (type != SOCK_STREAM || listen(descriptor, LISTEN_BACKLOG) == 0))
        return descriptor;
    int32_t error = kiln_esp_error_of_errno(errno);
    close(descriptor);
    return error;
}

static int open_doorbell(void) {
    int descriptor = (int)bind_descriptor("127.0.0.1", 0, SOCK_DGRAM);
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    if (descriptor < 0 || (getsockname(descriptor, (struct sockaddr *)&address, &size) == 0 &&
                           connect(descriptor, (struct sockaddr *)&address, size) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

/* lwIP cannot be stopped again, so all of this stays until the device restarts. */
static bool start_network(void) {
#if CONFIG_IDF_TARGET_LINUX
    signal(SIGPIPE, SIG_IGN);
#else
    if (esp_netif_init() != ESP_OK)
        return false;
#endif
    if (!(network = calloc(1, sizeof *network)))
        return false;
    network->lock = xSemaphoreCreateMutex();
    network->doorbell = open_doorbell();
    if (network->lock && network->doorbell >= 0 &&
        xTaskCreate(watch_sockets, "kiln_sockets", WATCHER_STACK_BYTES, NULL,
                    uxTaskPriorityGet(NULL) + 1, NULL) == pdPASS)
        return true;
    if (network->lock)
        vSemaphoreDelete(network->lock);
    if (network->doorbell >= 0)
        close(network->doorbell);
    free(network);
    network = NULL;
    return false;
}

static void count_apps(KilnRuntime *runtime, int change) {
    lock_network();
    network->apps += (uint32_t)change;
    network->runtime = network->apps > 0 ? runtime : NULL;
    unlock_network();
}

static void *attach_app(KilnRuntime *runtime, size_t size) {
    void *memory = network || start_network() ? calloc(1, size) : NULL;
    if (memory)
        count_apps(runtime, 1);
    return memory;
}

static void detach_app(KilnRuntime *runtime, void *memory) {
    count_apps(runtime, -1);
    free(memory);
}

/* ---- The table of sockets ---- */

static int32_t new_socket(void) {
    KilnEspSocket *socket = calloc(1, sizeof *socket);
    if (!socket)
        return KILN_NET_EXHAUSTED;
    socket->descriptor = -1;
    lock_network();
    int32_t id = 0;
    while (id < KILN_DEVICE_SOCKETS && network->sockets[id])
        id++;
    if (id < KILN_DEVICE_SOCKETS)
        network->sockets[id] = socket;
    unlock_network();
    if (id < KILN_DEVICE_SOCKETS)
        return id;
    free(socket);
    return KILN_NET_EXHAUSTED;
}

static void free_socket(KilnEspSocket *socket) {
    if (socket->descriptor >= 0) {
        set_watched(socket->descriptor, &network->reading, false);
        set_watched(socket->descriptor, &network->writing, false);
    }
    if (socket->tls && socket->state == 0 && socket->tls_error == 0)
        mbedtls_ssl_close_notify(esp_tls_get_ssl_context(socket->tls));
    /* ESP-TLS closes the descriptor that it was given. */
    if (socket->tls)
        esp_tls_conn_destroy(socket->tls);
    else if (socket->descriptor >= 0)
        close(socket->descriptor);
    lock_network();
    for (size_t id = 0; id < KILN_DEVICE_SOCKETS; id++) {
        if (network->sockets[id] == socket)
            network->sockets[id] = NULL;
    }
    unlock_network();
    free(socket);
}

void kiln_esp_finish_connecting(KilnEspSocket *socket, int32_t result) {
    lock_network();
    bool abandoned = socket->abandoned;
    socket->state = result;
    unlock_network();
    if (abandoned)
        free_socket(socket);
    kiln_esp_network_wake();
}

static void close_socket(KilnRuntime *runtime, int32_t id) {
    KilnEspSocket *socket = network->sockets[id];
    lock_network();
    bool is_connecting = socket->state == KILN_NET_WAIT;
    socket->abandoned = is_connecting;
    unlock_network();
    if (!is_connecting)
        free_socket(socket);
}

static int32_t open_socket(KilnRuntime *runtime, const KilnSocketOptions *options) {
    int32_t id = new_socket(), result = 0;
    if (id < 0)
        return id;
    KilnEspSocket *socket = network->sockets[id];
    if (options->kind == KILN_SOCKET_LISTENER || options->kind == KILN_SOCKET_UDP) {
        bool is_udp = options->kind == KILN_SOCKET_UDP;
        const char *host = strcmp(options->host, "localhost") == 0 ? "127.0.0.1" : options->host;
        if (!*host)
            host = is_udp && options->port == 0 ? "0.0.0.0" : LISTENING_HOST;
        result = bind_descriptor(host, options->port, is_udp ? SOCK_DGRAM : SOCK_STREAM);
        socket->descriptor = (int)result;
    } else {
        socket->state = KILN_NET_WAIT;
        if (!kiln_esp_start_connecting(socket, options))
            result = KILN_NET_EXHAUSTED;
    }
    if (result >= 0)
        return id;
    free_socket(socket);
    return result;
}

/* ---- Using sockets ---- */

static int32_t socket_state(KilnRuntime *runtime, int32_t id) {
    return network->sockets[id]->state;
}

static int32_t accept_socket(KilnRuntime *runtime, int32_t listener_id) {
    const KilnEspSocket *listener = network->sockets[listener_id];
    struct sockaddr_storage peer;
    int descriptor =
        accept(listener->descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
    /* A client that has gone, or for which there is no room, is no fault of the listener's. */
    if (descriptor < 0 && (errno == ECONNABORTED || errno == ENFILE || errno == ENOMEM))
        errno = EAGAIN;
    if (descriptor < 0)
        return after_call(listener, &network->reading, descriptor);
    int32_t id = new_socket();
    if (id < 0) {
        close(descriptor);
        set_watched(listener->descriptor, &network->reading, true);
        return KILN_NET_WAIT;
    }
    kiln_esp_prepare_descriptor(descriptor, true);
    network->sockets[id]->descriptor = descriptor;
    kiln_esp_describe_address((struct sockaddr *)&peer, &network->sockets[id]->peer);
    return id;
}

static int32_t read_socket(KilnRuntime *runtime, int32_t id, void *bytes, uint32_t size,
                           KilnAddress *sender) {
    KilnEspSocket *socket = network->sockets[id];
    int32_t state = socket->state;
    if (state != 0)
        return state;
    if (socket->tls)
        return after_tls_call(socket, esp_tls_conn_read(socket->tls, bytes, size));
    if (!sender)
        return after_call(socket, &network->reading, recv(socket->descriptor, bytes, size, 0));
    struct sockaddr_storage from;
    ssize_t count = recvfrom(socket->descriptor, bytes, size, 0, (struct sockaddr *)&from,
                             &(socklen_t){sizeof from});
    if (count >= 0)
        kiln_esp_describe_address((struct sockaddr *)&from, sender);
    return after_call(socket, &network->reading, count);
}

static int32_t write_socket(KilnRuntime *runtime, int32_t id, const void *bytes, uint32_t size,
                            const KilnAddress *receiver) {
    KilnEspSocket *socket = network->sockets[id];
    int32_t state = socket->state;
    if (state != 0)
        return state;
    if (socket->tls) {
        /* One record at a time, so that a count never leaves part of the next one pending. */
        size_t piece = size < MBEDTLS_SSL_OUT_CONTENT_LEN ? size : MBEDTLS_SSL_OUT_CONTENT_LEN;
        return after_tls_call(socket, esp_tls_conn_write(socket->tls, bytes, piece));
    }
    if (!receiver)
        return after_call(socket, &network->writing, send(socket->descriptor, bytes, size, 0));
    struct sockaddr_storage to;
    socklen_t to_size = kiln_esp_find_address(receiver->text, receiver->port, AI_NUMERICHOST, &to);
    if (to_size == 0)
        return KILN_NET_INVALID;
    return after_call(socket, &network->writing,
                      sendto(socket->descriptor, bytes, size, 0, (struct sockaddr *)&to, to_size));
}

static int32_t end_socket(KilnRuntime *runtime, int32_t id) {
    KilnEspSocket *socket = network->sockets[id];
    int32_t result = socket->state;
    if (result == 0 && socket->tls)
        result =
            after_tls_call(socket, mbedtls_ssl_close_notify(esp_tls_get_ssl_context(socket->tls)));
    if (result != 0)
        return result;
    return after_call(socket, &network->writing, shutdown(socket->descriptor, SHUT_WR));
}

static int32_t socket_address(KilnRuntime *runtime, int32_t id, bool remote, KilnAddress *result) {
    const KilnEspSocket *socket = network->sockets[id];
    int32_t state = socket->state;
    if (state != 0)
        return state;
    struct sockaddr_storage address;
    if (remote)
        *result = socket->peer;
    else if (getsockname(socket->descriptor, (struct sockaddr *)&address,
                         &(socklen_t){sizeof address}) == 0)
        kiln_esp_describe_address((struct sockaddr *)&address, result);
    else
        return kiln_esp_error_of_errno(errno);
    return 0;
}

static void explain_socket(KilnRuntime *runtime, int32_t id, char *text, uint32_t size) {
    const KilnEspSocket *socket = network->sockets[id];
    if (socket->tls_error != 0)
        mbedtls_strerror(socket->tls_error, text, size);
}

#if !CONFIG_IDF_TARGET_LINUX
static void set_clock(KilnRuntime *runtime, int64_t date_us) {
    settimeofday(&(struct timeval){.tv_sec = date_us / 1000000, .tv_usec = date_us % 1000000},
                 NULL);
}
#endif

const KilnNetwork kiln_esp_network = {
    .attach = attach_app,
    .detach = detach_app,
    .open = open_socket,
    .ready = socket_state,
    .accept = accept_socket,
    .read = read_socket,
    .write = write_socket,
    .end = end_socket,
    .address = socket_address,
    .explain = explain_socket,
    .close = close_socket,
#if !CONFIG_IDF_TARGET_LINUX
    .set_clock = set_clock,
    .wifi = &kiln_esp_wifi,
#endif
};
