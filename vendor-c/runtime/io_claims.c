/* Who may have which pins, buses, ports and PWM timers. */
#include "io.h"

#define CLAIM_REFUSE(...) (JS_ThrowError(ctx, JS_CLASS_ERROR, __VA_ARGS__), false)

const char *const kn_io_kind_names[KILN_IO_KINDS] = {"Digital", "Analog", "PWM",
                                                     "I2C",     "SPI",    "Serial"};

/* A bit for each of its pins that it drives. */
static uint32_t driven_roles(const KilnPeripheral *peripheral) {
    static const uint8_t roles[KILN_IO_KINDS] = {
        [KILN_IO_PWM] = 1,
        [KILN_IO_I2C] = 1 << KILN_I2C_CLOCK | 1 << KILN_I2C_DATA,
        [KILN_IO_SPI] = 1 << KILN_SPI_CLOCK | 1 << KILN_SPI_OUT | 1 << KILN_SPI_SELECT,
        [KILN_IO_SERIAL] = 1 << KILN_SERIAL_TRANSMIT | 1 << KILN_SERIAL_REQUEST,
    };
    return peripheral->kind == KILN_IO_DIGITAL ? peripheral->mode != 0 : roles[peripheral->kind];
}

static bool chip_allows(JSContext *ctx, const KilnChip *chip, const KilnPeripheral *wanted,
                        int role) {
    int pin = wanted->pins[role];
    uint64_t bit = 1ull << pin;
    const char *reason = chip->flash & bit      ? "flash"
                         : chip->link & bit     ? "link to the computer"
                         : chip->firmware & bit ? "PSRAM or firmware"
                                                : NULL;
    if (!(chip->pins & bit))
        return CLAIM_REFUSE("the %s has no pin %d", chip->name, pin);
    if (reason)
        return CLAIM_REFUSE("pin %d of the %s is reserved for its %s", pin, chip->name, reason);
    if (wanted->kind == KILN_IO_ANALOG && !(chip->analog & bit))
        return CLAIM_REFUSE("pin %d of the %s is not an analog input", pin, chip->name);
    if (driven_roles(wanted) >> role & 1 && !(chip->outputs & bit))
        return CLAIM_REFUSE("pin %d of the %s is only an input, with no pull resistors", pin,
                            chip->name);
    for (int earlier = 0; earlier < role; earlier++) {
        if (wanted->pins[earlier] == pin)
            return CLAIM_REFUSE("pin %d is given twice", pin);
    }
    return true;
}

static bool have_one_bus(const KilnPeripheral *first, const KilnPeripheral *second) {
    return first->kind == second->kind &&
           (first->kind == KILN_IO_I2C || first->kind == KILN_IO_SPI) &&
           memcmp(first->pins, second->pins, KILN_SPI_SELECT) == 0;
}

static bool can_stand_beside(JSContext *ctx, const KilnPeripheral *wanted,
                             const KilnPeripheral *other) {
    const char *holder = other->app ? other->app->options.name : "an app that has ended";
    const char *kind = kn_io_kind_names[other->kind];
    bool one_bus = have_one_bus(wanted, other);
    if (one_bus && wanted->kind == KILN_IO_I2C && wanted->address == other->address)
        return CLAIM_REFUSE("the I2C address 0x%02x is held by %s", wanted->address, holder);
    /* An app that selects devices by itself cannot be kept out of another's transactions. */
    if (wanted->kind == KILN_IO_SPI && wanted->app != other->app &&
        (wanted->pins[KILN_SPI_SELECT] < 0 || other->pins[KILN_SPI_SELECT] < 0))
        one_bus = false;
    for (int role = one_bus ? KILN_SPI_SELECT : 0; role < KILN_IO_ROLES; role++) {
        int pin = wanted->pins[role];
        for (int held = 0; held < KILN_IO_ROLES; held++) {
            if (pin >= 0 && other->pins[held] == pin)
                return CLAIM_REFUSE("pin %d is held by %s, for %s", pin, holder, kind);
        }
    }
    return true;
}

static int first_free(uint32_t taken) {
    int index = 0;
    while (taken >> index & 1)
        index++;
    return index;
}

static bool assign_unit(JSContext *ctx, KilnBoard *board, const KilnChip *chip,
                        KilnPeripheral *wanted) {
    static const char *const names[KILN_IO_KINDS] = {
        [KILN_IO_PWM] = "PWM frequencies",
        [KILN_IO_I2C] = "I2C buses",
        [KILN_IO_SPI] = "SPI buses",
        [KILN_IO_SERIAL] = "serial ports",
    };
    uint32_t units = 0, channels = 0;
    int shared = -1;
    KN_EACH_PERIPHERAL(other, board) {
        if (other->kind != wanted->kind)
            continue;
        units |= 1u << other->unit;
        channels |= 1u << other->pwm_channel;
        if (wanted->kind == KILN_IO_PWM
                ? wanted->hz == other->hz && wanted->resolution == other->resolution
                : have_one_bus(wanted, other))
            shared = other->unit;
    }
    if (wanted->kind == KILN_IO_PWM &&
        (wanted->pwm_channel = (uint8_t)first_free(channels)) >= chip->pwm_channels)
        return CLAIM_REFUSE("the PWM channels of the %s are all in use: it has %d", chip->name,
                            chip->pwm_channels);
    wanted->unit = (uint8_t)(shared >= 0 ? shared : first_free(units));
    if (wanted->unit >= chip->units[wanted->kind])
        return CLAIM_REFUSE("the %s of the %s are all in use: it has %d", names[wanted->kind],
                            chip->name, chip->units[wanted->kind]);
    return true;
}

bool kn_io_claim(JSContext *ctx, KilnBoard *board, const KilnChip *chip, KilnPeripheral *wanted) {
    for (int role = 0; role < KILN_IO_ROLES; role++) {
        if (wanted->pins[role] >= 0 && !chip_allows(ctx, chip, wanted, role))
            return false;
    }
    KN_EACH_PERIPHERAL(other, board) {
        if (!can_stand_beside(ctx, wanted, other))
            return false;
    }
    return wanted->kind < KILN_IO_PWM || assign_unit(ctx, board, chip, wanted);
}

bool kn_io_shares_unit(KilnBoard *board, const KilnPeripheral *peripheral) {
    KN_EACH_PERIPHERAL(other, board) {
        if (other != peripheral && other->kind == peripheral->kind &&
            other->unit == peripheral->unit)
            return true;
    }
    return false;
}
