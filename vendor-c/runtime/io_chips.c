/* The pins and units of each chip, for its firmware and for the simulated board.
 *
 * The link has UART0 and, where there is one, the USB port. Analog inputs are those of ADC1, since
 * ADC2 cannot be relied on beside Wi-Fi. */
#include "io.h"

#define CHIP_PIN(pin) (1ull << (pin))
#define CHIP_PINS(first, last) (CHIP_PIN((last) + 1) - CHIP_PIN(first))
#define CHIP_UNITS(i2c, spi, serial)                                                               \
    { [KILN_IO_PWM] = 4, [KILN_IO_I2C] = i2c, [KILN_IO_SPI] = spi, [KILN_IO_SERIAL] = serial }

static const KilnChip known_chips[] = {
    {
        .name = "esp32",
        .pins = CHIP_PINS(0, 23) | CHIP_PINS(25, 27) | CHIP_PINS(32, 39),
        .outputs = CHIP_PINS(0, 33),
        .analog = CHIP_PINS(32, 39),
        .flash = CHIP_PINS(6, 11),
        .link = CHIP_PIN(1) | CHIP_PIN(3),
        .units = CHIP_UNITS(2, 2, 2),
        .pwm_channels = 8,
    },
    {
        .name = "esp32s3",
        .pins = CHIP_PINS(0, 21) | CHIP_PINS(26, 48),
        .outputs = CHIP_PINS(0, 48),
        .analog = CHIP_PINS(1, 10),
        .flash = CHIP_PINS(26, 32),
        .link = CHIP_PINS(19, 20) | CHIP_PINS(43, 44),
        .units = CHIP_UNITS(2, 2, 2),
        .pwm_channels = 8,
    },
    {
        .name = "esp32c3",
        .pins = CHIP_PINS(0, 21),
        .outputs = CHIP_PINS(0, 21),
        .analog = CHIP_PINS(0, 4),
        .flash = CHIP_PINS(11, 17),
        .link = CHIP_PINS(18, 21),
        .units = CHIP_UNITS(1, 1, 1),
        .pwm_channels = 6,
    },
    {
        .name = "esp32c6",
        .pins = CHIP_PINS(0, 30),
        .outputs = CHIP_PINS(0, 30),
        .analog = CHIP_PINS(0, 6),
        .flash = CHIP_PINS(24, 30),
        .link = CHIP_PINS(12, 13) | CHIP_PINS(16, 17),
        .units = CHIP_UNITS(1, 1, 1),
        .pwm_channels = 6,
    },
};

const KilnChip *kiln_find_chip(const char *name) {
    for (size_t i = 0; i < sizeof known_chips / sizeof *known_chips; i++) {
        if (strcmp(known_chips[i].name, name) == 0)
            return &known_chips[i];
    }
    return NULL;
}
