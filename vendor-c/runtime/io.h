/* What the files of the peripherals and of the simulated board share. */
#ifndef KN_IO_H
#define KN_IO_H

#include "../include/kiln_io.h"
#include "io_magic.h"
#include "runtime.h"

#define KN_BOARD_MAX_PARTS 32

typedef enum {
    KN_REQUEST_NONE,
    KN_REQUEST_POSTED,
    KN_REQUEST_TAKEN,
    KN_REQUEST_ANSWERED,
} KnRequestState;

/* Something on the simulated board that an app plays in JavaScript. A peripheral posts a request to
 * it, and is pending until that app has answered. */
typedef struct {
    KilnSlot slot;
    /* NULL if the part is free. */
    KilnApp *app;
    /* The kind of peripheral that it serves. A digital one watches a pin. */
    uint8_t kind;
    /* The pin that it watches, or its data, select or transmit pin. */
    int8_t pin;
    /* Its address, or the level that selects it. */
    uint8_t key;
    /* A KnRequestState. */
    uint8_t state;
    bool acknowledged;
    const KilnPeripheral *asker;
    uint32_t size, read_size;
    uint8_t bytes[KILN_IO_MAX_TRANSFER];
} KnPart;

/* What one side does to a pin. The stronger side has the greater number. */
typedef enum {
    KN_PIN_FLOATS = 0,
    KN_PIN_PULLED_LOW = 2,
    KN_PIN_PULLED_HIGH,
    KN_PIN_LOW,
    KN_PIN_HIGH,
} KnPinDrive;

typedef struct {
    /* Aligned, so that it is copied as one word. */
    _Alignas(4) uint16_t duty;
    uint8_t inside, outside;
} KnPin;

typedef struct {
    /* When the output will have gone. */
    int64_t busy_until;
    uint32_t first, count;
    uint8_t input[KILN_IO_SERIAL_BUFFER];
} KnSimulatedPort;

typedef struct {
    /* NULL allows every pin everything. */
    const KilnChip *chip;
    /* A bit for each app, by its place in the runtime, that waits for the others' top levels. */
    uint32_t waiting_apps;
    /* No part from here on has been used. */
    uint32_t part_count;
    KnPin pins[KILN_IO_MAX_PINS];
    uint16_t analog[KILN_IO_MAX_PINS];
    /* By pin, the Digital input that has it. */
    KilnPeripheral *listeners[KILN_IO_MAX_PINS];
    KnSimulatedPort ports[KILN_IO_MAX_UNITS];
    KnPart parts[KN_BOARD_MAX_PARTS];
} KnWorld;

struct KilnBoard {
    const KilnIoDriver *driver;
    uint32_t tickets;
    KilnPeripheral peripherals[KILN_IO_MAX_PERIPHERALS];
    /* One, if the board is simulated. */
    KnWorld world[];
};

#define KN_EACH_PERIPHERAL(name, board)                                                            \
    for (KilnPeripheral *name = (board)->peripherals;                                              \
         name < (board)->peripherals + KILN_IO_MAX_PERIPHERALS; name++)                            \
        if (name->in_use)

/* ---- io_claims.c ---- */

extern const char *const kn_io_kind_names[KILN_IO_KINDS];

/* Checks that the app may have a peripheral, and gives it a unit. Returns false with an
 * exception. */
bool kn_io_claim(JSContext *ctx, KilnBoard *board, const KilnChip *chip, KilnPeripheral *wanted);
bool kn_io_shares_unit(KilnBoard *board, const KilnPeripheral *peripheral);

/* ---- module_io.c ---- */

/* The runtime's board, or NULL with an exception. */
KilnBoard *kn_need_board(JSContext *ctx);
void kn_io_remove_slot(KilnApp *app, const KilnSlot *slot);

/* ---- simulated_board.c ---- */

extern const KilnIoDriver kn_simulated_driver;

/* 0, 1, or -1 if it floats. */
int kn_world_level(const KnWorld *world, int pin);
/* Replaces a pin's state, and tells its watchers and its Digital of any change. */
void kn_world_set_pin(KilnRuntime *runtime, int pin, KnPin state);

#endif
