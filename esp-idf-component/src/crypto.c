/* Entropy, SHA-256 and ECDSA, from mbedTLS. */
#include <stdlib.h>

#include "esp_log.h"
#include "machine.h"
#include "mbedtls/ctr_drbg.h"
#include "mbedtls/ecdsa.h"
#include "mbedtls/sha256.h"

#if !defined(MBEDTLS_ECDSA_C) || !defined(MBEDTLS_ECP_DP_SECP256R1_ENABLED)
#error "Kiln needs CONFIG_MBEDTLS_ECDSA_C and CONFIG_MBEDTLS_ECP_DP_SECP256R1_ENABLED"
#endif

/* Three times the generator's strength, in case the noise is not perfect. */
#define SEED_BYTES 96

/* The chip's numbers are truly random only while the radio or the ADC feeds it noise, and apps own
 * both. So this generator is seeded before any app runs. What it reseeds with can only add. */
static mbedtls_ctr_drbg_context generator;

static int gather_noise(void *context, unsigned char *bytes, size_t size) {
    return kiln_esp_read_noise(bytes, size) ? 0 : MBEDTLS_ERR_CTR_DRBG_ENTROPY_SOURCE_FAILED;
}

esp_err_t kiln_esp_seed_entropy(bool radio_is_on) {
    mbedtls_ctr_drbg_init(&generator);
    mbedtls_ctr_drbg_set_entropy_len(&generator, SEED_BYTES);
    if (!radio_is_on)
        kiln_esp_make_noise(true);
    int error = mbedtls_ctr_drbg_seed(&generator, gather_noise, NULL, NULL, 0);
    if (!radio_is_on)
        kiln_esp_make_noise(false);
    if (error)
        ESP_LOGE(KILN_ESP_TAG, "cannot seed the random number generator: mbedTLS's -%#x", -error);
    return error ? ESP_FAIL : ESP_OK;
}

bool kiln_esp_entropy(void *host, void *bytes, size_t size) {
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        if (piece > MBEDTLS_CTR_DRBG_MAX_REQUEST)
            piece = MBEDTLS_CTR_DRBG_MAX_REQUEST;
        if (mbedtls_ctr_drbg_random(&generator, (uint8_t *)bytes + done, piece))
            return false;
    }
    return true;
}

void kiln_esp_sha256(void *host, const void *bytes, size_t size,
                     uint8_t digest[KILN_DIGEST_BYTES]) {
    kiln_esp_rest();
    /* The caller cannot be told, and any fixed digest is one for which signatures can be forged. */
    if (mbedtls_sha256(bytes, size, digest, 0))
        abort();
}

bool kiln_esp_verify(void *host, const uint8_t key[KILN_KEY_BYTES],
                     const uint8_t digest[KILN_DIGEST_BYTES],
                     const uint8_t signature[KILN_SIGNATURE_BYTES]) {
    enum {
        HALF = KILN_SIGNATURE_BYTES / 2
    };
    mbedtls_ecp_group curve;
    mbedtls_ecp_point point;
    mbedtls_mpi r, s;
    mbedtls_ecp_group_init(&curve);
    mbedtls_ecp_point_init(&point);
    mbedtls_mpi_init(&r);
    mbedtls_mpi_init(&s);

    kiln_esp_rest();
    bool valid = !mbedtls_ecp_group_load(&curve, MBEDTLS_ECP_DP_SECP256R1) &&
                 !mbedtls_ecp_point_read_binary(&curve, &point, key, KILN_KEY_BYTES) &&
                 !mbedtls_ecp_check_pubkey(&curve, &point) &&
                 !mbedtls_mpi_read_binary(&r, signature, HALF) &&
                 !mbedtls_mpi_read_binary(&s, signature + HALF, HALF) &&
                 !mbedtls_ecdsa_verify(&curve, digest, KILN_DIGEST_BYTES, &point, &r, &s);

    mbedtls_mpi_free(&s);
    mbedtls_mpi_free(&r);
    mbedtls_ecp_point_free(&point);
    mbedtls_ecp_group_free(&curve);
    return valid;
}
