/* The parts of the peripherals' driver. Each function is the KilnIoDriver entry of its name, for
 * one kind of peripheral. */
#ifndef KILN_ESP_IO_H
#define KILN_ESP_IO_H

#include "esp_err.h"
#include "kiln_io.h"

static inline int32_t kiln_esp_io_result(esp_err_t error) {
    return error == ESP_OK ? 0 : error == ESP_ERR_NO_MEM ? KILN_IO_NO_MEMORY : KILN_IO_FAILED;
}

/* ---- io_pins.c ---- */

/* The pin has its level before it is driven. */
esp_err_t kiln_esp_drive_pin(int pin, uint32_t level, bool open_drain);
/* KILN_IO_NO_PIN is ignored. */
void kiln_esp_float_pin(int pin);

int32_t kiln_esp_digital_open(KilnPeripheral *digital);
int32_t kiln_esp_digital_close(KilnPeripheral *digital);
int32_t kiln_esp_digital_read(KilnPeripheral *digital);
int32_t kiln_esp_digital_write(KilnPeripheral *digital, uint32_t level);
void kiln_esp_digital_listen(KilnPeripheral *digital);

int32_t kiln_esp_analog_open(KilnPeripheral *analog);
int32_t kiln_esp_analog_close(KilnPeripheral *analog);
int32_t kiln_esp_analog_read(KilnPeripheral *analog);

int32_t kiln_esp_pwm_open(KilnPeripheral *pwm);
int32_t kiln_esp_pwm_close(KilnPeripheral *pwm);
int32_t kiln_esp_pwm_write(KilnPeripheral *pwm, uint32_t duty);

/* ---- io_i2c.c ---- */

int32_t kiln_esp_i2c_open(KilnPeripheral *i2c);
int32_t kiln_esp_i2c_close(KilnPeripheral *i2c);
int32_t kiln_esp_i2c_send(KilnPeripheral *i2c, const uint8_t *bytes, uint32_t size,
                          uint32_t read_size);
int32_t kiln_esp_i2c_receive(KilnPeripheral *i2c, uint8_t *bytes, uint32_t size);

/* ---- io_spi.c ---- */

int32_t kiln_esp_spi_open(KilnPeripheral *spi);
int32_t kiln_esp_spi_close(KilnPeripheral *spi);
int32_t kiln_esp_spi_write(KilnPeripheral *spi, uint32_t level);
int32_t kiln_esp_spi_send(KilnPeripheral *spi, const uint8_t *bytes, uint32_t size,
                          uint32_t read_size);
int32_t kiln_esp_spi_receive(KilnPeripheral *spi, uint8_t *bytes, uint32_t size);

/* ---- io_serial.c ---- */

int32_t kiln_esp_serial_open(KilnPeripheral *serial);
int32_t kiln_esp_serial_close(KilnPeripheral *serial);
int32_t kiln_esp_serial_send(KilnPeripheral *serial, const uint8_t *bytes, uint32_t size,
                             uint32_t read_size);
int32_t kiln_esp_serial_receive(KilnPeripheral *serial, uint8_t *bytes, uint32_t size);
int32_t kiln_esp_serial_count(KilnPeripheral *serial, KilnSerialCount which);

#endif
