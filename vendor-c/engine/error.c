/* Makes, throws and reports errors. */
#include <stdarg.h>

#include "frame.h"

#define MAX_MESSAGE_BYTES 200
/* How much of a string a message quotes. */
#define MAX_QUOTED_UNITS 60

static JSValue new_traced_error(JSContext *ctx, int class_id, JSValue prototype,
                                const KnAddress *positions, uint32_t count) {
    JSValue error = kn_new_instance(ctx, class_id, prototype);
    KN_KEEP(&error);
    JSValue trace = JS_IsException(error) ? error : kn_new_trace(ctx, positions, count);
    if (JS_IsException(trace))
        return trace;
    kn_fields(ctx, error)[0] = trace;
    return error;
}

JSValue kn_new_error(JSContext *ctx, int class_id, JSValue prototype) {
    KnAddress positions[KN_TRACE_DEPTH];
    bool subclass = prototype != JS_UNDEFINED &&
                    prototype != KN_CELL(KnShape, ctx->rom->class_shapes[class_id])->prototype;
    uint32_t count = kn_record_trace(ctx, positions, KN_TRACE_DEPTH, subclass);
    return new_traced_error(ctx, class_id, prototype, positions, count);
}

static JSValue with_message(JSContext *ctx, JSValue error, JSValue message) {
    KN_KEEP(&error);
    if (JS_IsException(error) ||
        kn_add_property(ctx, error, KN_ATOM(message), message, KN_WRITABLE | KN_CONFIGURABLE) < 0)
        return JS_EXCEPTION;
    return error;
}

static JSValue throw_message(JSContext *ctx, int class_id, JSValue message) {
    KN_KEEP(&message);
    JSValue error = JS_IsException(message) ? message : kn_new_error(ctx, class_id, JS_UNDEFINED);
    error = with_message(ctx, error, message);
    if (!JS_IsException(error))
        ctx->exception = error;
    return JS_EXCEPTION;
}

/* ---- Faults ---- */

KN_COLD JSValue kn_throw_fault(JSContext *ctx, JSValue fault) {
    memset(ctx->fault_trace, 0, sizeof ctx->fault_trace);
    kn_record_trace(ctx, ctx->fault_trace, KN_FAULT_TRACE_DEPTH, false);
    ctx->exception = fault;
    return JS_EXCEPTION;
}

JSValue JS_ThrowOutOfMemory(JSContext *ctx) {
    return kn_throw_fault(ctx, KN_OUT_OF_MEMORY);
}

/* The error in ROM that stands in when there is no room for a fault's own. */
static JSValue spare_error(const JSContext *ctx, JSValue fault) {
    return fault == KN_OUT_OF_MEMORY    ? KN_ROM(outOfMemoryError)
           : fault == KN_STACK_OVERFLOW ? KN_ROM(stackOverflowError)
                                        : KN_ROM(interruptedError);
}

static uint32_t fault_trace_length(const JSContext *ctx) {
    uint32_t count = 0;
    while (count < KN_FAULT_TRACE_DEPTH && ctx->fault_trace[count] != 0)
        count++;
    return count;
}

static KN_COLD JSValue fault_error(JSContext *ctx, JSValue fault) {
    KnAddress positions[KN_FAULT_TRACE_DEPTH];
    memcpy(positions, ctx->fault_trace, sizeof positions);
    int class_id = fault == KN_STACK_OVERFLOW ? JS_CLASS_RANGE_ERROR : JS_CLASS_INTERNAL_ERROR;
    JSValue spare = spare_error(ctx, fault);
    JSValue error =
        new_traced_error(ctx, class_id, JS_UNDEFINED, positions, fault_trace_length(ctx));
    /* Even a changed spare error has its first message in ROM. */
    error = with_message(ctx, error, *kn_slot(ctx, spare, kn_shape(ctx, spare), 0));
    memcpy(ctx->fault_trace, positions, sizeof positions);
    ctx->exception = JS_UNDEFINED;
    return JS_IsException(error) ? spare : error;
}

