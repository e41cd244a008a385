/* Reads an app's configuration. */
#include "runtime.h"

/* Passes over a prefix, if the text has it. */
static bool take_setting_word(const char **text, const char *word) {
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool take_setting_number(const char **text, uint32_t *number) {
    const char *start = *text;
    uint64_t value = 0;
    while (**text >= '0' && **text <= '9' && value <= UINT32_MAX)
        value = value * 10 + (uint32_t)(*(*text)++ - '0');
    *number = (uint32_t)value;
    return *text > start && value <= UINT32_MAX;
}

static bool take_setting(KilnAppOptions *options, const char **text) {
    /* In the order of KilnFailureAction. */
    static const char *const actions[] = {"restart-app", "stop-app", "restart-device", "sleep"};
    uint32_t number;
    if (take_setting_word(text, "grace_ms="))
        return take_setting_number(text, &options->grace_ms);
    if (take_setting_word(text, "sleep_ms="))
        return take_setting_number(text, &options->sleep_ms);
    if (take_setting_word(text, "quota="))
        return take_setting_number(text, &options->quota);
    if (take_setting_word(text, "read_limit="))
        return take_setting_number(text, &options->read_limit);
    if (take_setting_word(text, "priority=")) {
        if (!take_setting_number(text, &number) || number < 1 || number > KILN_MAX_PRIORITY)
            return false;
        options->priority = (uint8_t)number;
        return true;
    }
    if (take_setting_word(text, "right=")) {
        number = take_setting_word(text, "device") ? KILN_RIGHT_DEVICE
                 : take_setting_word(text, "apps") ? KILN_RIGHT_APPS
                                                   : 0;
        options->rights |= (uint8_t)number;
        return number != 0;
    }
    if (!take_setting_word(text, "on_failure="))
        return **text == '\n' || **text == '\r';
    for (uint8_t action = 0; action < sizeof actions / sizeof *actions; action++) {
        if (take_setting_word(text, actions[action])) {
            options->on_failure = action;
            return true;
        }
    }
    return false;
}

uint32_t kiln_configure(KilnAppOptions *options, const char *text) {
    for (uint32_t line = 1; *text; line++) {
        if (!take_setting(options, &text))
            return line;
        take_setting_word(&text, "\r");
        if (*text && !take_setting_word(&text, "\n"))
            return line;
    }
    return 0;
}
