/* I2C, on the i2c_master driver. Its transactions block, so a task of their own runs them. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "driver/i2c_master.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "io.h"

#define I2C_STACK_BYTES 3072
#define I2C_CLOCKS_PER_BYTE 9
/* For a device that stretches the clock. */
#define I2C_SPARE_MS 100
#define I2C_STRETCH_US 12000

typedef struct {
    i2c_master_bus_handle_t handle;
    /* While it is set, the rest belongs to the task. */
    atomic_bool busy;
    const KilnPeripheral *asker;
    /* What is sent, and then what is read. */
    uint8_t *bytes;
    uint32_t size, read_size;
    esp_err_t error;
} Bus;

static Bus buses[SOC_HP_I2C_NUM];
static TaskHandle_t worker;

static esp_err_t transact(const Bus *bus) {
    i2c_master_dev_handle_t device = bus->asker->device;
    uint8_t *input = bus->bytes + bus->size;
    int timeout_ms =
        (int)((bus->size + bus->read_size + 2) * I2C_CLOCKS_PER_BYTE * 1000 / bus->asker->hz) +
        I2C_SPARE_MS;
    if (bus->size && bus->read_size)
        return i2c_master_transmit_receive(device, bus->bytes, bus->size, input, bus->read_size,
                                           timeout_ms);
    if (bus->size)
        return i2c_master_transmit(device, bus->bytes, bus->size, timeout_ms);
    if (bus->read_size)
        return i2c_master_receive(device, input, bus->read_size, timeout_ms);
    return i2c_master_probe(bus->handle, bus->asker->address, timeout_ms);
}

static void serve_buses(void *argument) {
    (void)argument;
    for (;;) {
        ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
        for (Bus *bus = buses; bus < buses + SOC_HP_I2C_NUM; bus++) {
            if (!bus->busy)
                continue;
            bus->error = transact(bus);
            bus->busy = false;
        }
    }
}

static void drop_bytes(Bus *bus) {
    free(bus->bytes);
    bus->bytes = NULL;
}

static void release_bus(const KilnPeripheral *i2c) {
    if (i2c->shares_unit)
        return;
    drop_bytes(&buses[i2c->unit]);
    i2c_del_master_bus(buses[i2c->unit].handle);
    kiln_esp_float_pin(i2c->pins[KILN_I2C_CLOCK]);
    kiln_esp_float_pin(i2c->pins[KILN_I2C_DATA]);
}

int32_t kiln_esp_i2c_open(KilnPeripheral *i2c) {
    Bus *bus = &buses[i2c->unit];
    if (bus->busy)
        return KILN_IO_PENDING;
    /* It is above the runtime's task, which does not sleep while an app waits for a transaction. */
    if (!worker && xTaskCreate(serve_buses, "kiln_i2c", I2C_STACK_BYTES, NULL,
                               uxTaskPriorityGet(NULL) + 1, &worker) != pdPASS)
        return KILN_IO_NO_MEMORY;
    const i2c_master_bus_config_t wires = {
        .i2c_port = i2c->unit,
        .sda_io_num = i2c->pins[KILN_I2C_DATA],
        .scl_io_num = i2c->pins[KILN_I2C_CLOCK],
        .clk_source = I2C_CLK_SRC_DEFAULT,
        .glitch_ignore_cnt = 7,
        .flags.enable_internal_pullup = true,
    };
    esp_err_t error = i2c->shares_unit ? ESP_OK : i2c_new_master_bus(&wires, &bus->handle);
    if (error != ESP_OK)
        return kiln_esp_io_result(error);
    const i2c_device_config_t target = {
        .dev_addr_length = I2C_ADDR_BIT_LEN_7,
        .device_address = i2c->address,
        .scl_speed_hz = i2c->hz,
        .scl_wait_us = I2C_STRETCH_US,
    };
    i2c_master_dev_handle_t device = NULL;
    if ((error = i2c_master_bus_add_device(bus->handle, &target, &device)) != ESP_OK)
        release_bus(i2c);
    i2c->device = device;
    return kiln_esp_io_result(error);
}

int32_t kiln_esp_i2c_close(KilnPeripheral *i2c) {
    Bus *bus = &buses[i2c->unit];
    if (bus->busy)
        return KILN_IO_PENDING;
    /* The driver refuses while a failed transaction's status stands, and a reset clears that. */
    if (i2c_master_bus_rm_device(i2c->device) != ESP_OK) {
        i2c_master_bus_reset(bus->handle);
        i2c_master_bus_rm_device(i2c->device);
    }
    release_bus(i2c);
    return 0;
}

int32_t kiln_esp_i2c_send(KilnPeripheral *i2c, const uint8_t *bytes, uint32_t size,
                          uint32_t read_size) {
    Bus *bus = &buses[i2c->unit];
    if (bus->busy)
        return KILN_IO_PENDING;
    drop_bytes(bus);
    if (!(bus->bytes = malloc(size + read_size + 1)))
        return KILN_IO_NO_MEMORY;
    if (size > 0)
        memcpy(bus->bytes, bytes, size);
    bus->asker = i2c;
    bus->size = size;
    bus->read_size = read_size;
    bus->busy = true;
    xTaskNotifyGive(worker);
    return 0;
}

int32_t kiln_esp_i2c_receive(KilnPeripheral *i2c, uint8_t *bytes, uint32_t size) {
    Bus *bus = &buses[i2c->unit];
    if (bus->busy)
        return KILN_IO_PENDING;
    if (bus->error == ESP_OK && size > 0)
        memcpy(bytes, bus->bytes + bus->size, size);
    drop_bytes(bus);
    /* These are how a probe and a transaction report a missing acknowledgement. */
    bool refused = bus->error == ESP_ERR_NOT_FOUND || bus->error == ESP_ERR_INVALID_STATE;
    return refused ? KILN_IO_NO_ANSWER : kiln_esp_io_result(bus->error);
}
