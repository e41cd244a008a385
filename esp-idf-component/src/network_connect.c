/* A task for each socket that connects. A look-up blocks, and a handshake computes for a long time,
 * so neither can be done on the runtime's task. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <time.h>

#include "esp_crt_bundle.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "mbedtls/net_sockets.h"
#include "mbedtls/platform_util.h"
#include "mbedtls/ssl.h"
#include "network.h"

#define PLAIN_STACK_BYTES 4096
#define TLS_STACK_BYTES 8192
/* How soon the task notices that its socket was closed. */
#define PATIENCE_US 100000

typedef struct {
    KilnEspSocket *socket;
    /* Its texts point into what follows. */
    KilnSocketOptions options;
    size_t size;
    char texts[];
} Attempt;

int32_t kiln_esp_error_of_tls(KilnEspSocket *socket, int result) {
    socket->tls_error = result;
    switch (result) {
    case MBEDTLS_ERR_X509_CERT_VERIFY_FAILED:
    case MBEDTLS_ERR_X509_FATAL_ERROR:
    case MBEDTLS_ERR_SSL_BAD_CERTIFICATE:
        return KILN_NET_CERTIFICATE;
    case MBEDTLS_ERR_NET_CONN_RESET:
    case MBEDTLS_ERR_NET_RECV_FAILED:
    case MBEDTLS_ERR_NET_SEND_FAILED:
    case MBEDTLS_ERR_SSL_CONN_EOF:
        return KILN_NET_RESET;
    case MBEDTLS_ERR_SSL_ALLOC_FAILED:
    case MBEDTLS_ERR_X509_ALLOC_FAILED:
        return KILN_NET_EXHAUSTED;
    default:
        return KILN_NET_TLS;
    }
}

static bool becomes_ready(int descriptor, bool to_write) {
    fd_set set;
    FD_ZERO(&set);
    FD_SET(descriptor, &set);
    return select(descriptor + 1, to_write ? NULL : &set, to_write ? &set : NULL, NULL,
                  &(struct timeval){.tv_usec = PATIENCE_US}) > 0;
}

static int32_t connect_stream(KilnEspSocket *stream, const struct sockaddr *address,
                              socklen_t size) {
    if ((stream->descriptor = socket(address->sa_family, SOCK_STREAM, 0)) < 0)
        return kiln_esp_error_of_errno(errno);
    kiln_esp_prepare_descriptor(stream->descriptor, true);
    int failure = connect(stream->descriptor, address, size) == 0 ? 0 : errno;
    while (failure == EINPROGRESS && !stream->abandoned) {
        if (becomes_ready(stream->descriptor, true))
            getsockopt(stream->descriptor, SOL_SOCKET, SO_ERROR, &failure,
                       &(socklen_t){sizeof failure});
    }
    /* lwIP reports a refusal as a reset, and a peer that never answers as an abort. */
    if (failure == ECONNRESET)
        return KILN_NET_REFUSED;
    if (failure == ECONNABORTED || failure == EAGAIN)
        return KILN_NET_TIMED_OUT;
    return failure == 0 ? 0 : kiln_esp_error_of_errno(failure);
}

/* ESP-IDF's mbedTLS ignores dates by default, since a device starts in 1970. This refuses an
 * expired certificate once the clock has been set. */
static bool has_expired(esp_tls_t *tls) {
    const mbedtls_x509_crt *certificate = mbedtls_ssl_get_peer_cert(esp_tls_get_ssl_context(tls));
    struct tm now;
    if (!certificate || !gmtime_r(&(time_t){time(NULL)}, &now))
        return false;
    mbedtls_x509_time date = {now.tm_year + 1900, now.tm_mon + 1, now.tm_mday,
                              now.tm_hour,        now.tm_min,     now.tm_sec};
    return mbedtls_x509_time_cmp(&certificate->valid_to, &date) < 0;
}

/* The size of PEM counts its NUL. */
static void set_pem(const unsigned char **buffer, unsigned int *size, const char *text) {
    *buffer = *text ? (const unsigned char *)text : NULL;
    *size = *text ? strlen(text) + 1 : 0;
}

