#include "board.h"

#define DEVICE(Type, address) (*(volatile Type *)(address))
#define FINISHER DEVICE(uint32_t, 0x100000)
#define RTC_LOW DEVICE(uint32_t, 0x101000)
#define RTC_HIGH DEVICE(uint32_t, 0x101004)
#define TIMER_COMPARE DEVICE(uint64_t, 0x2004000)
#define TIMER_LOW DEVICE(uint32_t, 0x200bff8)
#define TIMER_HIGH DEVICE(uint32_t, 0x200bffc)
#define UART_DATA DEVICE(uint8_t, 0x10000000)
#define UART_STATUS DEVICE(uint8_t, 0x10000005)

enum {
    FINISHER_POWER_OFF = 0x5555,
    UART_IDLE = 0x40,
    TIMER_TICKS_PER_MICROSECOND = 10,
    TIMER_INTERRUPT = 7,
    INTERRUPTS_ENABLED = 8,
    PMP_READ = 1,
    PMP_EXECUTE = 4,
    PMP_TOP_OF_RANGE = 8,
    /* Only a locked entry binds machine mode. */
    PMP_LOCKED = 0x80,
    SAMPLES_PER_FRAME = 256,
};

/* With Zicsr in -march the compiler would choose the wrong libraries. */
#define WITH_CSR(instruction) ".option push\n.option arch,+zicsr\n" instruction "\n.option pop"
#define CSR_READ(name)                                                                             \
    __extension__({                                                                                \
        uint32_t value;                                                                            \
        __asm__ volatile(WITH_CSR("csrr %0," #name) : "=r"(value));                                \
        value;                                                                                     \
    })
#define CSR_CHANGE(operation, name, value)                                                         \
    __asm__ volatile(WITH_CSR(#operation " " #name ",%0") : : "r"(value) : "memory")

extern const char __flash[], __ram[];

static uint64_t uncounted_instructions;

/* ---- Clocks ---- */

static uint64_t retired(void) {
    uint32_t high, low;
    do {
        high = CSR_READ(minstreth);
        low = CSR_READ(minstret);
    } while (high != CSR_READ(minstreth));
    return (uint64_t)high << 32 | low;
}

uint64_t board_instructions(void) {
    return retired() - uncounted_instructions;
}

static uint64_t timer(void) {
    uint32_t high, low;
    do {
        high = TIMER_HIGH;
        low = TIMER_LOW;
    } while (high != TIMER_HIGH);
    return (uint64_t)high << 32 | low;
}

/* The processor divides only words, and the compiler's routine for more takes a kilobyte. */
static uint64_t divide(uint64_t dividend, uint16_t divisor) {
    uint32_t high = dividend >> 32, low = (uint32_t)dividend;
    uint32_t upper = high % divisor << 16 | low >> 16;
    uint32_t lower = upper % divisor << 16 | (low & 0xffff);
    return (uint64_t)(high / divisor) << 32 | upper / divisor << 16 | lower / divisor;
}

int64_t board_uptime(void) {
    return divide(timer(), TIMER_TICKS_PER_MICROSECOND);
}

int64_t board_date(void) {
    /* Reading the low half latches the high one. */
    uint32_t low = RTC_LOW;
    uint64_t nanoseconds = (uint64_t)RTC_HIGH << 32 | low;
    return divide(nanoseconds, 1000);
}

/* With interrupts masked, the timer ends a wfi without a trap. QEMU counts the time as
 * instructions.
 */
void board_sleep(int64_t time) {
    const int64_t longest = 3600000000;
    uint32_t enabled = CSR_READ(mstatus) & INTERRUPTS_ENABLED;
    CSR_CHANGE(csrc, mstatus, enabled);
    uint64_t start = retired();
    TIMER_COMPARE = timer() + (time < longest ? time : longest) * TIMER_TICKS_PER_MICROSECOND;
    CSR_CHANGE(csrs, mie, 1 << TIMER_INTERRUPT);
    __asm__ volatile("wfi");
    uncounted_instructions += retired() - start;
    CSR_CHANGE(csrs, mstatus, enabled);
}

/* ---- The UART ---- */

static void send_bytes(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        UART_DATA = ((const uint8_t *)bytes)[i];
        while (!(UART_STATUS & UART_IDLE))
            continue;
    }
}

void board_send(FrameKind kind, const void *bytes, size_t size) {
    /* A frame of samples must not start inside this one. */
    uint32_t enabled = CSR_READ(mstatus) & INTERRUPTS_ENABLED;
    CSR_CHANGE(csrc, mstatus, enabled);
    uint64_t start = retired();
    uint8_t kind_byte = kind;
    send_bytes(&kind_byte, 1);
    send_bytes(&size, sizeof size);
    send_bytes(bytes, size);
    uncounted_instructions += retired() - start;
    CSR_CHANGE(csrs, mstatus, enabled);
}

void board_stop(void) {
    for (;;)
        FINISHER = FINISHER_POWER_OFF;
}

/* ---- Memory protection ---- */

/* A region takes two entries: the first only gives the second its lower bound. */
void board_protect(Region region, uintptr_t start, uintptr_t end) {
    uint32_t low = start >> 2;
    uint32_t high = ((end + BOARD_PAGE_SIZE - 1) & -BOARD_PAGE_SIZE) >> 2;
    uint32_t read_only = PMP_LOCKED | PMP_TOP_OF_RANGE | PMP_READ;
    switch (region) {
    case REGION_FIRMWARE:
        CSR_CHANGE(csrw, pmpaddr0, low);
        CSR_CHANGE(csrw, pmpaddr1, high);
        CSR_CHANGE(csrs, pmpcfg0, (read_only | PMP_EXECUTE) << 8);
        break;
    case REGION_JOB:
        CSR_CHANGE(csrw, pmpaddr2, low);
        CSR_CHANGE(csrw, pmpaddr3, high);
        CSR_CHANGE(csrs, pmpcfg0, read_only << 24);
        break;
    case REGION_LINK_DATA:
        CSR_CHANGE(csrw, pmpaddr4, low);
        CSR_CHANGE(csrw, pmpaddr5, high);
        CSR_CHANGE(csrs, pmpcfg1, read_only << 8);
        break;
    }
    __asm__ volatile("sfence.vma" : : : "memory");
}

/* ---- Sampling ---- */

static struct { uint32_t pc, return_address; } samples[SAMPLES_PER_FRAME];
static uint32_t sample_count, sample_period, jitter;

static void send_samples(void) {
    board_send(FRAME_SAMPLES, samples, sample_count * sizeof *samples);
    sample_count = 0;
}

/* The period varies, so that it cannot fall into step with a loop. */
static void schedule_sample(void) {
    jitter = jitter * 1664525 + 1013904223;
    TIMER_COMPARE = timer() + sample_period / 2 + 1 + (jitter >> 16) % sample_period;
}

__attribute__((interrupt, used)) static void take_sample(void) {
    samples[sample_count].pc = CSR_READ(mepc);
    samples[sample_count].return_address = CSR_READ(mscratch);
    if (++sample_count == SAMPLES_PER_FRAME)
        send_samples();
    schedule_sample();
}

void board_start_sampling(uint32_t period) {
    sample_period = period;
    schedule_sample();
    CSR_CHANGE(csrs, mie, 1 << TIMER_INTERRUPT);
    CSR_CHANGE(csrs, mstatus, INTERRUPTS_ENABLED);
}

void board_stop_sampling(void) {
    CSR_CHANGE(csrc, mstatus, INTERRUPTS_ENABLED);
    send_samples();
}

/* ---- Traps ---- */

__attribute__((used)) static void report_trap(void) {
    uint32_t trap[] = {CSR_READ(mcause), CSR_READ(mepc), CSR_READ(mtval)};
    board_send(FRAME_TRAP, trap, sizeof trap);
    board_stop();
}

/* Exceptions enter at the table's start, and interrupt n at its nth word. An exception gets a new
 * stack, because the old one may be what overflowed. */
__attribute__((naked, aligned(64))) static void trap_vectors(void) {
    __asm__(".option push\n"
            ".option norvc\n"
            ".option norelax\n"
            ".option arch,+zicsr\n"
            ".rept 7\n"
            "j 1f\n"
            ".endr\n"
            "csrw mscratch,ra\n"
            "j take_sample\n"
            "1: la sp,__stack\n"
            "j report_trap\n"
            ".option pop");
}

void board_start(void) {
    const uintptr_t vectored = 1;
    CSR_CHANGE(csrw, mtvec, (uintptr_t)trap_vectors | vectored);
    board_protect(REGION_FIRMWARE, (uintptr_t)__flash, (uintptr_t)__ram);
}
