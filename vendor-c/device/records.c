/* The log of output and events: a backlog, and its sending to a host that follows it. */
#include "firmware.h"

#define RECORD_MOST_TEXT 512
/* Enough ticks to end any slice. */
#define RECORD_SENDING_TICKS 1000000

enum {
    RECORD_AT_NAME_SIZE = 1,
    RECORD_AT_TEXT_SIZE = 2,
    RECORD_AT_TIME = 4,
};

static uint8_t *record_at(const KnLog *log, uint32_t position) {
    return log->bytes + (position - log->oldest);
}

static uint32_t record_size(const KnLog *log, uint32_t position) {
    const uint8_t *record = record_at(log, position);
    return KILN_RECORD_HEAD + record[RECORD_AT_NAME_SIZE] + kn_read16(record + RECORD_AT_TEXT_SIZE);
}

uint32_t kn_log_position(KnLog *log) {
    return log->newest = log->end;
}

void kn_rewind_log(KnLog *log, uint32_t position) {
    uint32_t start = log->oldest;
    while (start != position && start != log->end)
        start += record_size(log, start);
    log->sent = start == position ? start : log->oldest;
}

void kn_flush_log(KnFirmware *firmware) {
    KnLog *log = &firmware->log;
    while (log->following && log->sent != kn_log_position(log)) {
        KnMessage body = kn_begin_frame(firmware, KILN_FRAME_RECORDS, 0);
        kn_append_word(&body, log->sent);
        for (uint32_t size; log->sent != log->end; log->sent += size) {
            size = record_size(log, log->sent);
            if (size > body.capacity - body.length)
                break;
            kn_append_bytes(&body, record_at(log, log->sent), size);
        }
        log->following = kn_send_frame(firmware, &body);
    }
}

/* It frees an eighth more than it must, so that the backlog is seldom moved. */
static void make_room_in_log(KnFirmware *firmware, uint32_t size) {
    KnLog *log = &firmware->log;
    uint32_t capacity = firmware->device.backlog_bytes, start = log->oldest;
    if (log->end - start + size <= capacity)
        return;
    while (log->end - start + size > capacity - capacity / 8)
        start += record_size(log, start);
    if (log->following && log->end - log->sent > log->end - start) {
        kn_flush_log(firmware);
        /* That took the line's time, and the host's requests are waiting. */
        if (firmware->runtime->current)
            kn_charge(firmware->runtime->current->ctx, RECORD_SENDING_TICKS);
    }
    memmove(log->bytes, record_at(log, start), log->end - start);
    if (log->end - log->sent > log->end - start)
        log->sent = start;
    log->oldest = start;
}

/* Pieces of a line join, and so do lines of one millisecond. */
static bool continues_record(const KnLog *log, const uint8_t *head, const char *app, size_t size) {
    if (log->newest == log->end || head[0] >= KILN_RECORD_BOOTED)
        return false;
    const uint8_t *record = record_at(log, log->newest);
    return memcmp(record, head, RECORD_AT_TEXT_SIZE) == 0 &&
           memcmp(record + KILN_RECORD_HEAD, app, head[RECORD_AT_NAME_SIZE]) == 0 &&
           kn_read16(record + RECORD_AT_TEXT_SIZE) + size <= RECORD_MOST_TEXT &&
           (*record_at(log, log->end - 1) != '\n' ||
            kn_read32(record + RECORD_AT_TIME) == kn_read32(head + RECORD_AT_TIME));
}

static void append_to_log(KnLog *log, const void *bytes, size_t size) {
    memcpy(record_at(log, log->end), bytes, size);
    log->end += (uint32_t)size;
}

static void add_record(KnFirmware *firmware, KilnRecordKind kind, const char *app, const void *text,
                       uint32_t size) {
    KnLog *log = &firmware->log;
    uint8_t head[KILN_RECORD_HEAD] = {(uint8_t)kind, (uint8_t)strlen(app)};
    kn_put_little(head + RECORD_AT_TIME, (uint32_t)kn_whole_milliseconds(kn_uptime(firmware)), 4);
    make_room_in_log(firmware, sizeof head + head[RECORD_AT_NAME_SIZE] + size);
    if (!continues_record(log, head, app, size)) {
        log->newest = log->end;
        append_to_log(log, head, sizeof head);
        append_to_log(log, app, head[RECORD_AT_NAME_SIZE]);
    }
    append_to_log(log, text, size);
    uint8_t *text_size = record_at(log, log->newest) + RECORD_AT_TEXT_SIZE;
    kn_put_little(text_size, kn_read16(text_size) + size, 2);
}

void kn_log_text(KnFirmware *firmware, KilnRecordKind kind, const char *app, const void *text,
                 size_t size) {
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done < RECORD_MOST_TEXT ? size - done : RECORD_MOST_TEXT;
        add_record(firmware, kind, app, (const char *)text + done, (uint32_t)piece);
    }
    const KilnPlatform *platform = firmware->device.platform;
    if (platform->write && !firmware->log.following && kind != KILN_RECORD_RESULT)
        platform->write(firmware->device.host, (KilnStream)kind, text, size);
}

void kn_log_event(KnFirmware *firmware, KilnRecordKind kind, const char *app, const char *text) {
    add_record(firmware, kind, app, text, (uint32_t)strlen(text));
}

typedef struct {
    KilnApp *app;
    KilnRecordKind kind;
} RecordStream;

static void write_to_records(void *opaque, const void *bytes, size_t size) {
    const RecordStream *stream = opaque;
    kn_log_text(kn_firmware_of(stream->app), stream->kind, stream->app->options.name, bytes, size);
}

void kn_log_error(KilnApp *app, KilnRecordKind kind, JSValue error) {
    JS_WriteError(app->ctx, error, write_to_records, &(RecordStream){app, kind});
}