static bool is_fault_error(JSContext *ctx, JSValue error, JSValue fault) {
    JSValue spare = spare_error(ctx, fault);
    int class_id = fault == KN_STACK_OVERFLOW ? JS_CLASS_RANGE_ERROR : JS_CLASS_INTERNAL_ERROR;
    return error == spare ||
           (kn_class_of(ctx, error) == class_id &&
            kn_peek(ctx, error, KN_ATOM(message)) == *kn_slot(ctx, spare, kn_shape(ctx, spare), 0));
}

JS_BOOL JS_IsOutOfMemory(JSContext *ctx, JSValue error) {
    return is_fault_error(ctx, error, KN_OUT_OF_MEMORY) ||
           is_fault_error(ctx, error, KN_STACK_OVERFLOW);
}

JSValue JS_GetException(JSContext *ctx) {
    JSValue error = ctx->exception;
    ctx->exception = JS_UNDEFINED;
    bool is_fault =
        error == KN_OUT_OF_MEMORY || error == KN_STACK_OVERFLOW || error == KN_INTERRUPTED;
    return is_fault ? fault_error(ctx, error) : error;
}

JSValue JS_Throw(JSContext *ctx, JSValue obj) {
    /* A native that passes an interruption on must not make it catchable. */
    if (!JS_IsException(obj))
        ctx->exception = is_fault_error(ctx, obj, KN_INTERRUPTED) ? KN_INTERRUPTED : obj;
    return JS_EXCEPTION;
}

/* ---- Messages ---- */

static void add_to_message(KnMessage *message, const char *text, size_t length, uint32_t width,
                           char padding) {
    for (; width > length && message->length < message->capacity; width--)
        message->text[message->length++] = padding;
    for (; length > 0 && *text && message->length < message->capacity; length--)
        message->text[message->length++] = *text++;
}

static uint32_t format_unsigned(char *digits, uint64_t value, uint32_t radix) {
    uint32_t length = 1;
    for (uint64_t rest = value; rest >= radix; rest = kn_divide_long(rest, radix))
        length++;
    for (uint32_t i = length; i-- > 0;) {
        uint64_t rest = kn_divide_long(value, radix);
        digits[i] = "0123456789abcdef"[value - rest * radix];
        value = rest;
    }
    return length;
}

/* Formats one conversion, whose '%' has been read, and returns what follows it. */
static const char *format_conversion(KnMessage *message, const char *format, va_list *arguments) {
    char padding = *format == '0' ? '0' : ' ', digits[KN_NUMBER_CHARS];
    uint32_t width = 0, length = 0;
    size_t precision = SIZE_MAX, size = sizeof(int);
    while (*format >= '0' && *format <= '9')
        width = width * 10 + (uint32_t)(*format++ - '0');
    if (format[0] == '.' && format[1] == '*') {
        precision = (size_t)va_arg(*arguments, int);
        format += 2;
    } else if (*format == '.') {
        for (precision = 0; *++format >= '0' && *format <= '9';)
            precision = precision * 10 + (size_t)(*format - '0');
    }
    for (int longs = 0; *format == 'l' || *format == 'z' || *format == 'p'; longs++) {
        size = longs > 0 ? sizeof(long long) : sizeof(long);
        if (*format == 'p')
            break;
        format++;
    }
    if (*format == 's') {
        const char *text = va_arg(*arguments, const char *);
        add_to_message(message, text ? text : "(null)", precision, 0, padding);
    } else if (*format == 'c' || *format == '%') {
        digits[length++] = *format == 'c' ? (char)va_arg(*arguments, int) : '%';
    } else if (*format == 'f' || *format == 'g') {
        length = kn_format_double(digits, va_arg(*arguments, double));
    } else if (*format != 0) {
        bool is_signed = *format == 'd' || *format == 'i';
        uint64_t value = size > sizeof(int) ? va_arg(*arguments, unsigned long long)
                         : is_signed        ? (uint64_t)va_arg(*arguments, int)
                                            : va_arg(*arguments, unsigned);
        if (is_signed && value >> 63) {
            digits[length++] = '-';
            value = -value;
        }
        length += format_unsigned(digits + length, value, is_signed || *format == 'u' ? 10 : 16);
    }
    add_to_message(message, digits, length, width, padding);
    return *format ? format + 1 : format;
}

