/* The event loop and its modules. */
#include "../vendor-c/runtime/app.c"
#include "../vendor-c/runtime/configure.c"
#include "../vendor-c/runtime/module_apps.c"
#include "../vendor-c/runtime/module_crypto.c"
#include "../vendor-c/runtime/module_fs.c"
#include "../vendor-c/runtime/module_sys.c"
#include "../vendor-c/runtime/natives.c"
#include "../vendor-c/runtime/scheduler.c"
