/* Reads a record's image, and runs the C probe that the argument names or else the image. */
#define _DEFAULT_SOURCE

#include <stdio.h>
#include <sys/mman.h>

#include "probe.h"

static uint64_t heap[(64 * 1024 + JS_HOST_OVERHEAD) / sizeof(uint64_t)];

static void write_error(void *opaque, const void *text, size_t size) {
    fwrite(text, 1, size, stderr);
}

void expect(JSContext *ctx, int holds, const char *condition, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    JS_WriteError(ctx, JS_GetException(ctx), write_error, NULL);
    exit(1);
}

const uint8_t *copy_to_flash(const uint8_t *bytes, size_t size) {
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED || mprotect(memcpy(copy, bytes, size), size, PROT_READ))
        abort();
    return copy;
}

JSValue run_image(JSContext *ctx, const uint8_t *image, size_t size) {
    JSValue result = JS_LoadImage(ctx, image, size, NULL);
    if (!JS_IsException(result))
        result = JS_Run(ctx, result);
    EXPECT(!JS_IsException(result));
    return result;
}

int main(int argc, char **argv) {
    static uint8_t input[64 * 1024];
    size_t size = fread(input, 1, sizeof input, stdin);
    const uint8_t *image = copy_to_flash(input, size);
    JSContext *ctx = JS_NewContext(heap, sizeof heap, &js_stdlib);

    const NamedProbe *probe = probes;
    while (probe->name && (argc < 2 || strcmp(probe->name, argv[1])))
        probe++;
    if (probe->name)
        probe->run(ctx, image, size);
    else
        run_image(ctx, image, size);
    EXPECT(!JS_IsException(JS_RunJobs(ctx)));
    JS_FreeContext(ctx);
    return 0;
}
