/* The natives under library/board.ts, which checks their arguments. */
#include "io.h"

static void release_part(KilnApp *app KN_UNUSED, KilnSlot *slot) {
    ((KnPart *)slot)->app = NULL;
}

static const KilnModule part_module = {.release = release_part};

static JSValue attach_part(JSContext *ctx, KnWorld *world, int kind, int pin, int key) {
    uint32_t index = 0;
    while (index < world->part_count && world->parts[index].app)
        index++;
    if (index == KN_BOARD_MAX_PARTS)
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "the board has room for %d parts",
                             KN_BOARD_MAX_PARTS);
    world->part_count += index == world->part_count;
    KnPart *part = &world->parts[index];
    kiln_add_slot(ctx->app, &part->slot, &part_module);
    part->app = ctx->app;
    part->kind = (uint8_t)kind;
    part->pin = (int8_t)pin;
    part->key = (uint8_t)key;
    part->state = KN_REQUEST_NONE;
    part->asker = NULL;
    part->size = part->read_size = 0;
    return kn_int((int32_t)index);
}

/* Gives the bytes that were sent and the count that is wanted back, or undefined. */
static JSValue take_request(JSContext *ctx, KnPart *part, JSValue *request) {
    if (part->state != KN_REQUEST_POSTED)
        return JS_UNDEFINED;
    *request = kn_new_array(ctx, 2);
    kn_collect_item(ctx, request, JS_NewArrayBufferCopy(ctx, part->bytes, part->size));
    kn_collect_item(ctx, request, kn_int((int32_t)part->read_size));
    if (!JS_IsException(*request))
        part->state = KN_REQUEST_TAKEN;
    return *request;
}

/* Undefined does not acknowledge. */
static JSValue answer_request(JSContext *ctx, KnPart *part, JSValue reply) {
    /* A watched pin may have changed again meanwhile. */
    if (part->state != KN_REQUEST_TAKEN)
        return JS_UNDEFINED;
    part->state = KN_REQUEST_ANSWERED;
    part->acknowledged = reply != JS_UNDEFINED;
    part->size = 0;
    size_t size = 0;
    const uint8_t *bytes = part->acknowledged ? JS_GetArrayBuffer(ctx, &size, reply) : part->bytes;
    if (!bytes)
        return JS_EXCEPTION;
    part->size = size < part->read_size ? (uint32_t)size : part->read_size;
    memmove(part->bytes, bytes, part->size);
    return JS_UNDEFINED;
}

static KilnPeripheral *find_on_pin(KilnBoard *board, int kind, int role, int pin) {
    KN_EACH_PERIPHERAL(peripheral, board) {
        if (peripheral->app && peripheral->kind == kind && peripheral->pins[role] == pin)
            return peripheral;
    }
    return NULL;
}

/* Gives the baud rate of the Serial that got the bytes, or undefined if none listens. */
static JSValue feed_serial(JSContext *ctx, KilnBoard *board, int pin, JSValue input) {
    KilnPeripheral *serial = find_on_pin(board, KILN_IO_SERIAL, KILN_SERIAL_RECEIVE, pin);
    size_t size;
    const uint8_t *bytes = JS_GetArrayBuffer(ctx, &size, input);
    if (!serial || !bytes)
        return bytes ? JS_UNDEFINED : JS_EXCEPTION;
    KnSimulatedPort *port = &board->world->ports[serial->unit];
    size_t fed = 0;
    while (fed < size && port->count < KILN_IO_SERIAL_BUFFER)
        port->input[(port->first + port->count++) % KILN_IO_SERIAL_BUFFER] = bytes[fed++];
    kiln_io_raise(serial, KILN_IO_READABLE);
    if (fed < size)
        kiln_io_raise(serial, KILN_IO_LOSS);
    kiln_wake(serial->runtime);
    return kn_int((int32_t)serial->hz);
}

/* Gives its frequency, its duty and its greatest duty, or undefined. */
static JSValue describe_pwm(JSContext *ctx, KilnBoard *board, int pin, JSValue *list) {
    const KilnPeripheral *pwm = find_on_pin(board, KILN_IO_PWM, 0, pin);
    if (!pwm)
        return JS_UNDEFINED;
    *list = kn_new_array(ctx, 3);
    kn_collect_item(ctx, list, kn_int((int32_t)pwm->hz));
    kn_collect_item(ctx, list, kn_int(board->world->pins[pin].duty));
    kn_collect_item(ctx, list, kn_int((1 << pwm->resolution) - 1));
    return *list;
}

static JSValue choose_chip(JSContext *ctx, KnWorld *world, JSValue *name) {
    JSCStringBuf buffer;
    const char *text = JS_ToCString(ctx, *name, &buffer);
    if (!text)
        return JS_EXCEPTION;
    if (!kiln_find_chip(text))
        return kn_throw_about(ctx, JS_CLASS_RANGE_ERROR,
                              "the chips are esp32, esp32s3, esp32c3 and esp32c6, not %", *name);
    world->chip = kiln_find_chip(text);
    return JS_UNDEFINED;
}

static void drive_from_outside(KilnRuntime *runtime, int pin, int drive) {
    KnPin state = runtime->board->world->pins[pin];
    state.outside = (uint8_t)drive;
    kn_world_set_pin(runtime, pin, state);
}

/* (operation, pin or part, ...) */
KN_NATIVE(js_board_operate) {
    KilnBoard *board = kn_need_board(ctx);
    if (!board)
        return JS_EXCEPTION;
    if (board->driver != &kn_simulated_driver)
        return JS_ThrowError(ctx, JS_CLASS_ERROR,
                             "kiln:board needs a simulated board, and this one is real");
    KnWorld *world = board->world;
    int index = kn_int_value(argv[1]);
    switch (kn_int_value(argv[0])) {
    case KN_BOARD_DRIVE:
        drive_from_outside(ctx->app->runtime, index,
                           JS_IsInt(argv[2]) ? KN_PIN_LOW + kn_int_value(argv[2]) : KN_PIN_FLOATS);
        break;
    case KN_BOARD_LEVEL:
        return kn_world_level(world, index) < 0 ? JS_UNDEFINED
                                                : kn_int(kn_world_level(world, index));
    case KN_BOARD_SET_ANALOG:
        world->analog[index] = (uint16_t)kn_int_value(argv[2]);
        break;
    case KN_BOARD_PWM:
        return describe_pwm(ctx, board, index, this_val);
    case KN_BOARD_USE_CHIP:
        return choose_chip(ctx, world, &argv[2]);
    case KN_BOARD_RESET:
        world->chip = NULL;
        for (int pin = 0; pin < KILN_IO_MAX_PINS; pin++) {
            world->analog[pin] = 0;
            drive_from_outside(ctx->app->runtime, pin, KN_PIN_FLOATS);
        }
        break;
    case KN_BOARD_FEED:
        return feed_serial(ctx, board, index, argv[2]);
    case KN_BOARD_ATTACH:
        return attach_part(ctx, world, kn_int_value(argv[2]), index, kn_int_value(argv[3]));
    case KN_BOARD_DETACH:
        kn_io_remove_slot(ctx->app, &world->parts[index].slot);
        release_part(ctx->app, &world->parts[index].slot);
        break;
    case KN_BOARD_TAKE:
        return take_request(ctx, &world->parts[index], this_val);
    default:
        return answer_request(ctx, &world->parts[index], argv[2]);
    }
    return JS_UNDEFINED;
}
