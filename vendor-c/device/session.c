/* The host's session: its requests, their authentication, and their repeats. */
#include "firmware.h"

#define SESSION_READ_BYTES 256

typedef struct {
    /* From its kind, and without its checksum. */
    const uint8_t *frame;
    uint32_t size;
} SessionRequest;

static void renew_nonce(KnFirmware *firmware) {
    KnSession *session = &firmware->session;
    const KilnPlatform *platform = firmware->device.platform;
    session->has_nonce =
        platform->entropy &&
        platform->entropy(firmware->device.host, session->nonce, sizeof session->nonce);
}

/* Frees all that a host that has gone was using. */
static void close_session(KnFirmware *firmware) {
    KnSession *session = &firmware->session;
    session->open = session->has_nonce = session->has_last = firmware->log.following = false;
    kn_drop_upload(firmware);
    for (KilnApp *app = firmware->runtime->apps, *next; app; app = next) {
        KnResident *resident = (KnResident *)app;
        next = app->next;
        if (resident->source == KN_SOURCE_TEMPORARY)
            kn_evict(resident);
        else if (resident->repl.state != KN_LINE_NONE)
            kn_interrupt_line(resident);
    }
}

static KnMessage begin_reply(KnFirmware *firmware, SessionRequest request, uint8_t status) {
    KnMessage reply =
        kn_begin_frame(firmware, request.frame[0] | KILN_FRAME_REPLY, kn_read16(request.frame + 1));
    kn_append_bytes(&reply, &status, 1);
    return reply;
}

/* ---- Requests that change the device ---- */

static bool authenticate(KnFirmware *firmware, SessionRequest request) {
    const KnSession *session = &firmware->session;
    if (request.size < KILN_FRAME_HEAD + KILN_NONCE_BYTES + KILN_SIGNATURE_BYTES)
        return kn_refuse(firmware, KILN_STATUS_BAD_SIGNATURE, "the request is not signed");
    if (session->open && !session->has_nonce)
        return kn_refuse(firmware, KILN_STATUS_FAILED, "the device has no entropy for a nonce");
    if (!session->has_nonce ||
        memcmp(request.frame + KILN_FRAME_HEAD, session->nonce, sizeof session->nonce) != 0)
        return kn_refuse(firmware, KILN_STATUS_STALE_NONCE, "the request's nonce is not fresh");
    uint32_t signed_size = request.size - KILN_SIGNATURE_BYTES;
    uint8_t digest[KILN_DIGEST_BYTES];
    firmware->device.sha256(firmware->device.host, request.frame, signed_size, digest);
    return kn_check_signature(firmware, digest, request.frame + signed_size, "request");
}

static bool perform_change(KnFirmware *firmware, SessionRequest request) {
    if (request.frame[0] == KILN_FRAME_COMMIT)
        return kn_commit_upload(firmware);
    renew_nonce(firmware);
    const uint8_t *fields = request.frame + KILN_FRAME_HEAD + KILN_NONCE_BYTES;
    uint32_t size = request.size - KILN_FRAME_HEAD - KILN_NONCE_BYTES - KILN_SIGNATURE_BYTES;
    return request.frame[0] == KILN_FRAME_BEGIN ? kn_begin_upload(firmware, fields, size)
                                                : kn_control(firmware, fields, size);
}

static void serve_change(KnFirmware *firmware, SessionRequest request) {
    KnSession *session = &firmware->session;
    bool commits = request.frame[0] == KILN_FRAME_COMMIT;
    uint32_t checksum = kn_read32(request.frame + request.size);
    const KnProblem *outcome = &session->last_outcome;
    if (session->has_last && checksum == session->last_checksum) {
        /* The reply was lost. */
    } else if (!commits && !authenticate(firmware, request)) {
        outcome = &firmware->problem;
    } else {
        session->last_position = kn_log_position(&firmware->log);
        bool done = perform_change(firmware, request);
        session->last_outcome = done ? (KnProblem){KILN_STATUS_OK, ""} : firmware->problem;
        session->last_checksum = checksum;
        session->has_last = true;
    }
    KnMessage reply = begin_reply(firmware, request, outcome->status);
    if (commits)
        kn_append_word(&reply, session->last_position);
    else
        kn_append_bytes(&reply, session->nonce, sizeof session->nonce);
    kn_append_format(&reply, "%s", outcome->text);
    kn_send_frame(firmware, &reply);
}

/* ---- The others ---- */

