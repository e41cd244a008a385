/* The runtime: an event loop that shares one thread among apps, each in its own heap.
 * docs/runtime.md explains it.
 *
 * It allocates nothing. The embedder owns every structure here, and all that options point to,
 * until kiln_destroy. Only kiln_wake may be called from another task. Times are in microseconds. */
#ifndef KILN_RUNTIME_H
#define KILN_RUNTIME_H

#include "kiln.h"
#include "kiln_platform.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct KilnRuntime KilnRuntime;
typedef struct KilnApp KilnApp;
typedef struct KilnSlot KilnSlot;
typedef struct KilnBoard KilnBoard;

/* ---- Options. A zero means the default. ---- */

typedef enum {
    /* The app has a new context, in which nothing has been loaded. */
    KILN_APP_STARTED,
    /* Its link data is complete, and is only read until the next start. */
    KILN_APP_LOADED,
    /* Its state says why. The context is freed next. */
    KILN_APP_ENDED,
} KilnEvent;

typedef struct {
    const KilnPlatform *platform;
    void *host;
    /* The most ticks in a slice: 1,000, or 100,000 for a lone app. */
    uint32_t budget;
    /* An app whose slices take longer than this gets fewer ticks: 1,000. */
    uint32_t slice_us;
    /* Time jumps to the next timer when every app is idle. Otherwise it passes only when a slice is
     * cut short, by a microsecond for ten ticks. */
    bool simulated_clock;
    /* The loop is done once no app can go on by itself: those that are left are paused, have failed
     * or wait for a message. */
    bool batch;

    void (*on_event)(KilnApp *app, KilnEvent event);
    /* Receives what an app left uncaught, in place of the platform's log. */
    void (*on_error)(KilnApp *app, JSValue error);
    /* Receives an app's output, in place of the platform's write. */
    void (*on_output)(KilnApp *app, KilnStream stream, const void *bytes, size_t size);
    /* In place of the platform's restart, for a negative time, and deep_sleep. It returns, and then
     * every app is ended. */
    void (*on_reset)(KilnApp *app, int64_t sleep_us);
    /* Is offered each context whose image has loaded. kiln build --aot writes such a function. */
    JS_BOOL (*attach_compiled)(JSContext *ctx);
    /* Gives the exports of a virtual module, which is one that the ROM lacks, or undefined. It is
     * asked once in each run of an app. */
    JSValue (*import)(KilnApp *app, JSValue specifier);
} KilnOptions;

typedef enum {
    KILN_FAILURE_RESTARTS_APP,
    KILN_FAILURE_STOPS_APP,
    KILN_FAILURE_RESTARTS_DEVICE,
    KILN_FAILURE_SLEEPS_DEVICE,
} KilnFailureAction;

/* A lone app has every right. */
enum {
    /* To restart the device, or put it to sleep. */
    KILN_RIGHT_DEVICE = 1,
    /* To pause, resume, stop and restart other apps. */
    KILN_RIGHT_APPS = 2,
};

#define KILN_MAX_PRIORITY 16

typedef struct {
    const char *name;
    /* As for JS_LoadImage. */
    const uint8_t *image;
    size_t image_size;
    void *link_data;
    /* The link data has been derived already, as for JS_LoadLinkedImage. */
    bool linked;
    /* For a REPL: the main module's exports stay alive, and an uncaught error other than a full
     * heap is only reported. */
    bool keeps_exports, survives_errors;
    /* As for JS_NewContext. The default library is js_stdlib. */
    void *heap;
    size_t heap_size;
    const JSSTDLibraryDef *library;
    /* import.meta.env: strings "NAME=value", each with its NUL, and then an empty one. */
    const char *environment;
    /* Holds the messages that the app has not taken yet. Without it the app can get none. */
    uint8_t *mailbox;
    uint32_t mailbox_size;
    /* For kiln:fs: the root that the platform's file system is given, and limits in bytes. */
    const char *data_folder;
    uint32_t quota, read_limit;
    /* For kiln:retained. */
    KilnRetained *retained;
    /* The time from a failure to its action: 1,000. Each restart in a row doubles it, six times at
     * most. */
    uint32_t grace_ms;
    /* How long KILN_FAILURE_SLEEPS_DEVICE sleeps: 60,000. */
    uint32_t sleep_ms;
    /* A KilnFailureAction. */
    uint8_t on_failure;
    /* Busy apps share the processor in proportion to this: 1. */
    uint8_t priority;
    uint8_t rights;
    void *opaque;
} KilnAppOptions;

/* Sets options from lines such as "priority=2"; docs/runtime.md lists them. Returns 0, or the
 * number of the first line that is wrong. */
uint32_t kiln_configure(KilnAppOptions *options, const char *text);

/* ---- State. Read the members above each "private", and write none. ---- */

