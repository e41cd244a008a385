/* The driver's command line. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static const char usage[] =
    "usage: driver [OPTION...] FILE.kbc\n"
    "  --heap BYTES  usable heap, with k or m for binary multiples (default 64m)\n"
    "  --budget N    suspend and resume every N ticks\n"
    "  --stress      move every cell at every allocation (needs -DKILN_STRESS)\n"
    "  --compiled LIBRARY  run the machine code that was made with the image\n"
    "  --stats       print memory figures on stderr\n"
    "  --fail-each   rerun with each allocation failing in turn (needs -DKILN_STRESS)\n"
    "  --mutate N    run N damaged copies of the image, printing each one's number first\n"
    "  --first N     the number of the first damaged copy\n"
    "  --check-linking  link into a stand-in for flash, and run from there\n"
    "  --check-runtime N  test the runtime's C API with runtime.js's image, in N cycles\n"
    "  --check-api SECOND.kbc  test the C API with api_first.js's image and api_second.js's";

void driver_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("driver: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

static uint32_t parse_size(const char *option, const char *text) {
    if (!text)
        driver_fail("%s needs a number", option);
    char *suffix;
    unsigned long long number = strtoull(text, &suffix, 10);
    int shift = !strcmp(suffix, "k") ? 10 : !strcmp(suffix, "m") ? 20 : 0;
    if (suffix == text || (*suffix && !shift) || number > UINT32_MAX >> shift)
        driver_fail("%s: bad number '%s'", option, text);
    return (uint32_t)(number << shift);
}

static Image read_image(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
    uint8_t *bytes = size < 0 ? NULL : malloc((size_t)size + 1);
    if (!bytes || fseek(file, 0, SEEK_SET) || fread(bytes, 1, (size_t)size, file) != (size_t)size)
        driver_fail("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return (Image){bytes, (size_t)size};
}

static void load_compiled(Settings *settings, const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library || !(settings->attach_compiled = dlsym(library, "kiln_attach_compiled")))
        driver_fail("%s", dlerror());
}

static void print_stats(Session *session) {
    JSMemoryUsage at_end, collected;
    JS_GetMemoryUsage(session->ctx, &at_end);
    JS_GC(session->ctx);
    JS_GetMemoryUsage(session->ctx, &collected);
    fflush(stdout);
    fprintf(stderr, "heap_bytes: %u\nlive_bytes: %u\ncollections: %u\n", at_end.heap_size,
            collected.used, at_end.collections);
    fprintf(stderr, "image_bytes: %zu\nlink_bytes: %zu\n", session->app.options.image_size,
            session->link_size);
}

static int run_once(const Settings *settings, Image image, bool stats) {
    Session session;
    session_open(&session, settings, image);
    session.inspect = stats ? print_stats : NULL;
    session_run(&session);
    session_close(&session);
    return session.outcome == SESSION_FINISHED ? 0 : 1;
}

int main(int argc, char **argv) {
    Settings settings = {.heap_size = 64 << 20};
    bool stats = false, fail_each = false, linking = false;
    uint32_t mutations = 0, first_mutation = 0, cycles = 0;
    const char *path = NULL, *second_path = NULL;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (!strcmp(word, "--heap"))
            settings.heap_size = parse_size(word, argv[++i]);
        else if (!strcmp(word, "--budget"))
            settings.budget = parse_size(word, argv[++i]);
        else if (!strcmp(word, "--mutate"))
            mutations = parse_size(word, argv[++i]);
        else if (!strcmp(word, "--check-runtime"))
            cycles = parse_size(word, argv[++i]);
        else if (!strcmp(word, "--first"))
            first_mutation = parse_size(word, argv[++i]);
        else if (!strcmp(word, "--check-api") && i + 1 < argc)
            second_path = argv[++i];
        else if (!strcmp(word, "--compiled") && i + 1 < argc)
            load_compiled(&settings, argv[++i]);
        else if (!strcmp(word, "--check-linking"))
            linking = true;
        else if (!strcmp(word, "--stress"))
            settings.stress = true;
        else if (!strcmp(word, "--stats"))
            stats = true;
        else if (!strcmp(word, "--fail-each"))
            fail_each = true;
        else if (word[0] == '-' || path)
            driver_fail("unexpected '%s'\n%s", word, usage);
        else
            path = word;
    }
    if (!path)
        driver_fail("no image\n%s", usage);
#ifndef KILN_STRESS
    if (settings.stress)
        driver_fail("--stress needs a build with -DKILN_STRESS");
#endif

    /* A crash must not lose what was printed before it. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    Image image = read_image(path);
    Image second = second_path ? read_image(second_path) : (Image){NULL, 0};
    int status;
    if (second_path)
        status = check_api(&settings, image, second);
    else if (linking)
        status = check_linking(&settings, image);
    else if (cycles)
        status = check_runtime(&settings, image, cycles);
    else if (fail_each)
        status = fail_each_allocation(&settings, image);
    else if (mutations)
        status = run_mutations(&settings, image, first_mutation, mutations);
    else
        status = run_once(&settings, image, stats);
    free((void *)second.bytes);
    free((void *)image.bytes);
    return status;
}
