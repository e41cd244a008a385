/* The driver of a machine that has no pins. module_board.c is the world's side of it. */
#include "io.h"

/* How long another app's top level is waited for, since it may be setting up the board. */
#define WORLD_START_US 2000000
#define WORLD_BITS_PER_BYTE 10

#define WORLD_EACH_PART(name, world, of_kind)                                                      \
    for (KnPart *name = (world)->parts; name < (world)->parts + (world)->part_count; name++)       \
        if (name->app && name->kind == (of_kind))

static KnWorld *world_around(const KilnPeripheral *peripheral) {
    return peripheral->runtime->board->world;
}

/* ---- Pins ---- */

int kn_world_level(const KnWorld *world, int pin) {
    KnPin state = world->pins[pin];
    int drive = state.inside >> 1 >= state.outside >> 1 ? state.inside : state.outside;
    return drive == KN_PIN_FLOATS ? -1 : drive & 1;
}

static void post_request(KnPart *part, const KilnPeripheral *asker) {
    part->state = KN_REQUEST_POSTED;
    part->asker = asker;
    part->app->signalled = true;
}

void kn_world_set_pin(KilnRuntime *runtime, int pin, KnPin state) {
    KnWorld *world = runtime->board->world;
    int before = kn_world_level(world, pin);
    bool same_duty = world->pins[pin].duty == state.duty;
    world->pins[pin] = state;
    int after = kn_world_level(world, pin);
    if (after == before && same_duty)
        return;
    WORLD_EACH_PART(part, world, KILN_IO_DIGITAL) {
        if (part->pin == pin)
            post_request(part, NULL);
    }
    /* A pin that floats reads as low. */
    int edge = (after > 0) == (before > 0) ? 0 : after > 0 ? KILN_IO_RISING : KILN_IO_FALLING;
    KilnPeripheral *listener = world->listeners[pin];
    if (listener && listener->edges & edge) {
        kiln_io_raise(listener, KILN_IO_READABLE);
        kiln_wake(runtime);
    }
}

static void drive_from_inside(const KilnPeripheral *peripheral, int pin, int drive, uint32_t duty) {
    KnPin state = world_around(peripheral)->pins[pin];
    state.inside = (uint8_t)drive;
    state.duty = (uint16_t)duty;
    kn_world_set_pin(peripheral->runtime, pin, state);
}

/* A part that the asker's own app has taken is being served further up its stack. */
static bool is_occupied(const KnPart *part, const KilnPeripheral *asker) {
    return part->state == KN_REQUEST_POSTED ||
           (part->state == KN_REQUEST_TAKEN && part->app != asker->app);
}

static bool has_busy_watcher(const KilnPeripheral *peripheral, int pin) {
    WORLD_EACH_PART(part, world_around(peripheral), KILN_IO_DIGITAL) {
        if (part->pin == pin && is_occupied(part, peripheral))
            return true;
    }
    return false;
}

/* The pin that `write` sets, if any. */
static int written_pin(const KilnPeripheral *peripheral) {
    return peripheral->kind == KILN_IO_SPI   ? peripheral->pins[KILN_SPI_SELECT]
           : peripheral->kind <= KILN_IO_PWM ? peripheral->pins[0]
                                             : KILN_IO_NO_PIN;
}

static void put_value(const KilnPeripheral *peripheral, uint32_t value) {
    bool lets_go = peripheral->kind == KILN_IO_DIGITAL && peripheral->mode & KILN_IO_OPEN_DRAIN;
    int drive = !value ? KN_PIN_LOW : lets_go ? KN_PIN_FLOATS : KN_PIN_HIGH;
    drive_from_inside(peripheral, written_pin(peripheral), drive,
                      peripheral->kind == KILN_IO_PWM ? value : 0);
}

/* Watchers see every change, and have seen this one when it is complete. */
static int32_t simulate_write(KilnPeripheral *peripheral, uint32_t value) {
    int pin = written_pin(peripheral);
    if (!has_busy_watcher(peripheral, pin))
        put_value(peripheral, value);
    return has_busy_watcher(peripheral, pin) ? KILN_IO_PENDING : 0;
}

static int32_t simulate_read(KilnPeripheral *peripheral) {
    const KnWorld *world = world_around(peripheral);
    int pin = peripheral->pins[0];
    return peripheral->kind == KILN_IO_ANALOG ? world->analog[pin] : kn_world_level(world, pin) > 0;
}

static void simulate_listen(KilnPeripheral *peripheral KN_UNUSED) {
}

/* ---- Opening ---- */

static void simulate_describe(KilnChip *chip) {
    uint64_t pins = (1ull << 49) - 1;
    *chip = *kiln_find_chip("esp32s3");
    chip->name = "simulated board";
    chip->pins = chip->outputs = chip->analog = pins;
    chip->flash = chip->link = 0;
}

/* Of two apps that wait for each other, the earlier goes first. */
static bool awaits_other_apps(KnWorld *world, const KilnApp *app) {
    uint32_t bit = 1, own = 0;
    bool waits = false;
    for (const KilnApp *other = app->runtime->apps; other; other = other->next, bit <<= 1) {
        if (other == app)
            own = bit;
        else if (other->state == KILN_RUNNING && other->phase <= KN_PHASE_MAIN)
            waits |= !(own && world->waiting_apps & bit) &&
                     kiln_now(app->runtime) - other->started < WORLD_START_US;
    }
    world->waiting_apps = waits ? world->waiting_apps | own : world->waiting_apps & ~own;
    return waits;
}

