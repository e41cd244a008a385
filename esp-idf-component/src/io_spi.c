/* SPI, on the spi_master driver. The select pin is a plain output, since it stays active from one
 * transfer to the next. */
#include <string.h>

#include "driver/gpio.h"
#include "driver/spi_master.h"
#include "esp_heap_caps.h"
#include "io.h"

/* A transfer shorter than 1/5000 s is cheaper to wait for than to be interrupted for. */
#define SPI_POLLED_PER_SECOND 5000
#define SPI_POLARITY 2

typedef struct {
    /* The device whose transaction is queued, if any. */
    spi_device_handle_t active;
    spi_transaction_t transaction;
    /* For DMA: what is sent, and then what is read. */
    uint8_t *bytes;
    uint8_t polarity;
} Bus;

/* The first controller belongs to the flash. */
static Bus buses[SOC_SPI_PERIPH_NUM - 1];

static bool is_idle(Bus *bus) {
    spi_transaction_t *finished;
    if (bus->active && spi_device_get_trans_result(bus->active, &finished, 0) != ESP_ERR_TIMEOUT)
        bus->active = NULL;
    return !bus->active;
}

static void drop_bytes(Bus *bus) {
    heap_caps_free(bus->bytes);
    bus->bytes = NULL;
}

static void release_bus(const KilnPeripheral *spi) {
    if (spi->shares_unit)
        return;
    drop_bytes(&buses[spi->unit]);
    buses[spi->unit].polarity = 0;
    spi_bus_free(SPI2_HOST + spi->unit);
    for (int role = 0; role < KILN_SPI_SELECT; role++)
        kiln_esp_float_pin(spi->pins[role]);
}

int32_t kiln_esp_spi_open(KilnPeripheral *spi) {
    spi_host_device_t controller = SPI2_HOST + spi->unit;
    const spi_bus_config_t wires = {
        .mosi_io_num = spi->pins[KILN_SPI_OUT],
        .miso_io_num = spi->pins[KILN_SPI_IN],
        .sclk_io_num = spi->pins[KILN_SPI_CLOCK],
        .quadwp_io_num = -1,
        .quadhd_io_num = -1,
        .max_transfer_sz = KILN_IO_MAX_TRANSFER,
    };
    esp_err_t error =
        spi->shares_unit ? ESP_OK : spi_bus_initialize(controller, &wires, SPI_DMA_CH_AUTO);
    if (error != ESP_OK)
        return kiln_esp_io_result(error);
    const spi_device_interface_config_t target = {
        .mode = spi->mode,
        .clock_speed_hz = (int)spi->hz,
        .spics_io_num = -1,
        /* With nothing to read, the input's timing need not limit the clock. */
        .flags = spi->pins[KILN_SPI_IN] < 0 ? SPI_DEVICE_NO_DUMMY : 0,
        .queue_size = 1,
    };
    spi_device_handle_t device = NULL;
    if ((error = spi_bus_add_device(controller, &target, &device)) != ESP_OK)
        release_bus(spi);
    else if (spi->pins[KILN_SPI_SELECT] >= 0)
        kiln_esp_drive_pin(spi->pins[KILN_SPI_SELECT], spi->level, false);
    spi->device = device;
    return kiln_esp_io_result(error);
}

int32_t kiln_esp_spi_close(KilnPeripheral *spi) {
    int select = spi->pins[KILN_SPI_SELECT];
    if (select >= 0)
        gpio_set_level(select, spi->level);
    if (!is_idle(&buses[spi->unit]))
        return KILN_IO_PENDING;
    spi_bus_remove_device(spi->device);
    /* A select pin that floated could let its device answer in another's place. */
    kiln_esp_float_pin(select);
    if (select >= 0)
        gpio_set_pull_mode(select, spi->level ? GPIO_PULLUP_ONLY : GPIO_PULLDOWN_ONLY);
    release_bus(spi);
    return 0;
}

int32_t kiln_esp_spi_write(KilnPeripheral *spi, uint32_t level) {
    Bus *bus = &buses[spi->unit];
    if (!is_idle(bus))
        return KILN_IO_PENDING;
    /* The clock takes its idle level only with a transaction, and no device may see that edge. */
    if (level != spi->level && bus->polarity != (spi->mode & SPI_POLARITY)) {
        spi_transaction_t filler = {.flags = SPI_TRANS_USE_TXDATA, .length = 8, .tx_data = {0xff}};
        spi_device_polling_transmit(spi->device, &filler);
        bus->polarity = spi->mode & SPI_POLARITY;
    }
    return kiln_esp_io_result(gpio_set_level(spi->pins[KILN_SPI_SELECT], level));
}

int32_t kiln_esp_spi_send(KilnPeripheral *spi, const uint8_t *bytes, uint32_t size,
                          uint32_t read_size) {
    Bus *bus = &buses[spi->unit];
    if (!is_idle(bus))
        return KILN_IO_PENDING;
    /* DMA moves whole words. */
    uint32_t room = (size + 3) & ~3u;
    drop_bytes(bus);
    if (!(bus->bytes = heap_caps_malloc(read_size ? 2 * room : room, MALLOC_CAP_DMA)))
        return KILN_IO_NO_MEMORY;
    memcpy(bus->bytes, bytes, size);
    bus->polarity = spi->mode & SPI_POLARITY;
    bus->transaction = (spi_transaction_t){
        .length = size * 8,
        .tx_buffer = bus->bytes,
        .rx_buffer = read_size ? bus->bytes + room : NULL,
    };
    if (size * 8 <= spi->hz / SPI_POLLED_PER_SECOND)
        return kiln_esp_io_result(spi_device_polling_transmit(spi->device, &bus->transaction));
    esp_err_t error = spi_device_queue_trans(spi->device, &bus->transaction, 0);
    bus->active = error == ESP_OK ? spi->device : NULL;
    return kiln_esp_io_result(error);
}

int32_t kiln_esp_spi_receive(KilnPeripheral *spi, uint8_t *bytes, uint32_t size) {
    Bus *bus = &buses[spi->unit];
    if (!is_idle(bus))
        return KILN_IO_PENDING;
    if (size > 0)
        memcpy(bytes, bus->transaction.rx_buffer, size);
    drop_bytes(bus);
    return bus->transaction.flags & (SPI_TRANS_DMA_RX_FAIL | SPI_TRANS_DMA_TX_FAIL) ? KILN_IO_FAILED
                                                                                    : 0;
}
