/* Runs one app to its end. Every port that has no event loop shares this. */
#ifndef KILN_RUN_APP_H
#define KILN_RUN_APP_H

#include "kiln.h"

typedef enum {
    APP_FINISHED,
    APP_THREW,
    APP_OUT_OF_MEMORY,
} AppOutcome;

typedef struct App {
    const uint8_t *image;
    size_t image_size;
    /* As for JS_LoadImage. */
    void *link_data;
    /* Write-protects the link data once it is complete. May be NULL. */
    void (*protect_link_data)(const struct App *app);
    /* If not 0, the app is suspended and resumed after every so many ticks. */
    uint32_t budget;
    /* Receives the text of an uncaught error, with the context's opaque pointer. */
    JSWriteFunc *report;
} App;

/* Loads the image, runs it and then its promise jobs, and reports what it left uncaught. */
AppOutcome app_run(JSContext *ctx, const App *app);

#endif