static int32_t simulate_open(KilnPeripheral *peripheral) {
    KnWorld *world = world_around(peripheral);
    int pin = written_pin(peripheral), mode = peripheral->mode;
    if (awaits_other_apps(world, peripheral->app))
        return KILN_IO_PENDING;
    if (peripheral->kind == KILN_IO_SERIAL) {
        KnSimulatedPort *port = &world->ports[peripheral->unit];
        port->busy_until = port->count = 0;
    } else if (peripheral->kind == KILN_IO_DIGITAL && !(mode & KILN_IO_OUTPUT)) {
        drive_from_inside(peripheral, pin,
                          mode == KILN_IO_PULL_UP     ? KN_PIN_PULLED_HIGH
                          : mode == KILN_IO_PULL_DOWN ? KN_PIN_PULLED_LOW
                                                      : KN_PIN_FLOATS,
                          0);
        world->listeners[pin] = peripheral;
    } else if (pin >= 0 && peripheral->kind != KILN_IO_ANALOG) {
        put_value(peripheral, peripheral->level);
    }
    return 0;
}

/* ---- Buses and serial ports ---- */

static bool part_answers(const KnWorld *world, const KnPart *part, const KilnPeripheral *asker) {
    if (asker->kind == KILN_IO_SERIAL)
        return part->pin == asker->pins[KILN_SERIAL_TRANSMIT];
    if (asker->kind == KILN_IO_SPI)
        return part->pin < 0 || kn_world_level(world, part->pin) == part->key;
    return part->key == asker->address &&
           (part->pin < 0 || part->pin == asker->pins[KILN_I2C_DATA]);
}

static KnPart *find_part(const KilnPeripheral *asker) {
    KnWorld *world = world_around(asker);
    WORLD_EACH_PART(part, world, asker->kind) {
        if (part_answers(world, part, asker))
            return part;
    }
    return NULL;
}

static int32_t simulate_send(KilnPeripheral *peripheral, const uint8_t *bytes, uint32_t size,
                             uint32_t read_size) {
    KnPart *part = peripheral->device = find_part(peripheral);
    if (part && (part->state == KN_REQUEST_POSTED || part->state == KN_REQUEST_TAKEN))
        return KILN_IO_PENDING;
    if (peripheral->kind == KILN_IO_SERIAL) {
        KnSimulatedPort *port = &world_around(peripheral)->ports[peripheral->unit];
        int64_t now = kiln_now(peripheral->runtime);
        port->busy_until =
            (port->busy_until > now ? port->busy_until : now) +
            (int64_t)kn_divide_long(size * 1000000ull * WORLD_BITS_PER_BYTE, peripheral->hz);
    }
    if (part) {
        part->size = size;
        part->read_size = read_size;
        if (size > 0)
            memcpy(part->bytes, bytes, size);
        post_request(part, peripheral);
    }
    return 0;
}

static int32_t take_serial_input(KnSimulatedPort *port, uint8_t *bytes, uint32_t size) {
    uint32_t count = size < port->count ? size : port->count;
    for (uint32_t i = 0; i < count; i++)
        bytes[i] = port->input[port->first++ % KILN_IO_SERIAL_BUFFER];
    port->count -= count;
    return (int32_t)count;
}

static int32_t simulate_receive(KilnPeripheral *peripheral, uint8_t *bytes, uint32_t size) {
    if (peripheral->kind == KILN_IO_SERIAL)
        return take_serial_input(&world_around(peripheral)->ports[peripheral->unit], bytes, size);
    const KnPart *part = peripheral->device;
    bool present = part && part->app && part->asker == peripheral;
    if (present && part->state != KN_REQUEST_ANSWERED)
        return KILN_IO_PENDING;
    if (peripheral->kind == KILN_IO_I2C && !(present && part->acknowledged))
        return KILN_IO_NO_ANSWER;
    for (uint32_t i = 0; i < size; i++)
        bytes[i] = present && i < part->size ? part->bytes[i] : 0xff;
    return 0;
}

static int32_t simulate_count(KilnPeripheral *peripheral, KilnSerialCount which) {
    const KnSimulatedPort *port = &world_around(peripheral)->ports[peripheral->unit];
    if (which == KILN_SERIAL_UNREAD)
        return (int32_t)port->count;
    int64_t left_us = port->busy_until - kiln_now(peripheral->runtime);
    uint32_t scale = 1000000 * WORLD_BITS_PER_BYTE;
    return left_us > 0
               ? (int32_t)kn_divide_long((uint64_t)left_us * peripheral->hz + scale - 1, scale)
               : 0;
}

static int32_t simulate_close(KilnPeripheral *peripheral) {
    if (peripheral->kind == KILN_IO_SERIAL)
        return simulate_count(peripheral, KILN_SERIAL_UNSENT) > 0 ? KILN_IO_PENDING : 0;
    int pin = written_pin(peripheral);
    if (pin >= 0) {
        world_around(peripheral)->listeners[pin] = NULL;
        drive_from_inside(peripheral, pin, KN_PIN_FLOATS, 0);
    }
    return 0;
}

const KilnIoDriver kn_simulated_driver = {
    .describe = simulate_describe,
    .open = simulate_open,
    .close = simulate_close,
    .read = simulate_read,
    .write = simulate_write,
    .listen = simulate_listen,
    .send = simulate_send,
    .receive = simulate_receive,
    .count = simulate_count,
};
