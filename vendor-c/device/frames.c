/* Frames on the line. COBS replaces each zero by the distance to the next, so that a zero always
 * ends a frame and noise can spoil at most one. */
#include "../engine/image.h"
#include "firmware.h"

/* The code of a run that is too long to end with a zero. */
#define FRAME_LONGEST_RUN 0xff

static void keep_frame_byte(KnFramer *framer, uint8_t byte) {
    if (framer->length < KILN_FRAME_BYTES)
        framer->incoming[framer->length] = byte;
    framer->length += framer->length <= KILN_FRAME_BYTES;
}

uint32_t kn_unstuff(KnFramer *framer, uint8_t byte) {
    if (byte == 0) {
        uint32_t size = framer->length - KILN_FRAME_TAIL;
        bool whole = framer->run == 0 && framer->length <= KILN_FRAME_BYTES &&
                     framer->length >= KILN_FRAME_HEAD + KILN_FRAME_TAIL &&
                     kn_crc32(0, framer->incoming, size) == kn_read32(framer->incoming + size);
        framer->length = framer->run = 0;
        framer->owes_zero = false;
        return whole ? size : 0;
    }
    if (framer->run > 0) {
        framer->run--;
        keep_frame_byte(framer, byte);
        return 0;
    }
    if (framer->owes_zero)
        keep_frame_byte(framer, 0);
    framer->run = byte - 1;
    framer->owes_zero = byte != FRAME_LONGEST_RUN;
    return 0;
}

KnMessage kn_begin_frame(KnFirmware *firmware, uint32_t kind, uint32_t id) {
    uint8_t *frame = firmware->framer.outgoing + KN_STUFFING_BYTES;
    kn_put_little(frame, kind | id << 8, KILN_FRAME_HEAD);
    return (KnMessage){(char *)frame + KILN_FRAME_HEAD, 0,
                       KILN_FRAME_BYTES - KILN_FRAME_HEAD - KILN_FRAME_TAIL};
}

void kn_append_word(KnMessage *body, uint32_t word) {
    uint8_t bytes[sizeof word];
    kn_put_little(bytes, word, sizeof bytes);
    kn_append_bytes(body, bytes, sizeof bytes);
}

/* The frame is stuffed in place: it starts far enough in that writing never overtakes reading. */
bool kn_send_frame(KnFirmware *firmware, const KnMessage *body) {
    uint8_t *line = firmware->framer.outgoing, *frame = line + KN_STUFFING_BYTES;
    uint32_t size = KILN_FRAME_HEAD + body->length;
    kn_put_little(frame + size, kn_crc32(0, frame, size), KILN_FRAME_TAIL);
    uint32_t code = 1, end = 2;
    for (uint32_t i = 0; i < size + KILN_FRAME_TAIL; i++) {
        uint8_t byte = frame[i];
        if (byte != 0)
            line[end++] = byte;
        if (byte == 0 || end - code == FRAME_LONGEST_RUN) {
            line[code] = (uint8_t)(end - code);
            code = end++;
        }
    }
    line[code] = (uint8_t)(end - code);
    line[0] = line[end++] = 0;
    return firmware->device.link_write(firmware->device.host, line, end);
}
