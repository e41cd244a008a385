/* The peripherals, under ECMA-419's names, and kiln:board. */
#include "../include/kiln_io.h"
#include "../include/kiln_tables.h"
#include "../runtime/io_magic.h"

#define IO_CONSTANT(name, value) JS_PROP_DOUBLE_DEF(name, value, 0)

/* What every class inherits. */
static const JSPropDef js_peripheral_methods[] = {
    JS_LIBRARY_GETSET_DEF("format", peripheralFormat, peripheralSetFormat),
    JS_LIBRARY_DEF("close", 0, peripheralClose),
    JS_PROP_END,
};
static const JSClassDef js_peripheral_class = JS_LIBRARY_CLASS_DEF(
    "Peripheral", 0, constructPeripheral, NULL, NULL, js_peripheral_methods, NULL);

static const JSPropDef js_digital_statics[] = {
    IO_CONSTANT("Input", 0),
    IO_CONSTANT("InputPullUp", KILN_IO_PULL_UP),
    IO_CONSTANT("InputPullDown", KILN_IO_PULL_DOWN),
    IO_CONSTANT("InputPullUpDown", KILN_IO_PULL_UP | KILN_IO_PULL_DOWN),
    IO_CONSTANT("Output", KILN_IO_OUTPUT),
    IO_CONSTANT("OutputOpenDrain", KILN_IO_OUTPUT | KILN_IO_OPEN_DRAIN),
    IO_CONSTANT("Rising", KILN_IO_RISING),
    IO_CONSTANT("Falling", KILN_IO_FALLING),
    JS_PROP_END,
};
static const JSPropDef js_digital_methods[] = {
    JS_LIBRARY_DEF("read", 0, digitalRead),
    JS_LIBRARY_DEF("write", 1, digitalWrite),
    JS_PROP_END,
};
static const JSPropDef js_analog_methods[] = {
    JS_LIBRARY_GETSET_DEF("resolution", analogResolution, NULL),
    JS_LIBRARY_DEF("read", 0, analogRead),
    JS_PROP_END,
};
static const JSPropDef js_pwm_methods[] = {
    JS_LIBRARY_GETSET_DEF("resolution", pwmResolution, NULL),
    JS_LIBRARY_GETSET_DEF("hz", pwmFrequency, NULL),
    JS_LIBRARY_DEF("write", 1, pwmWrite),
    JS_PROP_END,
};
static const JSPropDef js_i2c_methods[] = {
    JS_LIBRARY_DEF("read", 1, i2cRead),
    JS_LIBRARY_DEF("write", 1, i2cWrite),
    JS_LIBRARY_DEF("writeRead", 2, i2cWriteRead),
    JS_PROP_END,
};
static const JSPropDef js_spi_methods[] = {
    JS_LIBRARY_DEF("read", 1, spiRead),
    JS_LIBRARY_DEF("write", 1, spiWrite),
    JS_LIBRARY_DEF("transfer", 1, spiTransfer),
    JS_LIBRARY_DEF("flush", 0, spiFlush),
    JS_PROP_END,
};
static const JSPropDef js_serial_methods[] = {
    JS_LIBRARY_DEF("read", 0, serialRead),
    JS_LIBRARY_DEF("write", 1, serialWrite),
    JS_LIBRARY_DEF("flush", 0, serialFlush),
    JS_PROP_END,
};

/* A module whose default export is a class. */
#define IO_MODULE(id, name, constructor, statics)                                                  \
    static const JSClassDef js_##id##_class = JS_LIBRARY_CLASS_DEF(                                \
        name, 1, constructor, NULL, statics, js_##id##_methods, &js_peripheral_class);             \
    static const JSPropDef js_##id##_exports[] = {                                                 \
        JS_PROP_CLASS_DEF("default", &js_##id##_class),                                            \
        JS_PROP_END,                                                                               \
    };                                                                                             \
    static const JSClassDef js_##id##_module = JS_OBJECT_DEF(#id, js_##id##_exports)

IO_MODULE(digital, "Digital", constructDigital, js_digital_statics);
IO_MODULE(analog, "Analog", constructAnalog, NULL);
IO_MODULE(pwm, "PWM", constructPWM, NULL);
IO_MODULE(i2c, "I2C", constructI2C, NULL);
IO_MODULE(spi, "SPI", constructSPI, NULL);
IO_MODULE(serial, "Serial", constructSerial, NULL);

static const JSPropDef js_board_exports[] = {
    JS_LIBRARY_DEF("drive", 2, boardDrive),
    JS_LIBRARY_DEF("level", 1, boardLevel),
    JS_LIBRARY_DEF("setAnalog", 2, boardSetAnalog),
    JS_LIBRARY_DEF("pwm", 1, boardPWM),
    JS_LIBRARY_DEF("watch", 2, boardWatch),
    JS_LIBRARY_DEF("attachI2C", 1, boardAttachI2C),
    JS_LIBRARY_DEF("attachSPI", 1, boardAttachSPI),
    JS_LIBRARY_DEF("attachSerial", 1, boardAttachSerial),
    JS_LIBRARY_DEF("useChip", 1, boardUseChip),
    JS_LIBRARY_DEF("reset", 0, boardReset),
    JS_PROP_END,
};
static const JSClassDef js_board_module = JS_OBJECT_DEF("board", js_board_exports);

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("embedded:io/digital", &js_digital_module),
    JS_PROP_CLASS_DEF("embedded:io/analog", &js_analog_module),
    JS_PROP_CLASS_DEF("embedded:io/pwm", &js_pwm_module),
    JS_PROP_CLASS_DEF("embedded:io/i2c", &js_i2c_module),
    JS_PROP_CLASS_DEF("embedded:io/spi", &js_spi_module),
    JS_PROP_CLASS_DEF("embedded:io/serial", &js_serial_module),
    JS_PROP_CLASS_DEF("kiln:board", &js_board_module),
    JS_PROP_END,
};
#endif

/* It takes no RAM until it is written. */
static const JSPropDef js_io_state_fields[] = {
    JS_PROP_UNDEFINED_DEF("open", JS_PROP_WRITABLE),
    JS_PROP_UNDEFINED_DEF("parts", JS_PROP_WRITABLE),
    JS_PROP_UNDEFINED_DEF("listening", JS_PROP_WRITABLE),
    JS_PROP_END,
};
static const JSClassDef js_io_state = JS_OBJECT_DEF("state", js_io_state_fields);

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("ioState", &js_io_state),
    JS_CFUNC_DEF("ioOpen", 1, js_io_open),
    JS_CFUNC_DEF("ioOperate", 4, js_io_operate),
    JS_PROP_ALIAS_DEF("ioFill", "TypedArrayPrototype.fill", 0),
    JS_CFUNC_DEF("ioReadPin", 1, js_io_read_pin),
    JS_CFUNC_DEF("ioWritePin", 2, js_io_write_pin),
    JS_CFUNC_DEF("ioGiveWay", 0, js_io_give_way),
    JS_CFUNC_DEF("boardOperate", 4, js_board_operate),
    JS_PROP_END,
};
