/* The link, on the console's UART and on USB-Serial-JTAG. A board may have either socket or both,
 * so replies go to the line on which a host last spoke. The drivers are used directly, because
 * stdio would translate line ends. */
#include "driver/uart.h"
#include "driver/uart_select.h"
#include "esp_attr.h"
#include "esp_check.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "machine.h"

#if CONFIG_KILN_LINK_USB
#include "driver/usb_serial_jtag.h"
#include "driver/usb_serial_jtag_select.h"
#endif

#if !CONFIG_KILN_LINK_UART && !CONFIG_KILN_LINK_USB
#error "Kiln needs CONFIG_KILN_LINK_UART or CONFIG_KILN_LINK_USB"
#endif

#define WINDOW_BYTES 2048
/* With room for the framing, and for requests that pass the data. */
#define RECEIVE_BYTES (WINDOW_BYTES + 512)
/* A whole frame. */
#define SEND_BYTES 1280
/* Noise on the other line is ignored until the host has been silent for this long. */
#define SWITCH_TICKS pdMS_TO_TICKS(1000)
#define DRAIN_TICKS pdMS_TO_TICKS(200)

typedef struct {
    esp_err_t (*open)(void);
    int (*read)(void *bytes, uint32_t size);
    /* Takes all the bytes or none. */
    bool (*write)(const void *bytes, uint32_t size, bool may_wait);
    void (*drain)(void);
} Line;

/* Spares the loop a call of each driver between any two slices. */
static volatile bool may_have_input = true;

static void IRAM_ATTR on_input(BaseType_t *task_woken) {
    may_have_input = true;
    kiln_esp_wake_from_iram(task_woken);
}

#if CONFIG_KILN_LINK_UART

#define LINK_UART CONFIG_ESP_CONSOLE_UART_NUM

static void IRAM_ATTR on_uart(uart_port_t port, uart_select_notif_t event, BaseType_t *task_woken) {
    if (event == UART_SELECT_READ_NOTIF)
        on_input(task_woken);
}

static esp_err_t open_uart(void) {
    const uart_config_t config = {
        .baud_rate = 115200,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .flow_ctrl = UART_HW_FLOWCTRL_DISABLE,
        .source_clk = UART_SCLK_DEFAULT,
    };
#if CONFIG_UART_ISR_IN_IRAM
    const int flags = ESP_INTR_FLAG_IRAM;
#else
    const int flags = 0;
#endif
    ESP_RETURN_ON_ERROR(uart_driver_install(LINK_UART, RECEIVE_BYTES, SEND_BYTES, 0, NULL, flags),
                        KILN_ESP_TAG, "cannot install the driver of the console's UART");
    uart_set_select_notif_callback(LINK_UART, on_uart);
    /* Configuring the port would cut off the last boot message. */
    uart_wait_tx_idle_polling(LINK_UART);
    return uart_param_config(LINK_UART, &config);
}

static int read_uart(void *bytes, uint32_t size) {
    return uart_read_bytes(LINK_UART, bytes, size, 0);
}

/* Without flow control the line always drains. The driver spins while its buffer is full. */
static bool write_uart(const void *bytes, uint32_t size, bool may_wait) {
    size_t room = 0;
    kiln_esp_rest();
    uart_get_tx_buffer_free_size(LINK_UART, &room);
    if (!may_wait && room < size)
        return false;
    return uart_write_bytes(LINK_UART, bytes, size) >= 0;
}

static void drain_uart(void) {
    uart_wait_tx_done(LINK_UART, DRAIN_TICKS);
}

#endif

#if CONFIG_KILN_LINK_USB

/* The port leaves the bus at a reset, and the host takes about this long to open it again. */
#define USB_LISTEN_MS 1500
#define USB_PATIENCE_TICKS pdMS_TO_TICKS(50)

/* It is kept through a deep sleep, and cleared by any other reset. */
static RTC_DATA_ATTR bool slept_unplugged;
/* Nobody reads the port, so writes do not wait until one has got through. */
static bool usb_stalled;

