/* A POSIX program that runs an image through the public API. It lets the tests build the engine in
 * ways that cgo cannot, and run it many times over in one process. */
#ifndef KILN_DRIVER_H
#define KILN_DRIVER_H

#include <stdbool.h>

#include "kiln_runtime.h"

typedef struct {
    uint32_t heap_size;
    uint32_t budget;
    bool stress;
    /* From a shared library of the image's machine code, or NULL. */
    JS_BOOL (*attach_compiled)(JSContext *ctx);
} Settings;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Image;

typedef enum {
    SESSION_FINISHED,
    SESSION_THREW,
    SESSION_OUT_OF_MEMORY,
} Outcome;

/* A runtime on a simulated clock, and one app with its own write-protected copy of an image. */
typedef struct Session {
    KilnRuntime runtime;
    KilnApp app;
    JSContext *ctx;
    /* Called once the app has ended, before its context is freed. May be NULL. */
    void (*inspect)(struct Session *session);
    Outcome outcome;
    size_t link_size;
    /* Drops the program's output, and keeps only the start of an uncaught error. */
    bool quiet;
    char error[512];
    size_t error_size;
    uint32_t polls_left;
} Session;

void session_open(Session *session, const Settings *settings, Image image);
void session_run(Session *session);
void session_protect_link_data(const Session *session);
void session_report(void *session, const void *text, size_t size);
void session_close(Session *session);
/* Stops the program once the engine has polled for an interrupt this often. */
void session_limit(Session *session, uint32_t polls);

/* Prints a message and exits with status 2. */
_Noreturn void driver_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These return the exit status. */
int check_api(const Settings *settings, Image first, Image second);
int check_linking(const Settings *settings, Image image);
int check_runtime(const Settings *settings, Image image, uint32_t cycles);
int fail_each_allocation(const Settings *settings, Image image);
int run_mutations(const Settings *settings, Image image, uint32_t first, uint32_t count);

#endif
