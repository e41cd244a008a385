/* Runs exec, match, replace, split and their like as jobs that can pause.
 *
 * A job starts on the C stack, and most end there. One that spends the budget is copied into the
 * heap, and the library resumes it in a loop, at whose edge the context can be suspended. */
#include "regexp.h"

/* The words of a job's own memory. A matcher that needs more gets a cell. */
#define JOB_LOCAL_WORDS 96
#define JOB_FUEL_PER_TICK 4
/* A job always gets this far, so that a short one need never pause. */
#define JOB_LEAST_FUEL 64
#define JOB_FUEL_PER_RESULT 8

typedef struct {
    KnMatcher matcher;
    KnRegExpOperation operation;
    /* The end of the part of the subject that replace or split has dealt with. */
    uint32_t done;
    /* What replace has built. For match and split, `storage` is the array so far, or null. */
    KnBuilder output;
} JobProgress;

typedef struct {
    KnRegExpMatch match;
    JSValue argument;
    JobProgress progress;
} Job;

/* The items of a paused job's KN_VALUES cell. */
enum {
    JOB_REGEXP,
    JOB_SUBJECT,
    JOB_MEMORY,
    JOB_ARGUMENT,
    JOB_OUTPUT,
    /* A KN_BYTES cell with the JobProgress, then the part of `local` that is in use. */
    JOB_PROGRESS,
    JOB_ITEM_COUNT
};

#define JOB_KEEP(job)                                                                              \
    KN_KEEP(&(job).match.regexp, &(job).match.subject, &(job).match.memory, &(job).argument,       \
            &(job).progress.output.storage)

/* The same on every machine, so that heap figures agree. */
_Static_assert(sizeof(JobProgress) == 48, "a paused job's size depends on the machine");

/* ---- Finding matches ---- */

static KN_COLD int job_grow_memory(JSContext *ctx, Job *job) {
    KnMatcher *matcher = &job->progress.matcher;
    uint32_t registers = kn_regexp_program(ctx, job->match.regexp)->register_count;
    uint32_t used = matcher->pc == KN_MATCH_SEARCHING ? 0 : registers + matcher->depth;
    uint32_t capacity = (used ? matcher->capacity + matcher->capacity / 2 : registers) + 16;
    if (capacity > KN_MAX_COUNT) {
        JS_ThrowRangeError(ctx, "a regular expression needs more than 64 MB to backtrack");
        return -1;
    }
    JSValue memory = kn_new_bytes(ctx, capacity * 4);
    if (JS_IsException(memory))
        return -1;
    memcpy(kn_bytes(ctx, memory), kn_match_registers(ctx, &job->match), used * 4);
    job->match.memory = memory;
    matcher->capacity = capacity;
    return 0;
}

/* Returns JS_TRUE, JS_FALSE, JS_EXCEPTION, or KN_HOLE to pause. */
KN_INLINE JSValue job_find(JSContext *ctx, Job *job) {
    for (;;) {
        KnText text = kn_text(ctx, job->match.subject);
        if (job->progress.matcher.position > text.length)
            return JS_FALSE;
        KnMatchStatus status =
            kn_regexp_match(kn_regexp_program(ctx, job->match.regexp), &text,
                            &job->progress.matcher, kn_match_registers(ctx, &job->match));
        if (KN_LIKELY(status <= KN_MATCH_FAILED))
            return JS_NewBool(status == KN_MATCH_FOUND);
        if (status == KN_MATCH_NEEDS_FUEL)
            return KN_HOLE;
        if (job_grow_memory(ctx, job))
            return JS_EXCEPTION;
    }
}

/* Makes the next search start after the match, and a character further if `skip`. */
static void job_search_on(JSContext *ctx, Job *job, bool skip) {
    KnMatcher *matcher = &job->progress.matcher;
    matcher->pc = KN_MATCH_SEARCHING;
    matcher->position = kn_match_registers(ctx, &job->match)[1] + skip;
    matcher->fuel -= JOB_FUEL_PER_RESULT;
    if (skip && kn_regexp_program(ctx, job->match.regexp)->flags & KN_REGEXP_UNICODE) {
        KnText text = kn_text(ctx, job->match.subject);
        matcher->position += kn_splits_pair(&text, matcher->position);
    }
}