void kn_format_list(KnMessage *message, const char *format, va_list *arguments) {
    while (*format) {
        if (*format == '%')
            format = format_conversion(message, format + 1, arguments);
        else
            add_to_message(message, format++, 1, 0, ' ');
    }
}

KN_COLD JSValue JS_ThrowError(JSContext *ctx, JSObjectClassEnum error_num, const char *fmt, ...) {
    char text[MAX_MESSAGE_BYTES];
    KnMessage message = {text, 0, sizeof text};
    va_list arguments;
    va_start(arguments, fmt);
    kn_format_list(&message, fmt, &arguments);
    va_end(arguments);
    return throw_message(ctx, kn_is_error_class((int)error_num) ? (int)error_num : JS_CLASS_ERROR,
                         JS_NewStringLen(ctx, message.text, message.length));
}

static void append_briefly(JSContext *ctx, KnBuilder *builder, JSValue string) {
    uint32_t length = kn_string_length(ctx, string);
    kn_append_range(ctx, builder, string, 0, length < MAX_QUOTED_UNITS ? length : MAX_QUOTED_UNITS);
    if (length > MAX_QUOTED_UNITS)
        kn_append_ascii(ctx, builder, "...");
}

static void describe_value(JSContext *ctx, KnBuilder *builder, JSValue value, bool quoted) {
    const char *before = "", *after = "";
    if (kn_is_symbol(ctx, value)) {
        bool is_private = kn_count(ctx, value) & KN_SYMBOL_PRIVATE;
        before = is_private ? "" : "Symbol(";
        after = is_private ? "" : ")";
        value = KN_CELL(KnSymbol, value)->description;
    } else if (kn_is_callable(ctx, value)) {
        value = kn_peek(ctx, value, KN_ATOM(name));
        before = kn_is_string(ctx, value) && kn_string_length(ctx, value) > 0 ? "function "
                                                                              : "a function";
    } else if (kn_is_string(ctx, value)) {
        before = after = quoted ? "'" : "";
    } else if (JS_IsPtr(value) && !kn_is_number(ctx, value)) {
        before = kn_is_bigint(ctx, value) ? "a BigInt"
                 : JS_IsArray(ctx, value) ? "an array"
                                          : "an object";
    } else {
        kn_append_value(ctx, builder, value);
        return;
    }
    KN_KEEP(&value);
    kn_append_ascii(ctx, builder, before);
    if (kn_is_string(ctx, value))
        append_briefly(ctx, builder, value);
    kn_append_ascii(ctx, builder, after);
}

KN_COLD JSValue kn_throw_described(JSContext *ctx, int class_id, JSValue message, JSValue subject,
                                   bool quoted) {
    if (JS_IsException(message))
        return message;
    KN_KEEP(&message, &subject);
    KN_BUILDER(builder);
    for (uint32_t i = 0; i < kn_string_length(ctx, message); i++) {
        uint32_t unit = kn_text_at(kn_text(ctx, message), i);
        if (unit == '%')
            describe_value(ctx, &builder, subject, quoted);
        else
            kn_append_unit_slow(ctx, &builder, unit);
    }
    return throw_message(ctx, class_id, kn_builder_finish(ctx, &builder));
}

KN_COLD JSValue kn_throw_about(JSContext *ctx, int class_id, const char *message, JSValue subject) {
    KN_KEEP(&subject);
    JSValue text = JS_NewString(ctx, message);
    return kn_throw_described(ctx, class_id, text, subject, true);
}

