/* The fields of a generator, which library/generator.ts shares. */
#ifndef KN_GENERATOR_H
#define KN_GENERATOR_H

enum {
    /* Undefined once the generator has finished. */
    KN_GENERATOR_COROUTINE,
    /* Undefined outside yield*. Within it: null until the iterable is opened; then a generator with
     * the original `next`, or an iterator record; at the end, the state in which the body goes on.
     */
    KN_GENERATOR_DELEGATE,
    /* Undefined unless it is running; then the generator that delegates to it, or null. */
    KN_GENERATOR_RESUMER,
};

#endif