/* Stores where a global or sticky search ended. Returns 0, or -1 after a throw. */
KN_INLINE int job_set_last_index(JSContext *ctx, const Job *job, bool found) {
    JSValue regexp = job->match.regexp;
    if (!(kn_regexp_program(ctx, regexp)->flags & (KN_REGEXP_GLOBAL | KN_REGEXP_STICKY)))
        return 0;
    if (KN_UNLIKELY(!kn_regexp_last_index_is_writable(ctx, regexp))) {
        JS_ThrowTypeError(ctx,
                          "the lastIndex of a global or sticky regular expression is read-only");
        return -1;
    }
    JSValue end = kn_int(found ? (int32_t)kn_match_registers(ctx, &job->match)[1] : 0);
    if (kn_is_frozen(ctx, regexp)) {
        if (*kn_regexp_last_index(ctx, regexp) == end)
            return 0;
        if (JS_IsException(regexp = kn_frozen_thaw(ctx, regexp)))
            return -1;
    }
    *kn_regexp_last_index(ctx, regexp) = end;
    return 0;
}

/* ---- Using matches. Each of these returns the job's result, or KN_HOLE to look for another. ----
 */

KN_INLINE JSValue job_use_only_match(JSContext *ctx, Job *job, bool found) {
    KnRegExpOperation operation = job->progress.operation;
    if (operation == KN_REGEXP_SEARCH)
        return kn_int(found ? (int32_t)kn_match_registers(ctx, &job->match)[0] : -1);
    if (operation == KN_REGEXP_ARGUMENTS)
        return found ? kn_match_arguments(ctx, &job->match) : JS_NULL;
    if (job_set_last_index(ctx, job, found))
        return JS_EXCEPTION;
    if (operation == KN_REGEXP_TEST)
        return JS_NewBool(found);
    return found ? kn_match_array(ctx, &job->match) : JS_NULL;
}

/* Returns 0, or -1 after a throw, which `item` may be. */
static int job_collect(JSContext *ctx, Job *job, JSValue item) {
    JSValue *array = &job->progress.output.storage;
    if (JS_IsException(item))
        return -1;
    if (*array != JS_NULL)
        return kn_array_append(ctx, *array, item);
    KN_KEEP(&item);
    *array = kn_new_array_from(ctx, &item, 1);
    return JS_IsException(*array) ? -1 : 0;
}

static JSValue job_use_global_match(JSContext *ctx, Job *job, bool found) {
    if (!found)
        return job->progress.output.storage;
    const uint32_t *registers = kn_match_registers(ctx, &job->match);
    job_search_on(ctx, job, registers[0] == registers[1]);
    return job_collect(ctx, job, kn_match_group(ctx, &job->match, 0)) ? JS_EXCEPTION : KN_HOLE;
}

static void job_append_group(JSContext *ctx, KnBuilder *builder, const void *groups,
                             uint32_t number) {
    const KnRegExpMatch *match = groups;
    const uint32_t *group = kn_match_registers(ctx, match) + number * 2;
    if (group[1] != KN_RE_UNSET_REGISTER)
        kn_append_range(ctx, builder, match->subject, group[0], group[1]);
}