static int32_t shake_hands(KilnEspSocket *socket, const KilnSocketOptions *options) {
    esp_tls_cfg_t config = {
        .common_name = *options->server_name ? options->server_name : NULL,
        .crt_bundle_attach = *options->authorities ? NULL : esp_crt_bundle_attach,
    };
    set_pem(&config.cacert_buf, &config.cacert_bytes, options->authorities);
    set_pem(&config.clientcert_buf, &config.clientcert_bytes, options->certificate);
    set_pem(&config.clientkey_buf, &config.clientkey_bytes, options->key);
    if (!(socket->tls = esp_tls_init()))
        return KILN_NET_EXHAUSTED;
    /* In this state ESP-TLS goes straight to the handshake, on the descriptor that it has. */
    esp_tls_set_conn_sockfd(socket->tls, socket->descriptor);
    esp_tls_set_conn_state(socket->tls, ESP_TLS_CONNECTING);
    int result;
    while ((result = esp_tls_conn_new_async(options->host, (int)strlen(options->host),
                                            options->port, &config, socket->tls)) == 0) {
        if (socket->abandoned)
            return KILN_NET_FAILED;
        becomes_ready(socket->descriptor, false);
    }
    if (result > 0)
        return has_expired(socket->tls)
                   ? kiln_esp_error_of_tls(socket, MBEDTLS_ERR_X509_CERT_VERIFY_FAILED)
                   : 0;

    esp_tls_error_handle_t errors;
    int code = 0;
    esp_tls_get_error_handle(socket->tls, &errors);
    esp_err_t stage = esp_tls_get_and_clear_last_error(errors, &code, NULL);
    /* ESP-TLS keeps mbedTLS's code without its sign. */
    int32_t error = kiln_esp_error_of_tls(socket, -code);
    return stage == ESP_ERR_MBEDTLS_SSL_HANDSHAKE_FAILED || error == KILN_NET_EXHAUSTED
               ? error
               : KILN_NET_INVALID;
}

static int32_t make_attempt(KilnEspSocket *socket, const KilnSocketOptions *options) {
    struct sockaddr_storage address;
    socklen_t size = kiln_esp_find_address(options->host, options->port, 0, &address);
    if (size == 0)
        return KILN_NET_NOT_FOUND;
    kiln_esp_describe_address((struct sockaddr *)&address, &socket->peer);
    if (options->kind == KILN_SOCKET_LOOKUP || socket->abandoned)
        return 0;
    int32_t result = connect_stream(socket, (struct sockaddr *)&address, size);
    return result == 0 && options->kind == KILN_SOCKET_TLS ? shake_hands(socket, options) : result;
}

static void free_attempt(Attempt *attempt) {
    mbedtls_platform_zeroize(attempt->texts, attempt->size);
    free(attempt);
}

static void run_attempt(void *argument) {
    Attempt *attempt = argument;
    kiln_esp_finish_connecting(attempt->socket, make_attempt(attempt->socket, &attempt->options));
    free_attempt(attempt);
    vTaskDelete(NULL);
}

bool kiln_esp_start_connecting(KilnEspSocket *socket, const KilnSocketOptions *options) {
    KilnSocketOptions kept = *options;
    const char **texts[] = {&kept.host, &kept.server_name, &kept.authorities, &kept.certificate,
                            &kept.key};
    size_t count = sizeof texts / sizeof *texts, size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(*texts[i]) + 1;
    Attempt *attempt = malloc(sizeof *attempt + size);
    if (!attempt)
        return false;
    for (size_t i = 0, place = 0; i < count; place += strlen(*texts[i++]) + 1)
        *texts[i] = strcpy(attempt->texts + place, *texts[i]);
    attempt->socket = socket;
    attempt->options = kept;
    attempt->size = size;
    /* At the runtime's own priority, the two share a core tick by tick. */
    uint32_t stack = options->kind == KILN_SOCKET_TLS ? TLS_STACK_BYTES : PLAIN_STACK_BYTES;
    if (xTaskCreate(run_attempt, "kiln_connect", stack, attempt, uxTaskPriorityGet(NULL), NULL) ==
        pdPASS)
        return true;
    free_attempt(attempt);
    return false;
}
