/* QEMU's `virt` machine, and the protocol with the Go side (protocol.go). */
#ifndef KILN_BOARD_H
#define KILN_BOARD_H

#include <stddef.h>
#include <stdint.h>

#define BOARD_PAGE_SIZE 4096

/* The parts of KilnAppOptions that the host chooses. */
typedef struct {
    const char *name, *environment;
    const uint8_t *image;
    uint32_t image_size, heap_size, mailbox_size, grace_ms, sleep_ms;
    uint32_t on_failure, priority, rights;
} JobApp;

/* What the host puts in memory, at __job. */
typedef struct {
    /* The pages at which the apps' link data and their RAM start. */
    uint32_t link_data, ram;
    /* Timer ticks between samples of the program counter, or 0. */
    uint32_t sample_period;
    uint32_t simulated_clock;
    uint32_t app_count;
    JobApp apps[];
} Job;

/* The UART carries frames: one of these bytes, a 32-bit size, and that many bytes. */
typedef enum {
    FRAME_STDOUT = 1,
    FRAME_STDERR,
    FRAME_UNCAUGHT,
    FRAME_SAMPLES,
    FRAME_TRAP,
    FRAME_RESULT,
    /* Ends the text of the FRAME_UNCAUGHTs before it. */
    FRAME_FAILURE,
    FRAME_APP,
    FRAME_NO_ROOM,
    FRAME_NOT_ATTACHED,
} FrameKind;

typedef struct {
    uint32_t app, out_of_memory;
} Failure;

/* The last two are 0 if the app has no context. */
typedef struct {
    uint64_t cpu_us;
    uint32_t app, state, starts, failures, link_bytes, live_bytes, collections;
} AppReport;

typedef struct {
    uint64_t instructions, link_instructions;
    uint32_t flash_bytes, stack_bytes, ram_bytes, longest_slice;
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

/* Instructions retired, less those spent in board_send and board_sleep. */
uint64_t board_instructions(void);
/* These three are in microseconds. */
int64_t board_date(void);
int64_t board_uptime(void);
void board_sleep(int64_t time);

void board_start_sampling(uint32_t period);
void board_stop_sampling(void);

#endif
