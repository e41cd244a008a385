/* Samples the stack between instructions, watches their operands, and counts the live heap by kind.
 */
#include "../include/kiln_profile.h"
#include "collector.h"
#include "image.h"
#include "shape.h"

#ifdef KILN_PROFILE

#define MAX_SAMPLE_DEPTH 64

/* What a sample finds was done by the instruction before this one, which may have been a call or a
 * return. */
static KN_NOINLINE void take_sample(JSContext *ctx, JSProfiler *profiler, bool timed,
                                    uint32_t bytes) {
    KnAddress positions[1 + MAX_SAMPLE_DEPTH], *first = positions + 1;
    uint32_t count = kn_record_trace(ctx, first, MAX_SAMPLE_DEPTH, false);
    bool returned = ctx->frame > profiler->last_frame, called = ctx->frame < profiler->last_frame;
    if (!returned && count > 0 && !kn_in_rom(ctx, ctx->pc)) {
        first++;
        count--;
    }
    if (!called && !kn_in_rom(ctx, profiler->last_position)) {
        *--first = profiler->last_position;
        count++;
    }
    profiler->sample(ctx, first, count, timed, bytes);
}

static uint32_t watched_entry(const JSContext *ctx, const JSProfiler *profiler, JSValue closure) {
    return kn_code_of(ctx, closure)->entry - profiler->watched_image;
}

static JSSeenKind seen_kind(const JSContext *ctx, const JSProfiler *profiler, JSValue value) {
    if (JS_IsInt(value))
        return JS_SEEN_INTEGER;
    if (!JS_IsPtr(value))
        return value == JS_TRUE || value == JS_FALSE ? JS_SEEN_BOOLEAN : JS_SEEN_NOTHING;
    int class_id = kn_class_of(ctx, value);
    if (class_id >= JS_CLASS_INT8_ARRAY && class_id <= JS_CLASS_FLOAT64_ARRAY)
        return (JSSeenKind)(JS_SEEN_INT8_ARRAY + class_id - JS_CLASS_INT8_ARRAY);
    if (class_id == JS_CLASS_ARRAY)
        return JS_SEEN_ARRAY;
    if (class_id == JS_CLASS_CLOSURE &&
        watched_entry(ctx, profiler, value) < profiler->watched_size)
        return JS_SEEN_FUNCTION;
    if (class_id >= 0)
        return kn_is_callable(ctx, value) ? JS_SEEN_OTHER : JS_SEEN_OBJECT;
    if (kn_is_double(ctx, value)) {
        double number = kn_double_value(ctx, value);
        bool has_fraction =
            number > -0x1p52 && number < 0x1p52 && number != (double)(int64_t)number;
        return has_fraction ? JS_SEEN_FRACTION : JS_SEEN_LARGE;
    }
    if (kn_is_string(ctx, value))
        return JS_SEEN_STRING;
    return kn_is_bigint(ctx, value) ? JS_SEEN_BIGINT : JS_SEEN_OTHER;
}

static void count_identity(JSWatch *watch, uint32_t identity) {
    uint32_t i = 0;
    while (i < watch->listed && watch->identities[i] != identity)
        i++;
    if (i == JS_WATCH_IDENTITIES)
        return;
    if (i == watch->listed)
        watch->identities[watch->listed++] = identity;
    if (watch->most < watch->listed)
        watch->most = watch->listed;
    watch->counts[i]++;
}

static void watch_instruction(JSContext *ctx, JSProfiler *profiler) {
    if (KN_UNLIKELY(profiler->watched_image == 0))
        profiler->watched_image = kn_link_at(ctx, ctx->pc)->image;
    uint32_t offset = ctx->pc - profiler->watched_image;
    if (offset >= profiler->watched_size)
        return;
    profiler->counts[offset]++;
    for (uint32_t i = profiler->first_watch[offset]; i < profiler->first_watch[offset + 1]; i++) {
        JSWatch *watch = &profiler->watches[i];
        JSValue value = kn_frame(ctx, ctx->frame)[watch->frame_index];
        JSSeenKind kind = seen_kind(ctx, profiler, value);
        watch->kinds |= 1u << kind;
        if (watch->tells == JS_TELLS_FUNCTIONS && kind == JS_SEEN_FUNCTION) {
            count_identity(watch, watched_entry(ctx, profiler, value));
        } else if (watch->tells == JS_TELLS_SHAPES && kn_is_object(ctx, value)) {
            if (watch->collections != ctx->collections)
                watch->listed = 0;
            watch->collections = ctx->collections;
            count_identity(watch, kn_header(ctx, value));
        }
    }
}

void kn_profile_instruction(JSContext *ctx) {
    JSProfiler *profiler = ctx->hooks->profiler;
    if (profiler->watched_size > 0 && !kn_in_rom(ctx, ctx->pc))
        watch_instruction(ctx, profiler);
    if (KN_UNLIKELY(profiler->last_frame == 0)) {
        profiler->counted_top = ctx->heap_top;
    } else {
        /* A builder can hand bytes back, so the difference may be negative. */
        int32_t allocated = (int32_t)(ctx->heap_top - profiler->counted_top);
        bool timed = __atomic_load_n(&profiler->due, __ATOMIC_RELAXED);
        uint32_t bytes = allocated >= (int32_t)profiler->byte_interval ? (uint32_t)allocated : 0;
        if (KN_UNLIKELY(timed || bytes > 0)) {
            profiler->counted_top += bytes;
            take_sample(ctx, profiler, timed, bytes);
            __atomic_store_n(&profiler->due, 0, __ATOMIC_RELAXED);
        }
    }
    profiler->last_frame = ctx->frame;
    profiler->last_position = ctx->pc;
}

