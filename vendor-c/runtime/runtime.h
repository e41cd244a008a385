/* What the runtime's files share. */
#ifndef KN_RUNTIME_H
#define KN_RUNTIME_H

#include "../engine/frame.h"
#include "../engine/native.h"
#include "../include/kiln_runtime.h"
#include "magic.h"

/* What a running app does in its next slice, or is suspended in. */
enum {
    KN_PHASE_LOAD,
    KN_PHASE_MAIN,
    KN_PHASE_TURN,
    KN_PHASE_IDLE,
};

/* The time must not be negative. */
KN_INLINE int64_t kn_whole_milliseconds(int64_t microseconds) {
    return (int64_t)kn_divide_long((uint64_t)microseconds, 1000);
}

KN_INLINE double kn_exact_milliseconds(int64_t microseconds) {
    return kn_float_div(kn_float_from_long(microseconds), 1000);
}

KN_INLINE bool kn_is_lone(const KilnApp *app) {
    return !app->runtime->apps->next;
}

KN_INLINE bool kn_has_right(const KilnApp *app, uint32_t right) {
    return kn_is_lone(app) || (app->options.rights & right);
}

/* ---- app.c ---- */

/* Runs for `budget` ticks. Returns true if that cut the app short. */
bool kn_run_slice(KilnApp *app, uint32_t budget);
/* Whether an idle app waits for anything other than a message. */
bool kn_expects_event(const KilnApp *app);
/* Gives an app a state that has no context, and releases it unless its code is on the C stack. */
void kn_end_app(KilnApp *app, KilnState state, int64_t due);
/* Starts an app that is due to start, or takes the action for its failure. */
void kn_revive_app(KilnApp *app);
/* Restarts the device, after a deep sleep unless the time is negative. It returns only where the
 * platform cannot: then every app is due to start afresh. */
void kn_reset_device(KilnApp *cause, int64_t sleep_us);

/* ---- module_apps.c and module_sys.c ---- */

/* Such as "running". */
const char *kn_state_name(KilnState state);

#define KN_DEVICE_ID_CHARS 10
/* The platform must have a device_id. */
void kn_format_device_id(const KilnOptions *options, char id[KN_DEVICE_ID_CHARS]);

/* ---- natives.c ---- */

/* The context's app, or NULL with an exception. */
KilnApp *kn_need_app(JSContext *ctx);
/* Appends to an array, which is a root. If anything has failed, it becomes JS_EXCEPTION. */
void kn_collect_item(JSContext *ctx, JSValue *array, JSValue item);

#endif
