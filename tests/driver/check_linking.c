/* Derives link data into a stand-in for flash, and loads it in other contexts. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver.h"

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : driver_fail("%s:%d: %s", __FILE__, __LINE__, #condition))

typedef struct {
    uint8_t *bytes;
    size_t size, written;
    /* The power fails during the write that reaches this offset. */
    size_t cut;
} Flash;

static void set_writable(const Flash *flash, bool writable) {
    REQUIRE(mprotect(flash->bytes, flash->size, PROT_READ | (writable ? PROT_WRITE : 0)) == 0);
}

static JS_BOOL write_flash(void *opaque, size_t offset, const void *bytes, size_t size) {
    Flash *flash = opaque;
    REQUIRE(offset == flash->written && size > 0 && size <= 256 && size % 16 == 0);
    REQUIRE(offset + size <= flash->size);
    flash->written += size;
    set_writable(flash, true);
    memcpy(flash->bytes + offset, bytes, flash->written > flash->cut ? flash->cut - offset : size);
    set_writable(flash, false);
    return flash->written <= flash->cut;
}

static Flash new_flash(size_t size) {
    Flash flash = {mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size, 0, 0};
    REQUIRE(flash.bytes != MAP_FAILED);
    return flash;
}

static bool link_until(JSContext *ctx, Image image, Flash *flash, size_t cut) {
    set_writable(flash, true);
    memset(flash->bytes, 0xff, flash->size);
    set_writable(flash, false);
    flash->written = 0;
    flash->cut = cut;
    return !JS_IsException(
        JS_LinkImage(ctx, image.bytes, image.size, flash->bytes, write_flash, flash));
}

static bool fits(JSContext *ctx, Image image, const Flash *flash) {
    return JS_IsLinked(ctx, image.bytes, image.size, flash->bytes);
}

static bool loads(JSContext *ctx, Image image, const Flash *flash) {
    return !JS_IsException(JS_LoadLinkedImage(ctx, image.bytes, image.size, flash->bytes));
}

static JSContext *new_context(uint32_t heap_size) {
    size_t size = heap_size + JS_HOST_OVERHEAD;
    JSContext *ctx = JS_NewContext(malloc(size), size, &js_stdlib);
    REQUIRE(ctx);
    return ctx;
}

static void check_refusals(JSContext *ctx, Image image, const Flash *flash) {
    uint8_t *moved = memcpy(malloc(image.size), image.bytes, image.size);
    REQUIRE(!fits(ctx, (Image){moved, image.size}, flash));
    REQUIRE(!loads(ctx, (Image){moved, image.size}, flash));
    free(moved);

    Flash copy = new_flash(flash->size);
    set_writable(&copy, true);
    memcpy(copy.bytes, flash->bytes, flash->size);
    REQUIRE(!fits(ctx, image, &copy) && !loads(ctx, image, &copy));

    set_writable(flash, true);
    for (size_t offset = 0; offset < flash->size; offset += 1 + flash->size / 200) {
        flash->bytes[offset] ^= 4;
        REQUIRE(!fits(ctx, image, flash));
        flash->bytes[offset] ^= 4;
    }
    set_writable(flash, false);
}

int check_linking(const Settings *settings, Image image) {
    Flash flash = new_flash(JS_LinkDataSize(image.bytes, image.size));
    /* Any context derives the same. */
    JSContext *small = new_context(settings->heap_size / 4 * 3);
    const size_t cuts[] = {0, 20, flash.size / 2, flash.size - 16, flash.size - 1};
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++) {
        REQUIRE(!link_until(small, image, &flash, cuts[i]));
        JS_GetException(small);
        REQUIRE(!fits(small, image, &flash));
    }
    REQUIRE(link_until(small, image, &flash, SIZE_MAX) && flash.written == flash.size);
    free(small);

    JSContext *ctx = new_context(settings->heap_size);
    /* On a 64-bit host, a context numbers memory in the order in which it is shown it. */
    REQUIRE(fits(ctx, image, &flash));
    check_refusals(ctx, image, &flash);
    JS_GetException(ctx);
    REQUIRE(fits(ctx, image, &flash));
    JSValue main_function = JS_LoadLinkedImage(ctx, image.bytes, image.size, flash.bytes);
    REQUIRE(!JS_IsException(JS_Run(ctx, main_function)) && !JS_IsException(JS_RunJobs(ctx)));
    /* It was derived for a context with no image. */
    REQUIRE(!fits(ctx, image, &flash));

    JSMemoryUsage usage;
    JS_GC(ctx);
    JS_GetMemoryUsage(ctx, &usage);
    printf("used: %u\n", (unsigned)usage.used);
    free(ctx);
    return 0;
}