static void on_usb(usj_select_notif_t event, BaseType_t *task_woken) {
    if (event == USJ_SELECT_READ_NOTIF)
        on_input(task_woken);
}

static esp_err_t open_usb(void) {
    usb_serial_jtag_driver_config_t config = {
        .rx_buffer_size = RECEIVE_BYTES,
        .tx_buffer_size = SEND_BYTES,
    };
    ESP_RETURN_ON_ERROR(usb_serial_jtag_driver_install(&config), KILN_ESP_TAG,
                        "cannot install the driver of USB-Serial-JTAG");
    usb_serial_jtag_set_select_notif_callback(on_usb);
    return ESP_OK;
}

static int read_usb(void *bytes, uint32_t size) {
    /* The driver gives less than it has where its ring wraps. */
    uint32_t count = usb_serial_jtag_read_bytes(bytes, size, 0);
    if (count) {
        usb_stalled = false;
        count += usb_serial_jtag_read_bytes((uint8_t *)bytes + count, size - count, 0);
    }
    return count;
}

/* The driver flushes each packet itself. */
static bool write_usb(const void *bytes, uint32_t size, bool may_wait) {
    TickType_t patience = may_wait && !usb_stalled ? USB_PATIENCE_TICKS : 0;
    bool taken = usb_serial_jtag_write_bytes(bytes, size, patience) > 0;
    if (may_wait)
        usb_stalled = !taken;
    return taken;
}

static void drain_usb(void) {
    slept_unplugged = !usb_serial_jtag_is_connected();
    if (!slept_unplugged)
        usb_serial_jtag_wait_tx_done(USB_PATIENCE_TICKS);
}

#endif

static const Line lines[] = {
#if CONFIG_KILN_LINK_UART
    {open_uart, read_uart, write_uart, drain_uart},
#endif
#if CONFIG_KILN_LINK_USB
    {open_usb, read_usb, write_usb, drain_usb},
#endif
};

#define FOR_EACH_LINE(line)                                                                        \
    for (const Line *line = lines; line < lines + sizeof lines / sizeof *lines; line++)

/* NULL until a host has spoken. */
static const Line *host_line;
static TickType_t last_heard;

static uint32_t link_read(void *host, void *bytes, uint32_t size) {
    if (!may_have_input || !size)
        return 0;
    may_have_input = false;
    TickType_t now = xTaskGetTickCount();
    FOR_EACH_LINE(line) {
        int count = line->read(bytes, size);
        if (count <= 0)
            continue;
        may_have_input = true;
        if (!host_line || line == host_line || now - last_heard > SWITCH_TICKS) {
            host_line = line;
            last_heard = now;
            return count;
        }
    }
    return 0;
}

static bool link_write(void *host, const void *bytes, uint32_t size) {
    if (!size)
        return true;
    if (host_line)
        return host_line->write(bytes, size, true);
    bool taken = false;
    FOR_EACH_LINE(line) {
        taken |= line->write(bytes, size, false);
    }
    return taken;
}

/* For any serial monitor. What the line has no room for is dropped. */
static void write_output(void *host, KilnStream stream, const void *bytes, size_t size) {
    if (!size)
        return;
    FOR_EACH_LINE(line) {
        line->write(bytes, size, false);
    }
}

void kiln_esp_drain_link(void) {
    FOR_EACH_LINE(line) {
        line->drain();
    }
}

esp_err_t kiln_esp_open_link(KilnPlatform *platform, KilnDevice *device) {
    FOR_EACH_LINE(line) {
        esp_err_t error = line->open();
        if (error != ESP_OK)
            return error;
    }
    platform->write = write_output;
    device->link_read = link_read;
    device->link_write = link_write;
    device->link_window = WINDOW_BYTES;
#if CONFIG_KILN_LINK_USB
    if (!slept_unplugged)
        device->listen_ms = USB_LISTEN_MS;
#endif
    return ESP_OK;
}
