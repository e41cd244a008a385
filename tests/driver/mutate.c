/* Runs damaged copies of an image. Each has a right checksum, so that it reaches the verifier, and
 * must be refused or run without a fault. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

enum {
    CHECKSUM_OFFSET = 12,
    CHECKED_FROM = 16,
    SNAPSHOT_OFFSET = 40,
    MOST_EDITS = 3,
    /* Damage often makes an endless loop. */
    POLL_LIMIT = 2,
    /* A damaged header can ask for any amount, which an embedder would refuse. */
    LINK_DATA_LIMIT = 16 << 20,
};

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state ^ *state >> 29) >> 16);
}

static void repair_checksum(uint8_t *bytes, size_t size) {
    uint32_t sum = UINT32_MAX;
    for (size_t i = CHECKED_FROM; i < size; i++) {
        sum ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            sum = sum >> 1 ^ (sum & 1 ? 0xedb88320 : 0);
    }
    for (int i = 0; i < 4; i++)
        bytes[CHECKSUM_OFFSET + i] = (uint8_t)(~sum >> 8 * i);
}

static void damage(uint8_t *bytes, size_t size, uint64_t *random) {
    uint8_t *target = bytes + next_random(random) % size;
    uint32_t choice = next_random(random);
    switch (next_random(random) % 5) {
    case 0:
        *target ^= (uint8_t)(1 << choice % 8);
        break;
    case 1:
        *target = (uint8_t)(*target + choice % 9 - 4);
        break;
    case 2:
        *target = bytes[choice % size];
        break;
    case 3:
        *target = choice & 1 ? 0xff : 0;
        break;
    default:
        *target = (uint8_t)choice;
    }
}

/* Whether the verifier passes the session's image. The context is of no further use. */
static bool verifies(Session *session) {
    const KilnAppOptions *app = &session->app.options;
    return !JS_IsException(JS_LoadImage(session->ctx, app->image, app->image_size, app->link_data));
}

static void collect(Session *session) {
    JS_GC(session->ctx);
}

int run_mutations(const Settings *settings, Image image, uint32_t first, uint32_t count) {
    uint8_t *bytes = malloc(image.size);
    if (!bytes || image.size <= SNAPSHOT_OFFSET + sizeof(uint32_t))
        driver_fail("cannot damage an image of %zu bytes", image.size);
    /* In an image with a snapshot, that is what is damaged. */
    uint32_t start;
    memcpy(&start, image.bytes + SNAPSHOT_OFFSET, sizeof start);
    start = start ? start : CHECKED_FROM;
    uint32_t accepted = 0;
    for (uint32_t number = first; number - first < count; number++) {
        printf("%u\n", number);
        uint64_t random = number * UINT64_C(0x9e3779b97f4a7c15);
        memcpy(bytes, image.bytes, image.size);
        for (uint32_t edits = 1 + next_random(&random) % MOST_EDITS; edits > 0; edits--)
            damage(bytes + start, image.size - start, &random);
        repair_checksum(bytes, image.size);
        if (JS_LinkDataSize(bytes, image.size) > LINK_DATA_LIMIT)
            continue;

        Session session;
        session_open(&session, settings, (Image){bytes, image.size});
        bool verified = verifies(&session);
        session_close(&session);
        if (!verified)
            continue;

        accepted++;
        session_open(&session, settings, (Image){bytes, image.size});
        session.quiet = true;
        session_limit(&session, POLL_LIMIT);
        session.inspect = collect;
        session_run(&session);
        session_close(&session);
    }
    printf("accepted: %u\n", accepted);
    free(bytes);
    return 0;
}