/* ---- The census ---- */

#define CENSUS_GROUPS 64
#define LISTED_KEYS 6

/* Consecutive cells are often alike, so they are added up before their kind is put into words. */
typedef struct {
    JSValue example;
    uint32_t identity, count, bytes;
} CensusGroup;

typedef struct {
    char text[160];
    size_t length;
} KindName;

static void add_to_kind(void *opaque, const void *text, size_t length) {
    KindName *name = opaque;
    if (length <= sizeof name->text - name->length) {
        memcpy(name->text + name->length, text, length);
        name->length += length;
    }
}

static void add_words(KindName *name, const char *words) {
    add_to_kind(name, words, strlen(words));
}

static void name_object(JSContext *ctx, JSValue object, KindName *name) {
    const KnShape *shape = kn_shape(ctx, object);
    JSValue constructor = shape->prototype == JS_NULL
                              ? JS_NULL
                              : kn_peek(ctx, shape->prototype, KN_ATOM(constructor));
    JSValue title =
        kn_is_object(ctx, constructor) ? kn_peek(ctx, constructor, KN_ATOM(name)) : JS_NULL;
    bool titled = kn_is_string(ctx, title) && kn_string_length(ctx, title) > 0;
    kn_write_string(ctx, titled ? title : KN_ATOM(Object), add_to_kind, name);
    if (shape->class_id != JS_CLASS_OBJECT)
        return;
    uint32_t listed = 0;
    add_words(name, " {");
    for (uint32_t i = 0; i < shape->count && listed <= LISTED_KEYS; i++) {
        KnKey key = kn_shape_keys(ctx, shape)[i];
        if (kn_is_symbol(ctx, key))
            key = KN_CELL(KnSymbol, key)->description;
        if (!kn_is_string(ctx, key))
            continue;
        add_words(name, listed > 0 ? ", " : "");
        if (listed++ < LISTED_KEYS)
            kn_write_string(ctx, key, add_to_kind, name);
        else
            add_words(name, "...");
    }
    add_words(name, "}");
}

static const char *cell_kind_name(uint8_t kind) {
    if (kind & KN_STRING || kind == KN_TEXT_BUFFER)
        return "(strings)";
    switch (kind) {
    case KN_DOUBLE:
    case KN_BIGINT:
        return "(boxed numbers)";
    case KN_SHAPE:
    case KN_KEYS:
        return "(shapes)";
    case KN_BOX:
        return "(captured variables)";
    case KN_COROUTINE:
        return "(suspended functions)";
    case KN_BYTES:
        return "(bytes)";
    default:
        return "(tables)";
    }
}

static void report_group(JSContext *ctx, const CensusGroup *group, JSCensusFunc *report) {
    if (group->count == 0)
        return;
    KindName name = {.length = 0};
    if (kn_is_object(ctx, group->example))
        name_object(ctx, group->example, &name);
    else
        add_words(&name, cell_kind_name((uint8_t)kn_header(ctx, group->example)));
    report(ctx, name.text, name.length, group->count, group->bytes);
}

/* Adds up the cells that only this object refers to. */
static uint32_t owned_bytes(const JSContext *ctx, JSValue object, uint32_t *cells) {
    const KnShape *shape = kn_shape(ctx, object);
    const JSValue owned[] = {
        shape->flags & KN_SHAPE_SPILLED ? KN_CELL(KnObject, object)->slots[shape->inline_slots - 1]
                                        : 0,
        shape->class_id == JS_CLASS_ARRAY ? KN_CELL(KnArray, object)->elements : 0,
    };
    uint32_t bytes = 0;
    for (int i = 0; i < 2; i++) {
        if (kn_in_heap(ctx, owned[i])) {
            bytes += kn_cell_size(ctx, owned[i]);
            ++*cells;
        }
    }
    return bytes;
}

void JS_TakeCensus(JSContext *ctx, JSCensusFunc *report) {
    JS_GC(ctx);
    CensusGroup groups[CENSUS_GROUPS] = {{0}}, tables = {0};
    for (JSValue cell = ctx->heap_start + 1; cell < ctx->heap_top;
         cell += kn_cell_size(ctx, cell)) {
        uint32_t header = kn_header(ctx, cell), identity = header & 1 ? header : (uint8_t)header;
        CensusGroup *group =
            identity == KN_VALUES ? &tables : &groups[identity * 0x9e3779b1u >> 26];
        if (group != &tables && group->identity != identity) {
            report_group(ctx, group, report);
            *group = (CensusGroup){.identity = identity};
        }
        uint32_t cells = 0, owned = header & 1 ? owned_bytes(ctx, cell, &cells) : 0;
        group->example = cell;
        group->count++;
        group->bytes += kn_cell_size(ctx, cell) + owned;
        tables.count -= cells;
        tables.bytes -= owned;
    }
    for (int i = 0; i < CENSUS_GROUPS; i++)
        report_group(ctx, &groups[i], report);
    report_group(ctx, &tables, report);
}

#endif
