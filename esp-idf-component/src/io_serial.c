/* Serial, on the uart driver.
 *
 * The driver's output buffer spends tens of bytes on each write, so it cannot promise room for a
 * count of bytes. Output goes through a stream buffer instead, which a task empties. */
#include "driver/uart.h"
#include "driver/uart_select.h"
#include "esp_attr.h"
#include "freertos/FreeRTOS.h"
#include "freertos/stream_buffer.h"
#include "freertos/task.h"
#include "io.h"
#include "machine.h"

#define SERIAL_STACK_BYTES 2048
#define SERIAL_PIECE 64
/* The level of the hardware's queue at which the other end is asked to pause. */
#define SERIAL_PAUSE_LEVEL 100

/* The task and the buffer are made on first use, and stay. */
typedef struct {
    KilnPeripheral *serial;
    StreamBufferHandle_t output;
    TaskHandle_t task;
    /* Each count has one writer. */
    volatile uint32_t queued, written;
} Port;

static Port ports[SOC_UART_HP_NUM];

/* Units are the UARTs that the console leaves. Without a console, UART0 is left alone. */
static uart_port_t number_of(const KilnPeripheral *serial) {
    return serial->unit + 1 == CONFIG_ESP_CONSOLE_UART_NUM ? UART_NUM_0 : serial->unit + 1;
}

static void IRAM_ATTR on_notice(uart_port_t number, uart_select_notif_t notice,
                                BaseType_t *task_woken) {
    if (notice == UART_SELECT_WRITE_NOTIF)
        return;
    kiln_io_raise(ports[number].serial,
                  notice == UART_SELECT_READ_NOTIF ? KILN_IO_READABLE : KILN_IO_LOSS);
    kiln_esp_wake_from_iram(task_woken);
}

static void set_notice(uart_port_t number, uart_select_notif_callback_t callback) {
    portENTER_CRITICAL(uart_get_selectlock());
    uart_set_select_notif_callback(number, callback);
    portEXIT_CRITICAL(uart_get_selectlock());
}

static void write_output(void *argument) {
    Port *port = argument;
    for (;;) {
        uint8_t piece[SERIAL_PIECE];
        size_t size = xStreamBufferReceive(port->output, piece, sizeof piece, portMAX_DELAY);
        uart_write_bytes(port - ports, piece, size);
        port->written += size;
    }
}

static bool start_writer(Port *port) {
    if (!port->output && !(port->output = xStreamBufferCreate(KILN_IO_SERIAL_BUFFER, 1)))
        return false;
    return port->task || xTaskCreate(write_output, "kiln_serial", SERIAL_STACK_BYTES, port,
                                     uxTaskPriorityGet(NULL) + 1, &port->task) == pdPASS;
}

static void release_port(const KilnPeripheral *serial) {
    set_notice(number_of(serial), NULL);
    uart_driver_delete(number_of(serial));
    for (int role = 0; role < KILN_IO_ROLES; role++)
        kiln_esp_float_pin(serial->pins[role]);
}

int32_t kiln_esp_serial_open(KilnPeripheral *serial) {
    uart_port_t number = number_of(serial);
    const int8_t *pins = serial->pins;
    if (pins[KILN_SERIAL_TRANSMIT] >= 0 && !start_writer(&ports[number]))
        return KILN_IO_NO_MEMORY;
    esp_err_t error = uart_driver_install(number, KILN_IO_SERIAL_BUFFER, 0, 0, NULL, 0);
    if (error != ESP_OK)
        return kiln_esp_io_result(error);
    ports[number].serial = serial;
    set_notice(number, on_notice);
    const uart_config_t framing = {
        .baud_rate = (int)serial->hz,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .flow_ctrl = (pins[KILN_SERIAL_REQUEST] >= 0 ? UART_HW_FLOWCTRL_RTS : 0) |
                     (pins[KILN_SERIAL_CLEAR] >= 0 ? UART_HW_FLOWCTRL_CTS : 0),
        .rx_flow_ctrl_thresh = SERIAL_PAUSE_LEVEL,
        .source_clk = UART_SCLK_DEFAULT,
    };
    if ((error = uart_param_config(number, &framing)) == ESP_OK)
        error = uart_set_pin(number, pins[KILN_SERIAL_TRANSMIT], pins[KILN_SERIAL_RECEIVE],
                             pins[KILN_SERIAL_REQUEST], pins[KILN_SERIAL_CLEAR]);
    if (error != ESP_OK)
        release_port(serial);
    return kiln_esp_io_result(error);
}

int32_t kiln_esp_serial_close(KilnPeripheral *serial) {
    if (kiln_esp_serial_count(serial, KILN_SERIAL_UNSENT) > 0) {
        /* Otherwise the other end could hold the port for ever. */
        uart_set_hw_flow_ctrl(number_of(serial), UART_HW_FLOWCTRL_DISABLE, 0);
        return KILN_IO_PENDING;
    }
    release_port(serial);
    return 0;
}

int32_t kiln_esp_serial_send(KilnPeripheral *serial, const uint8_t *bytes, uint32_t size,
                             uint32_t read_size) {
    (void)read_size;
    Port *port = &ports[number_of(serial)];
    port->queued += xStreamBufferSend(port->output, bytes, size, 0);
    return 0;
}

int32_t kiln_esp_serial_receive(KilnPeripheral *serial, uint8_t *bytes, uint32_t size) {
    int count = size > 0 ? uart_read_bytes(number_of(serial), bytes, size, 0) : 0;
    return count < 0 ? KILN_IO_FAILED : count;
}

int32_t kiln_esp_serial_count(KilnPeripheral *serial, KilnSerialCount which) {
    uart_port_t number = number_of(serial);
    size_t count = ports[number].queued - ports[number].written;
    if (which == KILN_SERIAL_UNSENT)
        return count > 0 ? (int32_t)count : uart_wait_tx_done(number, 0) != ESP_OK;
    return uart_get_buffered_data_len(number, &count) == ESP_OK ? (int32_t)count : KILN_IO_FAILED;
}
