/* A host has no pins, so its peripherals are those of the simulated board. */
#include <stdlib.h>

#include "kiln_io.h"

static void *allocate_board(void *host __attribute__((unused)), size_t size) {
    return calloc(1, size);
}

static void free_board(void *host __attribute__((unused)), void *memory) {
    free(memory);
}

const KilnIo kiln_host_io = {.allocate = allocate_board, .free = free_board};
