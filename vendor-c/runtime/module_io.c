/* The natives under library/io.ts, which checks their arguments. A handle is a place on the board.
 */
#include "io.h"

KilnBoard *kn_need_board(JSContext *ctx) {
    if (!kn_need_app(ctx))
        return NULL;
    KilnRuntime *runtime = ctx->app->runtime;
    const KilnIo *io = runtime->options.platform->io;
    if (runtime->board)
        return runtime->board;
    size_t size = sizeof(KilnBoard) + (io && io->driver ? 0 : sizeof(KnWorld));
    if (io && (runtime->board = io->allocate(runtime->options.host, size)))
        runtime->board->driver = io->driver ? io->driver : &kn_simulated_driver;
    else
        JS_ThrowError(ctx, JS_CLASS_ERROR, "this device has no %speripherals",
                      io ? "memory left for " : "");
    return runtime->board;
}

void kn_io_remove_slot(KilnApp *app, const KilnSlot *slot) {
    KilnSlot **link = &app->slots;
    while (*link != slot)
        link = &(*link)->next;
    *link = slot->next;
    /* So that the library sees that it has one thing less to wait for. */
    app->signalled = true;
}

static JSValue io_result(JSContext *ctx, const KilnPeripheral *peripheral, int32_t result) {
    const char *kind = kn_io_kind_names[peripheral->kind];
    int pin = peripheral->pins[peripheral->pins[0] < 0];
    if (result >= KILN_IO_PENDING)
        return kn_int(result);
    if (result == KILN_IO_NO_ANSWER)
        return JS_ThrowError(ctx, JS_CLASS_ERROR,
                             "no I2C device answered at address 0x%02x (data pin %d, clock pin %d)",
                             peripheral->address, peripheral->pins[KILN_I2C_DATA], pin);
    return JS_ThrowError(ctx, JS_CLASS_ERROR, "%s on pin %d failed%s", kind, pin,
                         result == KILN_IO_NO_MEMORY ? ": the device is out of memory" : "");
}

/* ---- Opening and closing ---- */

static void try_to_close(KilnBoard *board, KilnPeripheral *peripheral) {
    peripheral->shares_unit = kn_io_shares_unit(board, peripheral);
    peripheral->in_use = board->driver->close(peripheral) == KILN_IO_PENDING;
}

static void release_peripheral(KilnApp *app, KilnSlot *slot) {
    KilnPeripheral *peripheral = (KilnPeripheral *)slot;
    peripheral->app = NULL;
    try_to_close(app->runtime->board, peripheral);
}

static const KilnModule peripheral_module = {.release = release_peripheral};

/* (settings): a handle, or KILN_IO_PENDING. The settings are integers, in the order used here. */
KN_NATIVE(js_io_open) {
    KilnBoard *board = kn_need_board(ctx);
    if (!board)
        return JS_EXCEPTION;
    bool closing = false;
    KN_EACH_PERIPHERAL(other, board) {
        if (!other->app)
            try_to_close(board, other);
        closing |= other->in_use && !other->app;
    }
    int handle = 0;
    while (handle < KILN_IO_MAX_PERIPHERALS && board->peripherals[handle].in_use)
        handle++;
    if (handle == KILN_IO_MAX_PERIPHERALS)
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "at most %d peripherals can be open", handle);

    KilnPeripheral *peripheral = &board->peripherals[handle];
    const JSValue *settings = kn_array_items(ctx, argv[0]);
    *peripheral = (KilnPeripheral){
        .runtime = ctx->app->runtime,
        .app = ctx->app,
        .kind = (uint8_t)kn_int_value(settings[0]),
        .hz = (uint32_t)kn_int_value(settings[1]),
        .mode = (uint8_t)kn_int_value(settings[2]),
        .edges = (uint8_t)kn_int_value(settings[3]),
        .level = (uint8_t)kn_int_value(settings[4]),
        .address = (uint8_t)kn_int_value(settings[5]),
        .resolution = (uint8_t)kn_int_value(settings[6]),
    };
    for (int role = 0; role < KILN_IO_ROLES; role++)
        peripheral->pins[role] = (int8_t)kn_int_value(settings[7 + role]);

    KilnChip chip;
    if (board->driver != &kn_simulated_driver || !board->world->chip)
        board->driver->describe(&chip);
    else
        chip = *board->world->chip;
    if (!kn_io_claim(ctx, board, &chip, peripheral)) {
        if (!closing)
            return JS_EXCEPTION;
        /* What is in the way may be about to go. */
        JS_GetException(ctx);
        return kn_int(KILN_IO_PENDING);
    }
    peripheral->shares_unit = kn_io_shares_unit(board, peripheral);
    int32_t result = board->driver->open(peripheral);
    if (result < 0)
        return io_result(ctx, peripheral, result);
    peripheral->in_use = true;
    kiln_add_slot(ctx->app, &peripheral->slot, &peripheral_module);
    return kn_int(handle);
}

/* ---- Sharing a bus ---- */

static int32_t set_selected(KilnBoard *board, KilnPeripheral *peripheral, bool selected) {
    if (peripheral->kind != KILN_IO_SPI || peripheral->pins[KILN_SPI_SELECT] < 0)
        return 0;
    peripheral->selected = selected;
    return board->driver->write(peripheral, peripheral->level ^ selected);
}

/* An app holds a bus only until it next waits for an event, so one that forgets to deselect a
 * device keeps nobody out. */