static JSValue job_use_replaced_match(JSContext *ctx, Job *job, bool found) {
    JobProgress *progress = &job->progress;
    const KnRegExpProgram *program = kn_regexp_program(ctx, job->match.regexp);
    bool global = program->flags & KN_REGEXP_GLOBAL;
    if (!global && job_set_last_index(ctx, job, found))
        return JS_EXCEPTION;
    if (found) {
        const uint32_t *registers = kn_match_registers(ctx, &job->match);
        KnSubstitution substitution = {
            .subject = &job->match.subject,
            .replacement = &job->argument,
            .start = registers[0],
            .end = registers[1],
            .group_count = program->group_count - 1u,
            .append_group = job_append_group,
            .groups = &job->match,
        };
        if (progress->done < substitution.start)
            kn_append_range(ctx, &progress->output, job->match.subject, progress->done,
                            substitution.start);
        kn_append_substitution(ctx, &progress->output, &substitution);
        progress->done = substitution.end;
        if (JS_IsException(progress->output.storage))
            return JS_EXCEPTION;
        if (global) {
            job_search_on(ctx, job, substitution.start == substitution.end);
            return KN_HOLE;
        }
    }
    uint32_t length = kn_string_length(ctx, job->match.subject);
    if (progress->output.length == 0)
        return kn_substring(ctx, job->match.subject, progress->done, length);
    kn_append_range(ctx, &progress->output, job->match.subject, progress->done, length);
    return kn_builder_finish(ctx, &progress->output);
}

static JSValue job_use_separator(JSContext *ctx, Job *job, bool found) {
    JobProgress *progress = &job->progress;
    const uint32_t *registers = kn_match_registers(ctx, &job->match);
    uint32_t length = kn_string_length(ctx, job->match.subject), start = progress->done;
    if (found && length == 0)
        return kn_new_array(ctx, 0);
    bool last = !found || registers[0] == length;
    if (!last) {
        /* An empty match just after a separator separates nothing. */
        bool useless = registers[1] == start;
        job_search_on(ctx, job, useless);
        if (useless)
            return KN_HOLE;
        progress->done = registers[1];
    }
    JSValue item = kn_substring(ctx, job->match.subject, start, last ? length : registers[0]);
    for (uint32_t group = 1;; group++) {
        if (job_collect(ctx, job, item))
            return JS_EXCEPTION;
        if (last || KN_CELL(KnArray, progress->output.storage)->length == job->argument)
            return progress->output.storage;
        if (group == kn_regexp_program(ctx, job->match.regexp)->group_count)
            return KN_HOLE;
        item = kn_match_group(ctx, &job->match, group);
    }
}

static KN_NOINLINE JSValue job_use_one_of_many(JSContext *ctx, Job *job, bool found) {
    switch (job->progress.operation) {
    case KN_REGEXP_MATCH:
        return job_use_global_match(ctx, job, found);
    case KN_REGEXP_REPLACE:
        return job_use_replaced_match(ctx, job, found);
    default:
        return job_use_separator(ctx, job, found);
    }
}

/* ---- Running ---- */

/* Returns the result, or KN_HOLE to pause. */
static JSValue job_work(JSContext *ctx, Job *job) {
    int32_t ticks = ctx->budget < 0 ? 0 : ctx->budget < 1 << 20 ? ctx->budget : 1 << 20;
    int32_t fuel = ticks * JOB_FUEL_PER_TICK + JOB_LEAST_FUEL;
    job->progress.matcher.fuel = fuel;
    JSValue result;
    do {
        result = job_find(ctx, job);
        if (KN_UNLIKELY(!JS_IsBool(result)))
            break;
        if (job->progress.operation < KN_REGEXP_MATCH)
            result = job_use_only_match(ctx, job, result == JS_TRUE);
        else
            result = job_use_one_of_many(ctx, job, result == JS_TRUE);
    } while (result == KN_HOLE);
    kn_charge(ctx, (uint32_t)(fuel - job->progress.matcher.fuel) / JOB_FUEL_PER_TICK);
    return result;
}

/* The bytes of `local` that a paused job needs. */
static uint32_t job_local_bytes(const JSContext *ctx, const Job *job) {
    if (job->match.memory != JS_UNDEFINED)
        return 0;
    return (kn_regexp_program(ctx, job->match.regexp)->register_count +
            job->progress.matcher.depth) *
           4;
}