static void greet(KnFirmware *firmware, uint32_t id, KnMessage *reply) {
    KnSession *session = &firmware->session;
    /* Nothing is sent while this logs, since it ends the following. */
    if (!session->open || id != session->id) {
        close_session(firmware);
        renew_nonce(firmware);
        session->id = id;
        session->open = true;
    }
    kn_append_word(reply, id);
    kn_append_bytes(reply, session->nonce, sizeof session->nonce);
    kn_describe_device(firmware, reply);
}

static void follow_log(KnLog *log, uint32_t position, bool goes_back, KnMessage *reply) {
    if (goes_back || !log->following)
        kn_rewind_log(log, position);
    log->following = true;
    kn_append_word(reply, log->oldest);
    kn_append_word(reply, log->sent);
}

static bool answer_request(KnFirmware *firmware, SessionRequest request, KnMessage *reply) {
    const uint8_t *body = request.frame + KILN_FRAME_HEAD;
    uint32_t kind = request.frame[0], size = request.size - KILN_FRAME_HEAD;
    if (kind == KILN_FRAME_HELLO && size >= 4) {
        greet(firmware, kn_read32(body), reply);
        return true;
    }
    if (kind == KILN_FRAME_FOLLOW && size == 5) {
        follow_log(&firmware->log, kn_read32(body), body[4], reply);
        return true;
    }
    if (kind == KILN_FRAME_DATA && size >= 4) {
        bool taken = kn_take_chunk(firmware, kn_read32(body), body + 4, size - 4);
        kn_append_word(reply, firmware->upload.received);
        return taken;
    }
    if (kind == KILN_FRAME_MODULES && size == 1)
        return kn_list_modules(firmware, body[0], reply);
    if (kind == KILN_FRAME_APP && size == 1)
        return kn_describe_app(firmware, body[0], reply);
    if (kind == KILN_FRAME_VARIABLES)
        return kn_list_variables(firmware, body, size, reply);
    return kn_refuse(firmware, KILN_STATUS_MALFORMED, "the request is of no known form");
}

static void serve_request(KnFirmware *firmware, SessionRequest request) {
    uint32_t kind = request.frame[0];
    /* A line that echoes must not make the device answer itself. */
    if (kind >= KILN_FRAME_BOOTED)
        return;
    if (kind == KILN_FRAME_BEGIN || kind == KILN_FRAME_CONTROL || kind == KILN_FRAME_COMMIT) {
        serve_change(firmware, request);
    } else {
        KnMessage reply = begin_reply(firmware, request, KILN_STATUS_OK);
        if (!answer_request(firmware, request, &reply)) {
            reply = begin_reply(firmware, request, firmware->problem.status);
            kn_append_format(&reply, "%s", firmware->problem.text);
        }
        kn_send_frame(firmware, &reply);
    }
    firmware->session.heard = kn_uptime(firmware);
    if (kind != KILN_FRAME_FOLLOW)
        firmware->session.asked = firmware->session.heard;
}

/* It stops after a window, so that apps go on under a flood. Gives whether anything came. */
static bool read_requests(KnFirmware *firmware) {
    const KilnDevice *device = &firmware->device;
    uint8_t bytes[SESSION_READ_BYTES];
    uint32_t total = 0;
    for (uint32_t count = sizeof bytes; count == sizeof bytes && total < device->link_window;
         total += count) {
        count = device->link_read(device->host, bytes, sizeof bytes);
        for (uint32_t i = 0; i < count && !firmware->leaving_now; i++) {
            uint32_t size = kn_unstuff(&firmware->framer, bytes[i]);
            if (size == 0)
                continue;
            serve_request(firmware, (SessionRequest){firmware->framer.incoming, size});
            /* The next request must find what this one has led to. */
            kn_tend_residents(firmware);
        }
    }
    return total > 0;
}

int64_t kn_serve_link(KnFirmware *firmware) {
    const KnSession *session = &firmware->session;
    if (read_requests(firmware))
        return 0;
    if (!session->open && !firmware->log.following)
        return KILN_NEVER;
    int64_t silence = kn_uptime(firmware) - session->heard;
    if (silence >= KILN_FOLLOW_LEASE_MS * KN_MILLISECOND)
        firmware->log.following = false;
    if (silence < KILN_SESSION_LEASE_MS * KN_MILLISECOND)
        return session->heard + KILN_SESSION_LEASE_MS * KN_MILLISECOND;
    close_session(firmware);
    return 0;
}
