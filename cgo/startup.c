#include "startup.h"

#include <stdlib.h>

#include "../vendor-c/engine/collector.h"
#include "../vendor-c/engine/linker.h"

/* How many ticks pass between the engine's calls of the interrupt handler. */
#define TICKS_PER_POLL 10000

struct KilnStartUp {
    /* The context's ROM, with `natives` in place of its own. */
    JSSTDLibraryDef rom;
    JSHostHooks hooks;
    JSInterruptHandler *interrupt;
    uint64_t polls_left;
    KilnTrespass trespass;
    KnAddress position;
    JSCFunctionDef natives[];
};

JSCFunction js_date_now, js_performance_now, js_math_random, js_fill_with_entropy, js_loop_clock,
    js_list_environment, js_find_virtual_module;

/* The library may come to a native in a job, with none of the program's frames on the stack. Some
 * function of the program is then most likely waiting for it. */
static KnAddress position_of_waiter(JSContext *ctx) {
    KnAddress position = 0;
    JS_GC(ctx);
    for (JSValue cell = ctx->heap_start + 1; cell < ctx->heap_top;
         cell += kn_cell_size(ctx, cell)) {
        const KnCoroutine *coroutine = KN_CELL(KnCoroutine, cell);
        if (kn_is_kind(ctx, cell, KN_COROUTINE) && coroutine->state == KN_AWAITING &&
            !kn_in_rom(ctx, coroutine->pc))
            position = coroutine->pc - 1;
    }
    return position;
}

static void note_trespass(JSContext *ctx, KilnTrespass trespass) {
    KilnStartUp *start_up = (KilnStartUp *)ctx->rom;
    start_up->trespass = trespass;
    if (kn_record_trace(ctx, &start_up->position, 1, false) == 0)
        start_up->position = trespass == KILN_TRESPASS_TIME_LIMIT ? 0 : position_of_waiter(ctx);
}

/* A program cannot catch this. */
static KN_NATIVE_MAGIC(refuse_native) {
    note_trespass(ctx, (KilnTrespass)magic);
    return kiln_throw_interrupt(ctx);
}

static int watch_time(JSContext *ctx, void *opaque) {
    KilnStartUp *start_up = (KilnStartUp *)ctx->rom;
    if (start_up->polls_left == 0) {
        note_trespass(ctx, KILN_TRESPASS_TIME_LIMIT);
        return true;
    }
    start_up->polls_left--;
    return start_up->interrupt(ctx, opaque);
}

static KilnTrespass trespass_of(const JSSTDLibraryDef *rom, uint32_t index) {
    JSCFunction *function = rom->natives[index].func.generic;
    if (function == js_date_now || function == js_performance_now)
        return KILN_TRESPASS_CLOCK;
    if (function == js_math_random || function == js_fill_with_entropy)
        return KILN_TRESPASS_RANDOMNESS;
    if (function == js_loop_clock)
        return KILN_TRESPASS_TIMER;
    if (function == js_list_environment)
        return KILN_TRESPASS_ENVIRONMENT;
    /* Without an app there are no virtual modules to find. */
    bool pure = rom->snapshots->pure_natives[index / 8] >> index % 8 & 1 ||
                function == js_find_virtual_module;
    return pure ? KILN_TRESPASS_NONE : KILN_TRESPASS_DEVICE;
}

KilnStartUp *kiln_begin_start_up(JSContext *ctx, const JSSTDLibraryDef *rom, uint64_t ticks) {
    rom = rom ? rom : &js_stdlib;
    uint32_t count = rom->snapshots ? rom->snapshots->native_count : 0;
    KilnStartUp *start_up = count ? malloc(sizeof *start_up + count * sizeof *rom->natives) : NULL;
    if (!start_up)
        return NULL;
    *start_up = (KilnStartUp){
        .rom = *rom,
        .hooks = {.write_error = ctx->hooks->write_error},
        .interrupt = ctx->interrupt,
        .polls_left = ticks / TICKS_PER_POLL,
    };
    start_up->rom.natives = start_up->natives;
    for (uint32_t i = 0; i < count; i++) {
        JSCFunctionDef *native = memcpy(&start_up->natives[i], &rom->natives[i], sizeof *native);
        KilnTrespass trespass = trespass_of(rom, i);
        if (trespass == KILN_TRESPASS_NONE)
            continue;
        bool constructs = native->def_type == JS_CFUNC_constructor ||
                          native->def_type == JS_CFUNC_constructor_magic;
        native->def_type = constructs ? JS_CFUNC_constructor_magic : JS_CFUNC_generic_magic;
        native->func.generic_magic = refuse_native;
        native->magic = (int16_t)trespass;
    }
    uintptr_t handle = (uintptr_t)ctx->opaque;
    bool stress = ctx->stress;
    JS_NewContext(ctx, ctx->heap_size + JS_HOST_OVERHEAD, &start_up->rom);
    kiln_connect(ctx, handle);
    JS_SetHostHooks(ctx, &start_up->hooks);
    JS_SetInterruptHandler(ctx, watch_time);
    if (stress)
        kiln_start_stress(ctx);
    return start_up;
}

KilnTrespass kiln_find_trespass(JSContext *ctx, JSSourceFrame *place) {
    const KilnStartUp *start_up = (const KilnStartUp *)ctx->rom;
    *place = (JSSourceFrame){.file = JS_UNDEFINED};
    JS_DescribePosition(ctx, start_up->position, place, 1);
    return start_up->trespass;
}

static KilnRegion region_at(const JSContext *ctx, KnAddress address, uint32_t size) {
    return (KilnRegion){address, size, kn_pointer(ctx, address)};
}

void kiln_map_heap(JSContext *ctx, KilnHeapMap *map) {
    JS_GC(ctx);
    kn_clear_suspended_registers(ctx);
    JS_GC(ctx);
    const KnLink *link = kn_newest_link(ctx);
    *map = (KilnHeapMap){
        .heap = region_at(ctx, ctx->heap_start, ctx->heap_top - ctx->heap_start),
        .rom = region_at(ctx, ctx->rom_address, ctx->rom->word_count * sizeof(JSWord)),
        .image = region_at(ctx, link->image, link->image_end - link->image),
        .link = region_at(ctx, ctx->images, kn_link_size(kn_pointer(ctx, link->image))),
        .functions = kn_link_functions(link)->code,
        .overlays = ctx->overlays,
        .global = KN_ROM(globalThis),
        .modules = KN_ROM(romModules),
        .library = ctx->rom->snapshots->library,
        .indexed_prototypes = ctx->indexed_prototypes,
        .statics = kn_statics(ctx) + link->first_static,
        .class_shapes = ctx->rom->class_shapes,
        .function_shapes = ctx->rom->function_shapes,
        .private_values = ctx->rom->snapshots->private_values,
        .private_count = ctx->rom->snapshots->private_count,
    };
    memcpy(map->class_fields, kn_class_fields, sizeof map->class_fields);
    for (int id = JS_CLASS_UINT8C_ARRAY; kn_is_typed_class(id); id++)
        map->element_shifts[id] = (uint8_t)kn_typed_shift(id);
}
