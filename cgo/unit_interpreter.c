/* The interpreter is a unit of its own, so that nothing else sways how it is compiled. */
#include "../vendor-c/engine/interpreter.c"