typedef enum {
    KILN_RUNNING,
    KILN_PAUSED,
    KILN_FINISHED,
    KILN_FAILED,
    KILN_STOPPED,
    /* It starts afresh at a set time. */
    KILN_STARTING,
} KilnState;

struct KilnApp {
    KilnAppOptions options;
    KilnRuntime *runtime;
    KilnApp *next;
    /* NULL unless it is running or paused. */
    JSContext *ctx;
    int64_t cpu_us;
    uint32_t starts, failures;
    /* A KilnState. */
    uint8_t state;

    /* Private. */
    uint8_t phase, awaited, back_off;
    bool signalled, busy, only_weak_timers;
    uint32_t budget, mail_bytes;
    /* When its next timer, its start or the action for its failure is due. */
    int64_t due, started;
    /* Processor time, weighted by priority. The app with the least runs next. */
    int64_t turn;
    JSGCRef result;
    KilnSlot *slots;
};

struct KilnRuntime {
    KilnOptions options;
    KilnApp *apps;
    /* The app whose code is running, if any. */
    KilnApp *current;
    /* Modules write these two. While the count is not 0, a simulated clock keeps pace with the real
     * one instead of jumping: it counts what waits for the world outside, such as open sockets. */
    uint16_t clock_holds;
    /* It is added to the date. */
    int64_t date_offset;

    /* Private. */
    int64_t origin, simulated_now, stepped, turn;
    const char *reset_reason;
    /* The peripherals of all apps. It is made on first use. */
    KilnBoard *board;
    volatile bool woken, stopping;
    bool destroying;
};

/* ---- Lifecycle ---- */

void kiln_create(KilnRuntime *runtime, const KilnOptions *options);
/* Gives the app a context; it is loaded and run by later steps. Returns false if the heap or the
 * priority is out of range. */
bool kiln_add_app(KilnRuntime *runtime, KilnApp *app, const KilnAppOptions *options);
/* Stops the app and forgets it, with the messages that it has sent. It must not be called within a
 * step. */
void kiln_remove_app(KilnApp *app);

#define KILN_DONE (-1)

/* Runs one slice of one app, and never blocks. Returns KILN_DONE, or the time for kiln_wait. */
int64_t kiln_step(KilnRuntime *runtime);
/* Yields if the time is 0, and otherwise sleeps for it or until a wake. */
void kiln_wait(KilnRuntime *runtime, int64_t time);
/* Steps and waits until the loop is done. */
void kiln_run(KilnRuntime *runtime);
/* Ends a wait, or the next one, and has the slots polled. An interrupt may call it. */
void kiln_wake(KilnRuntime *runtime);
/* Makes every later step return KILN_DONE. An interrupt may call it. */
void kiln_stop(KilnRuntime *runtime);
/* Releases each app's slots, newest first, and then runs its finalizers. No JavaScript and no hook
 * of KilnOptions runs from here on. It must not be called within a step. */
void kiln_destroy(KilnRuntime *runtime);
/* The time since kiln_create. */
int64_t kiln_now(const KilnRuntime *runtime);
/* The time since 1970. */
int64_t kiln_date(const KilnRuntime *runtime);

/* ---- Controlling apps. The current app is affected when its slice ends. ---- */

void kiln_pause_app(KilnApp *app);
void kiln_resume_app(KilnApp *app);
void kiln_stop_app(KilnApp *app);
void kiln_restart_app(KilnApp *app);
/* Ends an app that has a context as if it had left this value uncaught. */
void kiln_fail_app(KilnApp *app, JSValue error);

/* ---- For native modules ---- */

/* NULL for a context that no runtime made. */
KilnApp *kiln_app_of(JSContext *ctx);

/* A module has one of these as a constant. Its address names the module's slot in every app of
 * every runtime. Either function may be NULL. */
typedef struct {
    /* The loop's consumer: called after a kiln_wake, once the app is between callbacks. It hands
     * events over with kiln_queue_call, and returns false if that failed. */
    bool (*poll)(KilnApp *app, KilnSlot *slot);
    /* The app is ending. This must not call the engine. */
    void (*release)(KilnApp *app, KilnSlot *slot);
} KilnModule;

/* The first member of a module's state for one app. */
struct KilnSlot {
    const KilnModule *module;
    /* The module sets this while the app must not finish, because an event may come. */
    bool keeps_alive;
    KilnSlot *next;
};

void kiln_add_slot(KilnApp *app, KilnSlot *slot, const KilnModule *module);
/* NULL if the module has added none in this run of the app. */
KilnSlot *kiln_find_slot(const KilnApp *app, const KilnModule *module);
/* Has the app call function(argument) as a job, which can be preempted. Returns false, with an
 * exception, if its heap is full. */
bool kiln_queue_call(KilnApp *app, JSValue function, JSValue argument);

#ifdef __cplusplus
}
#endif

#endif
