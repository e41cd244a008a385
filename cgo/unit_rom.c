/* What romgen generates. */
#include "../vendor-c/generated/rom_generated.c"
