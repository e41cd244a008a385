/* The peripherals' table. ESP-IDF's linux target has no pins, and gets the simulated board. */
#include <stdlib.h>

#include "esp_heap_caps.h"
#include "io.h"
#include "sdkconfig.h"

/* Interrupts write to it, also while the cache is off, so it cannot be in PSRAM. */
static void *allocate_board(void *host, size_t size) {
    (void)host;
    return heap_caps_calloc(1, size, MALLOC_CAP_INTERNAL | MALLOC_CAP_8BIT);
}

static void free_board(void *host, void *memory) {
    (void)host;
    heap_caps_free(memory);
}

#if CONFIG_IDF_TARGET_LINUX

const KilnIo kiln_esp_io = {.allocate = allocate_board, .free = free_board};

#else

#include "esp_private/esp_gpio_reserve.h"
#include "soc/soc_caps.h"

#if !CONFIG_IDF_TARGET_ESP32 && !CONFIG_IDF_TARGET_ESP32S3 && !CONFIG_IDF_TARGET_ESP32C3 &&        \
    !CONFIG_IDF_TARGET_ESP32C6
#error "runtime/io_chips.c does not describe this chip: add it there, or turn KILN_IO off"
#endif

static void describe_chip(KilnChip *chip) {
    static bool surveyed;
    static uint64_t taken;
    /* Once apps have opened peripherals, their pins would be among those that drivers reserve. */
    for (int pin = 0; !surveyed && pin < SOC_GPIO_PIN_COUNT; pin++)
        taken |= (uint64_t)esp_gpio_is_reserved(1ull << pin) << pin;
    surveyed = true;
    *chip = *kiln_find_chip(CONFIG_IDF_TARGET);
    chip->firmware = taken;
#if CONFIG_ESP_CONSOLE_UART_CUSTOM
    const int console[] = {CONFIG_ESP_CONSOLE_UART_TX_GPIO, CONFIG_ESP_CONSOLE_UART_RX_GPIO};
    for (int i = 0; i < 2; i++)
        chip->link |= console[i] < 0 ? 0 : 1ull << console[i];
#endif
}

static const KilnIoDriver kinds[KILN_IO_KINDS] = {
    [KILN_IO_DIGITAL] = {.open = kiln_esp_digital_open,
                         .close = kiln_esp_digital_close,
                         .read = kiln_esp_digital_read,
                         .write = kiln_esp_digital_write},
    [KILN_IO_ANALOG] = {.open = kiln_esp_analog_open,
                        .close = kiln_esp_analog_close,
                        .read = kiln_esp_analog_read},
    [KILN_IO_PWM] = {.open = kiln_esp_pwm_open,
                     .close = kiln_esp_pwm_close,
                     .write = kiln_esp_pwm_write},
    [KILN_IO_I2C] = {.open = kiln_esp_i2c_open,
                     .close = kiln_esp_i2c_close,
                     .send = kiln_esp_i2c_send,
                     .receive = kiln_esp_i2c_receive},
    [KILN_IO_SPI] = {.open = kiln_esp_spi_open,
                     .close = kiln_esp_spi_close,
                     .write = kiln_esp_spi_write,
                     .send = kiln_esp_spi_send,
                     .receive = kiln_esp_spi_receive},
    [KILN_IO_SERIAL] = {.open = kiln_esp_serial_open,
                        .close = kiln_esp_serial_close,
                        .send = kiln_esp_serial_send,
                        .receive = kiln_esp_serial_receive},
};

static int32_t open_any(KilnPeripheral *peripheral) {
    return kinds[peripheral->kind].open(peripheral);
}

static int32_t close_any(KilnPeripheral *peripheral) {
    return kinds[peripheral->kind].close(peripheral);
}

static int32_t read_any(KilnPeripheral *peripheral) {
    return kinds[peripheral->kind].read(peripheral);
}

static int32_t write_any(KilnPeripheral *peripheral, uint32_t value) {
    return kinds[peripheral->kind].write(peripheral, value);
}

static int32_t send_any(KilnPeripheral *peripheral, const uint8_t *bytes, uint32_t size,
                        uint32_t read_size) {
    return kinds[peripheral->kind].send(peripheral, bytes, size, read_size);
}

static int32_t receive_any(KilnPeripheral *peripheral, uint8_t *bytes, uint32_t size) {
    return kinds[peripheral->kind].receive(peripheral, bytes, size);
}

static const KilnIoDriver driver = {
    .describe = describe_chip,
    .open = open_any,
    .close = close_any,
    .read = read_any,
    .write = write_any,
    .listen = kiln_esp_digital_listen,
    .send = send_any,
    .receive = receive_any,
    .count = kiln_esp_serial_count,
};

const KilnIo kiln_esp_io = {.allocate = allocate_board, .free = free_board, .driver = &driver};

#endif
