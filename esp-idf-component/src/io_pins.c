/* Digital, Analog and PWM, on the gpio, adc_oneshot and ledc drivers. */
#include "driver/gpio.h"
#include "driver/ledc.h"
#include "esp_adc/adc_oneshot.h"
#include "esp_attr.h"
#include "freertos/FreeRTOS.h"
#include "hal/gpio_ll.h"
#include "io.h"
#include "machine.h"
#include "soc/ledc_struct.h"

esp_err_t kiln_esp_drive_pin(int pin, uint32_t level, bool open_drain) {
    gpio_set_level(pin, level);
    return gpio_config(&(gpio_config_t){
        .pin_bit_mask = 1ull << pin,
        .mode = open_drain ? GPIO_MODE_OUTPUT_OD : GPIO_MODE_OUTPUT,
    });
}

void kiln_esp_float_pin(int pin) {
    if (pin == KILN_IO_NO_PIN)
        return;
    gpio_reset_pin(pin);
    /* The reset turns the pull-up on, which could switch a transistor. */
    if (GPIO_IS_VALID_OUTPUT_GPIO(pin))
        gpio_pullup_dis(pin);
}

/* ---- Digital ---- */

static volatile bool masked[SOC_GPIO_PIN_COUNT];

/* It is in RAM because the firmware may have installed the service with ESP_INTR_FLAG_IRAM. */
static void IRAM_ATTR on_edge(void *argument) {
    KilnPeripheral *digital = argument;
    if (!kiln_io_raise(digital, KILN_IO_READABLE)) {
        gpio_ll_intr_disable(GPIO_LL_GET_HW(GPIO_PORT_0), digital->pins[0]);
        masked[digital->pins[0]] = true;
    }
    BaseType_t task_woken = pdFALSE;
    kiln_esp_wake_from_iram(&task_woken);
    portYIELD_FROM_ISR(task_woken);
}

void kiln_esp_digital_listen(KilnPeripheral *digital) {
    if (!masked[digital->pins[0]])
        return;
    masked[digital->pins[0]] = false;
    gpio_intr_enable(digital->pins[0]);
}

static esp_err_t listen_for_edges(KilnPeripheral *digital) {
    static const gpio_int_type_t types[] = {
        [KILN_IO_RISING] = GPIO_INTR_POSEDGE,
        [KILN_IO_FALLING] = GPIO_INTR_NEGEDGE,
        [KILN_IO_RISING | KILN_IO_FALLING] = GPIO_INTR_ANYEDGE,
    };
    static bool installed;
    esp_err_t error = installed ? ESP_OK : gpio_install_isr_service(0);
    /* That state means that the firmware has installed it. */
    if (error != ESP_OK && error != ESP_ERR_INVALID_STATE)
        return error;
    installed = true;
    masked[digital->pins[0]] = false;
    gpio_set_intr_type(digital->pins[0], types[digital->edges]);
    return gpio_isr_handler_add(digital->pins[0], on_edge, digital);
}

int32_t kiln_esp_digital_open(KilnPeripheral *digital) {
    int pin = digital->pins[0], mode = digital->mode;
    if (mode & KILN_IO_OUTPUT)
        return kiln_esp_io_result(
            kiln_esp_drive_pin(pin, digital->level, mode & KILN_IO_OPEN_DRAIN));
    esp_err_t error = gpio_config(&(gpio_config_t){
        .pin_bit_mask = 1ull << pin,
        .mode = GPIO_MODE_INPUT,
        .pull_up_en = mode & KILN_IO_PULL_UP ? GPIO_PULLUP_ENABLE : GPIO_PULLUP_DISABLE,
        .pull_down_en = mode & KILN_IO_PULL_DOWN ? GPIO_PULLDOWN_ENABLE : GPIO_PULLDOWN_DISABLE,
    });
    if (error == ESP_OK && digital->edges)
        error = listen_for_edges(digital);
    if (error != ESP_OK)
        kiln_esp_float_pin(pin);
    return kiln_esp_io_result(error);
}

int32_t kiln_esp_digital_close(KilnPeripheral *digital) {
    if (digital->edges) {
        gpio_isr_handler_remove(digital->pins[0]);
        gpio_set_intr_type(digital->pins[0], GPIO_INTR_DISABLE);
    }
    kiln_esp_float_pin(digital->pins[0]);
    return 0;
}

int32_t kiln_esp_digital_read(KilnPeripheral *digital) {
    return gpio_get_level(digital->pins[0]);
}

int32_t kiln_esp_digital_write(KilnPeripheral *digital, uint32_t level) {
    return kiln_esp_io_result(gpio_set_level(digital->pins[0], level));
}

/* ---- Analog. All inputs share the one converter. ---- */

_Static_assert(SOC_ADC_RTC_MAX_BITWIDTH == KILN_IO_ANALOG_BITS, "a sample has the wrong width");

static adc_oneshot_unit_handle_t converter;