KN_COLD JSValue kn_throw_naming(JSContext *ctx, int class_id, const char *message, JSValue name) {
    KN_KEEP(&name);
    JSValue text = JS_NewString(ctx, message);
    return kn_throw_described(ctx, class_id, text, name, false);
}

/* ---- Reporting ---- */

static void write_ascii(JSWriteFunc *write, void *opaque, const char *text) {
    write(opaque, text, strlen(text));
}

static void write_primitive(JSContext *ctx, JSValue value, JSWriteFunc *write, void *opaque) {
    char digits[KN_NUMBER_CHARS];
    if (kn_is_number(ctx, value))
        write(opaque, digits, kn_format_number(ctx, digits, value));
    else if (kn_is_string(ctx, value) || !JS_IsPtr(value))
        kn_write_string(ctx, kn_primitive_to_string(ctx, value), write, opaque);
    else
        write_ascii(write, opaque,
                    kn_is_object(ctx, value)   ? "[object]"
                    : kn_is_bigint(ctx, value) ? "[bigint]"
                                               : "[symbol]");
}

/* An object that is no error shows its first properties. */
static void write_properties(JSContext *ctx, JSValue object, JSWriteFunc *write, void *opaque) {
    object = kn_current(ctx, object);
    const KnShape *shape = kn_shape(ctx, object);
    const char *separator = " ";
    write_ascii(write, opaque, "{");
    for (uint32_t i = 0; i < shape->count && i < KN_TRACE_DEPTH; i++) {
        KnKey key = kn_shape_keys(ctx, shape)[i];
        if (key == KN_HOLE ||
            (kn_shape_attributes(ctx, shape)[i] & (KN_ENUMERABLE | KN_ACCESSOR)) != KN_ENUMERABLE)
            continue;
        write_ascii(write, opaque, separator);
        write_primitive(ctx, key, write, opaque);
        write_ascii(write, opaque, ": ");
        write_primitive(ctx, *kn_slot(ctx, object, shape, i), write, opaque);
        separator = ", ";
    }
    write_ascii(write, opaque, " }");
}

static void write_error_object(JSContext *ctx, JSValue error, JSWriteFunc *write, void *opaque) {
    JSValue stack = kn_peek(ctx, error, KN_ATOM(stack)), name = kn_peek(ctx, error, KN_ATOM(name));
    JSValue message = kn_peek(ctx, error, KN_ATOM(message));
    if (kn_is_string(ctx, stack)) {
        kn_write_string(ctx, stack, write, opaque);
        return;
    }
    if (!kn_is_string(ctx, message) && !JS_IsError(ctx, error)) {
        write_properties(ctx, error, write, opaque);
        return;
    }
    kn_write_string(ctx, kn_is_string(ctx, name) ? name : KN_ATOM(Error), write, opaque);
    if (kn_is_string(ctx, message) && kn_string_length(ctx, message) > 0) {
        write_ascii(write, opaque, ": ");
        kn_write_string(ctx, message, write, opaque);
    }
    JSValue trace = JS_IsError(ctx, error) ? kn_fields(ctx, error)[0] : JS_UNDEFINED;
    if (kn_is_kind(ctx, trace, KN_BYTES))
        kn_write_trace(ctx, KN_CELL(KnBytes, trace)->words, kn_count(ctx, trace), write, opaque);
    else if (!kn_in_heap(ctx, error))
        kn_write_trace(ctx, ctx->fault_trace, fault_trace_length(ctx), write, opaque);
}

KN_COLD void JS_WriteError(JSContext *ctx, JSValue error, JSWriteFunc *write, void *opaque) {
    if (kn_is_object(ctx, error))
        write_error_object(ctx, error, write, opaque);
    else
        write_primitive(ctx, error, write, opaque);
    write_ascii(write, opaque, "\n");
}
