#define ATOM_ALIGN 16
static const char *atoms[] = {"", "-Infinity", "prototype", "constructor"};
