/* QEMU's `virt` machine, and the protocol with the Go side (protocol.go). */
#ifndef KILN_BOARD_H
#define KILN_BOARD_H

#include <stddef.h>
#include <stdint.h>

/* What the host puts in memory, at __job. Addresses are multiples of the page size. */
typedef struct {
    uint32_t image, image_size;
    uint32_t link_data;
    uint32_t heap, heap_size;
    /* Timer ticks between samples of the program counter, or 0. */
    uint32_t sample_period;
} Job;

/* The UART carries frames: one of these bytes, a 32-bit size, and that many bytes. */
typedef enum {
    FRAME_STDOUT = 1,
    FRAME_STDERR,
    FRAME_UNCAUGHT,
    FRAME_SAMPLES,
    FRAME_TRAP,
    FRAME_RESULT,
} FrameKind;

typedef struct {
    uint64_t instructions;
    /* An AppOutcome. */
    uint32_t outcome;
    uint32_t live_bytes, collections, link_bytes, flash_bytes, stack_bytes;
} Result;

/* Installs the trap handler, and makes the firmware read-only. */
void board_start(void);
_Noreturn void board_stop(void);
void board_send(FrameKind kind, const void *bytes, size_t size);

typedef enum {
    REGION_FIRMWARE,
    REGION_JOB,
    REGION_LINK_DATA,
} Region;

/* Makes whole pages read-only until reset. Each region can be set once. */
void board_protect(Region region, uintptr_t start, uintptr_t end);

/* Instructions retired, less those spent in board_send. */
uint64_t board_instructions(void);
double board_date(void);
double board_uptime(void);

void board_start_sampling(uint32_t period);
void board_stop_sampling(void);

#endif