/* Copies a job into a KN_VALUES cell, which the caller keeps. Returns 0, or -1 after a throw. */
static int job_pause(JSContext *ctx, const Job *job, const JSValue *paused) {
    uint32_t local_bytes = job_local_bytes(ctx, job);
    JSValue progress = kn_new_bytes(ctx, (uint32_t)sizeof(JobProgress) + local_bytes);
    if (JS_IsException(progress))
        return -1;
    memcpy(kn_bytes(ctx, progress), &job->progress, sizeof(JobProgress));
    memcpy(kn_bytes(ctx, progress) + sizeof(JobProgress), job->match.local, local_bytes);
    JSValue *items = kn_items(ctx, *paused);
    items[JOB_REGEXP] = job->match.regexp;
    items[JOB_SUBJECT] = job->match.subject;
    items[JOB_MEMORY] = job->match.memory;
    items[JOB_ARGUMENT] = job->argument;
    items[JOB_OUTPUT] = job->progress.output.storage;
    items[JOB_PROGRESS] = progress;
    return 0;
}

static KN_COLD JSValue job_hand_to_library(JSContext *ctx, const Job *job) {
    JSValue paused = kn_new_values(ctx, JOB_ITEM_COUNT);
    KN_KEEP(&paused);
    if (JS_IsException(paused) || job_pause(ctx, job, &paused))
        return JS_EXCEPTION;
    return kn_tail_call(ctx, KN_ROM(regExpFinishJob), JS_UNDEFINED, 1, paused);
}

/* resumeRegExpJob(job): its result, or a hole if it has paused again. */
KN_COLD KN_NATIVE(js_regexp_resume_job) {
    uint32_t local[JOB_LOCAL_WORDS];
    JSValue *items = kn_items(ctx, argv[0]);
    Job job = {
        .match = {items[JOB_REGEXP], items[JOB_SUBJECT], items[JOB_MEMORY], local},
        .argument = items[JOB_ARGUMENT],
    };
    const uint8_t *progress = kn_bytes(ctx, items[JOB_PROGRESS]);
    memcpy(&job.progress, progress, sizeof(JobProgress));
    memcpy(local, progress + sizeof(JobProgress), job_local_bytes(ctx, &job));
    job.progress.output.storage = items[JOB_OUTPUT];
    /* The cell must not keep alive what the job outgrows. */
    items[JOB_MEMORY] = items[JOB_OUTPUT] = items[JOB_PROGRESS] = KN_HOLE;
    JOB_KEEP(job);
    JSValue result = job_work(ctx, &job);
    return result == KN_HOLE && job_pause(ctx, &job, &argv[0]) ? JS_EXCEPTION : result;
}

JSValue kn_regexp_run(JSContext *ctx, KnRegExpOperation operation, JSValue regexp, JSValue subject,
                      JSValue argument, uint32_t index) {
    uint32_t local[JOB_LOCAL_WORDS];
    const KnRegExpProgram *program = kn_regexp_program(ctx, regexp);
    if (KN_UNLIKELY(program->flags & KN_REGEXP_UNICODE)) {
        KnText text = kn_text(ctx, subject);
        index -= kn_splits_pair(&text, index);
    }
    Job job;
    job.match = (KnRegExpMatch){regexp, subject, JS_UNDEFINED, local};
    job.argument = argument;
    job.progress.operation = operation;
    job.progress.done = 0;
    job.progress.output.storage = JS_NULL;
    if (operation == KN_REGEXP_REPLACE)
        job.progress.output = (KnBuilder){.storage = kn_empty_string(ctx)};
    job.progress.matcher.pc = KN_MATCH_SEARCHING;
    job.progress.matcher.position = index;
    job.progress.matcher.capacity = JOB_LOCAL_WORDS;
    job.progress.matcher.sticky = program->flags & KN_REGEXP_STICKY && operation != KN_REGEXP_SPLIT;
    JOB_KEEP(job);
    if (KN_UNLIKELY(program->register_count > JOB_LOCAL_WORDS) && job_grow_memory(ctx, &job))
        return JS_EXCEPTION;
    JSValue result = job_work(ctx, &job);
    return KN_LIKELY(result != KN_HOLE) ? result : job_hand_to_library(ctx, &job);
}