static bool is_mid_turn(const KilnApp *app) {
    return app->state == KILN_RUNNING && app->phase != KN_PHASE_IDLE;
}

static bool is_neighbour(const KilnPeripheral *other, const KilnPeripheral *peripheral) {
    return other != peripheral && other->app && other->kind == peripheral->kind &&
           other->unit == peripheral->unit;
}

/* Apps that find the bus taken get it in the order of their tickets. */
static int32_t take_bus(KilnBoard *board, KilnPeripheral *peripheral) {
    if (!peripheral->ticket)
        peripheral->ticket = ++board->tickets;
    bool holds = false, must_wait = false;
    KN_EACH_PERIPHERAL(other, board) {
        if (!is_neighbour(other, peripheral))
            continue;
        if (other->app == peripheral->app)
            holds |= other->selected;
        else if (is_mid_turn(other->app))
            must_wait |= other->transferring || other->selected ||
                         (other->ticket && (int32_t)(other->ticket - peripheral->ticket) < 0);
    }
    if (must_wait && !peripheral->selected && !holds)
        return KILN_IO_PENDING;
    KN_EACH_PERIPHERAL(other, board) {
        if (!is_neighbour(other, peripheral))
            continue;
        other->transferring = false;
        int32_t result = other->selected ? set_selected(board, other, false) : 0;
        if (result < 0 || (holds && must_wait))
            return result < 0 ? result : KILN_IO_PENDING;
    }
    return set_selected(board, peripheral, true);
}

static int32_t send_bytes(KilnBoard *board, KilnPeripheral *peripheral, const uint8_t *bytes,
                          uint32_t size, uint32_t read_size) {
    bool on_bus = peripheral->kind != KILN_IO_SERIAL;
    int32_t result = on_bus ? take_bus(board, peripheral) : 0;
    if (result >= 0)
        result = board->driver->send(peripheral, bytes, size, read_size);
    if (result != KILN_IO_PENDING)
        peripheral->ticket = 0;
    peripheral->transferring = on_bus && result >= 0;
    return result;
}

static int32_t receive_bytes(KilnBoard *board, KilnPeripheral *peripheral, uint8_t *bytes,
                             uint32_t size) {
    /* The bus was given to another app while this one was paused. */
    if (peripheral->kind != KILN_IO_SERIAL && !peripheral->transferring)
        return KILN_IO_FAILED;
    int32_t result = board->driver->receive(peripheral, bytes, size);
    peripheral->transferring = result == KILN_IO_PENDING;
    return result;
}

/* ---- Using a peripheral ---- */

static int32_t take_events(KilnBoard *board, KilnPeripheral *peripheral, int event) {
    uint8_t raised = peripheral->raised[event], count = raised - peripheral->taken[event];
    peripheral->taken[event] = raised;
    if (peripheral->edges)
        board->driver->listen(peripheral);
    return count;
}

/* (handle, operation, argument, readSize): the driver's result, or an exception for its error. */
KN_NATIVE(js_io_operate) {
    KilnBoard *board = ctx->app->runtime->board;
    KilnPeripheral *peripheral = &board->peripherals[kn_int_value(argv[0])];
    int operation = kn_int_value(argv[1]);
    int32_t result = 0;
    size_t size = 0;
    uint8_t *bytes = NULL;
    if (operation == KN_IO_SEND || operation == KN_IO_RECEIVE) {
        if (argv[2] != JS_UNDEFINED && !(bytes = JS_GetArrayBuffer(ctx, &size, argv[2])))
            return JS_EXCEPTION;
        kn_charge(ctx, 10 + (uint32_t)size / 16);
    }
    switch (operation) {
    case KN_IO_READ:
        /* A conversion takes tens of microseconds. */
        kn_charge(ctx, 50);
        result = board->driver->read(peripheral);
        break;
    case KN_IO_WRITE:
        result = board->driver->write(peripheral, (uint32_t)kn_int_value(argv[2]));
        break;
    case KN_IO_SEND:
        result =
            send_bytes(board, peripheral, bytes, (uint32_t)size, (uint32_t)kn_int_value(argv[3]));
        break;
    case KN_IO_RECEIVE:
        result = receive_bytes(board, peripheral, bytes, (uint32_t)size);
        break;
    case KN_IO_DESELECT:
        result = set_selected(board, peripheral, false);
        break;
    case KN_IO_COUNT:
        result = board->driver->count(peripheral, (KilnSerialCount)kn_int_value(argv[2]));
        break;
    case KN_IO_TAKE_EVENTS:
        result = take_events(board, peripheral, kn_int_value(argv[2]));
        break;
    default:
        kn_io_remove_slot(ctx->app, &peripheral->slot);
        release_peripheral(ctx->app, &peripheral->slot);
    }
    return io_result(ctx, peripheral, result);
}

/* Short ways for a Digital. After a negative result, js_io_operate has the rest to do. */
KN_NATIVE(js_io_read_pin) {
    KilnBoard *board = ctx->app->runtime->board;
    return kn_int(board->driver->read(&board->peripherals[kn_int_value(argv[0])]));
}

KN_NATIVE(js_io_write_pin) {
    KilnBoard *board = ctx->app->runtime->board;
    return kn_int(board->driver->write(&board->peripherals[kn_int_value(argv[0])],
                                       (uint32_t)kn_int_value(argv[1])));
}

/* Gives the rest of the slice to other apps. */
KN_NATIVE(js_io_give_way) {
    kn_charge(ctx, INT32_MAX);
    return JS_UNDEFINED;
}