int32_t kiln_esp_analog_open(KilnPeripheral *analog) {
    adc_unit_t unit;
    adc_channel_t channel;
    esp_err_t error = adc_oneshot_io_to_channel(analog->pins[0], &unit, &channel);
    if (error == ESP_OK && !analog->shares_unit)
        error = adc_oneshot_new_unit(&(adc_oneshot_unit_init_cfg_t){.unit_id = unit}, &converter);
    if (error != ESP_OK)
        return kiln_esp_io_result(error);
    analog->device = (void *)(uintptr_t)channel;
    const adc_oneshot_chan_cfg_t widest = {.atten = ADC_ATTEN_DB_12, .bitwidth = ADC_BITWIDTH_12};
    if ((error = adc_oneshot_config_channel(converter, channel, &widest)) != ESP_OK)
        kiln_esp_analog_close(analog);
    return kiln_esp_io_result(error);
}

int32_t kiln_esp_analog_close(KilnPeripheral *analog) {
    if (!analog->shares_unit)
        adc_oneshot_del_unit(converter);
    kiln_esp_float_pin(analog->pins[0]);
    return 0;
}

int32_t kiln_esp_analog_read(KilnPeripheral *analog) {
    int sample;
    esp_err_t error =
        adc_oneshot_read(converter, (adc_channel_t)(uintptr_t)analog->device, &sample);
    /* Another driver has the converter for a moment. */
    if (error == ESP_ERR_TIMEOUT)
        return KILN_IO_PENDING;
    return error == ESP_OK ? sample : kiln_esp_io_result(error);
}

/* ---- PWM ---- */

/* All timers must share one source. These run at KILN_IO_PWM_CLOCK. */
#if SOC_LEDC_SUPPORT_APB_CLOCK
#define PWM_SOURCE LEDC_USE_APB_CLK
#else
#define PWM_SOURCE LEDC_USE_PLL_DIV_CLK
#endif
/* The hardware's divider is below 1,024. */
#define PWM_MOST_DIVIDER 1000

/* A low frequency needs more bits than the app has asked for. */
static uint32_t timer_bits(const KilnPeripheral *pwm) {
    uint32_t bits = pwm->resolution;
    while (pwm->hz << bits < KILN_IO_PWM_CLOCK / PWM_MOST_DIVIDER)
        bits++;
    return bits;
}

static void release_timer(const KilnPeripheral *pwm) {
    if (pwm->shares_unit)
        return;
    ledc_timer_pause(LEDC_LOW_SPEED_MODE, pwm->unit);
    ledc_timer_config(&(ledc_timer_config_t){
        .speed_mode = LEDC_LOW_SPEED_MODE, .timer_num = pwm->unit, .deconfigure = true});
}

int32_t kiln_esp_pwm_open(KilnPeripheral *pwm) {
    const ledc_timer_config_t timer = {
        .speed_mode = LEDC_LOW_SPEED_MODE,
        .duty_resolution = timer_bits(pwm),
        .timer_num = pwm->unit,
        .freq_hz = pwm->hz,
        .clk_cfg = PWM_SOURCE,
    };
    esp_err_t error = pwm->shares_unit ? ESP_OK : ledc_timer_config(&timer);
    if (error != ESP_OK)
        return kiln_esp_io_result(error);
    error = ledc_channel_config(&(ledc_channel_config_t){
        .gpio_num = pwm->pins[0],
        .speed_mode = LEDC_LOW_SPEED_MODE,
        .channel = pwm->pwm_channel,
        .timer_sel = pwm->unit,
    });
    if (error != ESP_OK)
        release_timer(pwm);
    return kiln_esp_io_result(error);
}

int32_t kiln_esp_pwm_close(KilnPeripheral *pwm) {
    ledc_stop(LEDC_LOW_SPEED_MODE, pwm->pwm_channel, 0);
    kiln_esp_float_pin(pwm->pins[0]);
    release_timer(pwm);
    return 0;
}

/* On the first ESP32 an update spins, with interrupts off, until a cycle has taken the last one. */
static bool is_updating(const KilnPeripheral *pwm) {
#if CONFIG_IDF_TARGET_ESP32
    return LEDC.channel_group[LEDC_LOW_SPEED_MODE].channel[pwm->pwm_channel].conf1.duty_start;
#else
    (void)pwm;
    return false;
#endif
}

int32_t kiln_esp_pwm_write(KilnPeripheral *pwm, uint32_t duty) {
    if (is_updating(pwm))
        return KILN_IO_PENDING;
    uint32_t most = (1u << pwm->resolution) - 1;
    /* At the timer's greatest resolution, the counter cannot make a full duty. */
    if (duty == most)
        return kiln_esp_io_result(ledc_stop(LEDC_LOW_SPEED_MODE, pwm->pwm_channel, 1));
    uint32_t ticks = ((duty << timer_bits(pwm)) + most / 2) / most;
    esp_err_t error = ledc_set_duty(LEDC_LOW_SPEED_MODE, pwm->pwm_channel, ticks);
    if (error == ESP_OK)
        error = ledc_update_duty(LEDC_LOW_SPEED_MODE, pwm->pwm_channel);
    return kiln_esp_io_result(error);
}
