/* Finds the handler for an exception. */
#include "image.h"

/* About what making an error and catching it cost. */
#define CATCH_TICKS 40

static bool enter_handler(JSContext *ctx, JSValue *frame) {
    const KnCode *code = kn_code_of(ctx, frame[KN_FRAME_CALLEE]);
    uint32_t offset = ctx->pc - code->entry - 1;
    KnReader reader;
    for (uint32_t count = kn_open_handlers(ctx, code, &reader); count > 0; count--) {
        KnHandler handler = kn_read_handler(&reader);
        if (offset < handler.start || offset >= handler.end)
            continue;
        kn_charge(ctx, CATCH_TICKS);
        /* The move comes first, so that what only the try block needed is garbage by now. */
        ctx->pc = code->entry + handler.target;
        frame[handler.destination] = JS_UNDEFINED;
        JSValue error = JS_GetException(ctx);
        frame[handler.destination] = error;
        return true;
    }
    return false;
}

bool kn_unwind(JSContext *ctx) {
    for (;;) {
        JSValue *frame = kn_frame(ctx, ctx->frame);
        uint32_t link = frame[KN_FRAME_LINK];
        if (link & KN_LINK_DRIVER) {
            kn_generator_threw(ctx);
            continue;
        }
        if (!(link & KN_LINK_STAGED) && ctx->exception != KN_INTERRUPTED &&
            enter_handler(ctx, frame))
            return true;
        ctx->pc = frame[KN_FRAME_RETURN_PC];
        ctx->frame += link & KN_LINK_DISTANCE;
        if (kn_link_mode(link) == KN_RETURN_EXIT)
            return false;
    }
}
