/* Runs an image with the ROM that romgen made of tables.c. */
#include <stdio.h>

#include "board.h"

static uint64_t heap[(32 * 1024 + JS_HOST_OVERHEAD) / sizeof(uint64_t)];
static uint32_t image[64 * 1024 / sizeof(uint32_t)];

static void write_to(void *file, const void *text, size_t size) {
    fwrite(text, 1, size, file);
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: board APP.kbc\n", stderr);
        return 2;
    }
    size_t size = fread(image, 1, sizeof image, file);
    fclose(file);

    JSContext *ctx = JS_NewContext(heap, sizeof heap, &board_library);
    JS_SetContextOpaque(ctx, stdout);
    JS_SetLogFunc(ctx, write_to);
    JSValue result = JS_LoadImage(ctx, (const uint8_t *)image, size, NULL);
    if (!JS_IsException(result))
        result = JS_Run(ctx, result);
    if (!JS_IsException(result))
        result = JS_RunJobs(ctx);
    if (JS_IsException(result))
        JS_WriteError(ctx, JS_GetException(ctx), write_to, stderr);
    JS_FreeContext(ctx);
    return JS_IsException(result);
}
