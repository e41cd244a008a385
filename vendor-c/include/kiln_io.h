/* What peripherals ask of a machine. docs/peripherals.md explains them.
 *
 * The runtime checks every option, keeps the claims on pins and units, and shares out the buses. A
 * port only drives the hardware. None of its functions may block: one that cannot go on yet gives
 * KILN_IO_PENDING, and is called again once other apps have had their turn. */
#ifndef KILN_IO_H
#define KILN_IO_H

#include "kiln_runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    KILN_IO_MAX_PINS = 64,
    /* For all apps together. */
    KILN_IO_MAX_PERIPHERALS = 32,
    KILN_IO_MAX_UNITS = 4,
    KILN_IO_MAX_TRANSFER = 4096,
    KILN_IO_MAX_EDGES = 64,
    /* In each direction. */
    KILN_IO_SERIAL_BUFFER = 1024,
    KILN_IO_ANALOG_BITS = 12,
    /* A PWM's frequency, times two to the power of its resolution, is at most this. */
    KILN_IO_PWM_CLOCK = 80000000,
    KILN_IO_NO_PIN = -1,
};

typedef enum {
    KILN_IO_DIGITAL,
    KILN_IO_ANALOG,
    KILN_IO_PWM,
    KILN_IO_I2C,
    KILN_IO_SPI,
    KILN_IO_SERIAL,
    KILN_IO_KINDS,
} KilnIoKind;

/* Places in KilnPeripheral.pins. A kind with one pin has it first. */
enum {
    KILN_I2C_CLOCK = 0,
    KILN_I2C_DATA,
    KILN_SPI_CLOCK = 0,
    KILN_SPI_OUT,
    KILN_SPI_IN,
    KILN_SPI_SELECT,
    KILN_SERIAL_TRANSMIT = 0,
    KILN_SERIAL_RECEIVE,
    KILN_SERIAL_REQUEST,
    KILN_SERIAL_CLEAR,
    KILN_IO_ROLES,
};

/* The bits of a Digital's mode, and of its edges. */
enum {
    KILN_IO_PULL_UP = 1,
    KILN_IO_PULL_DOWN = 2,
    KILN_IO_OUTPUT = 4,
    KILN_IO_OPEN_DRAIN = 8,
    KILN_IO_RISING = 1,
    KILN_IO_FALLING = 2,
};

/* A function gives 0, a value or a count, or else one of these. */
typedef enum {
    KILN_IO_PENDING = -1,
    KILN_IO_NO_ANSWER = -2,
    KILN_IO_NO_MEMORY = -3,
    KILN_IO_FAILED = -4,
} KilnIoError;

typedef enum {
    /* An edge of a Digital, or input for a Serial. */
    KILN_IO_READABLE,
    /* A Serial has lost input. */
    KILN_IO_LOSS,
    KILN_IO_EVENTS,
} KilnIoEvent;

typedef struct {
    /* Private. */
    KilnSlot slot;

    KilnRuntime *runtime;
    /* A KilnIoKind. */
    uint8_t kind;
    /* A Digital's bits, or an SPI's mode. */
    uint8_t mode;
    uint8_t edges;
    /* What a Digital output or an SPI's select pin starts with. That level deselects. */
    uint8_t level;
    uint8_t address, resolution;
    int8_t pins[KILN_IO_ROLES];
    /* Which of the chip's buses, serial ports or PWM timers it has, counted from 0. */
    uint8_t unit;
    uint8_t pwm_channel;
    /* In open and close: another peripheral has the same unit, so it is set up and must stay so. */
    bool shares_unit;
    uint32_t hz;
    /* The port's own. It starts as NULL. */
    void *device;

    /* Private. Each counter has one writer, so an interrupt needs no lock. */
    volatile uint8_t raised[KILN_IO_EVENTS], taken[KILN_IO_EVENTS];
    bool in_use, transferring, selected;
    uint32_t ticket;
    /* NULL once it is closed. It stays in use until the port has finished with it. */
    KilnApp *app;
} KilnPeripheral;

/* Queues an event, for the kiln_wake that must follow. It is inlined, so an interrupt in RAM may
 * call it. Gives false when the queue is full: a pin's interrupt should then be masked, until the
 * port's `listen`. */
static inline __attribute__((always_inline)) bool kiln_io_raise(KilnPeripheral *peripheral,
                                                                KilnIoEvent event) {
    uint8_t raised = peripheral->raised[event];
    if ((uint8_t)(raised - peripheral->taken[event]) >= KILN_IO_MAX_EDGES)
        return false;
    peripheral->raised[event] = raised + 1;
    return true;
}

typedef struct {
    const char *name;
    /* A bit for each pin. One that cannot be an output has no pull resistors either. */
    uint64_t pins, outputs, analog;
    /* What apps may not have, by the reason. */
    uint64_t flash, link, firmware;
    /* By kind. */
    uint8_t units[KILN_IO_KINDS];
    uint8_t pwm_channels;
} KilnChip;

/* "esp32", "esp32s3", "esp32c3" or "esp32c6"; NULL for any other. */
const KilnChip *kiln_find_chip(const char *name);

typedef enum {
    KILN_SERIAL_UNREAD,
    /* It must not be 0 before the last bit has left the pin. */
    KILN_SERIAL_UNSENT,
} KilnSerialCount;

typedef struct {
    /* Called before each open. */
    void (*describe)(KilnChip *chip);
    /* On an error, nothing is left to close. */
    int32_t (*open)(KilnPeripheral *peripheral);
    /* Leaves its own pins floating. While a transfer is under way or output is unsent it gives
     * KILN_IO_PENDING, and is called again before any open. */
    int32_t (*close)(KilnPeripheral *peripheral);
    /* A Digital's level, which cannot fail, or an Analog's KILN_IO_ANALOG_BITS. */
    int32_t (*read)(KilnPeripheral *peripheral);
    /* The level of a Digital or of an SPI's select pin, or a PWM's duty. */
    int32_t (*write)(KilnPeripheral *peripheral, uint32_t value);
    /* The queue of a Digital's edges has just been emptied. */
    void (*listen)(KilnPeripheral *peripheral);
    /* Copies the bytes, and starts to send them. I2C then reads `read_size` after a repeated start.
     * SPI reads as it sends, and `read_size` is 0 or the same. A Serial has room for them. */
    int32_t (*send)(KilnPeripheral *peripheral, const uint8_t *bytes, uint32_t size,
                    uint32_t read_size);
    /* Completes the latest send of I2C or SPI, with its `read_size`. For a Serial it takes at most
     * `size` bytes that have come, and gives their count. */
    int32_t (*receive)(KilnPeripheral *peripheral, uint8_t *bytes, uint32_t size);
    int32_t (*count)(KilnPeripheral *peripheral, KilnSerialCount which);
} KilnIoDriver;

struct KilnIo {
    /* Gives zeroed memory, or NULL. It is called once, when an app first uses a peripheral. */
    void *(*allocate)(void *host, size_t size);
    /* Called by kiln_destroy. */
    void (*free)(void *host, void *memory);
    /* NULL gives the simulated board. */
    const KilnIoDriver *driver;
};

#ifdef __cplusplus
}
#endif

#endif
