/* A project's C runs in this process. Go would report a crash in it with the stack of every
 * goroutine, and would end without flushing what it has printed. */
#define _GNU_SOURCE

#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

static struct sigaction go_actions[NSIG];
extern const char __executable_start[], etext[];

/* NULL on a machine for which this is not known. */
static const char *faulting_instruction(const ucontext_t *context __attribute__((unused))) {
#if defined __x86_64__
    return (const char *)context->uc_mcontext.gregs[REG_RIP];
#elif defined __i386__
    return (const char *)context->uc_mcontext.gregs[REG_EIP];
#elif defined __aarch64__
    return (const char *)context->uc_mcontext.pc;
#else
    return NULL;
#endif
}

static void on_fault(int signal, siginfo_t *cause, void *context) {
    const char *instruction = faulting_instruction(context);
    Dl_info place;
    if ((instruction >= __executable_start && instruction < etext) ||
        !dladdr(instruction, &place)) {
        go_actions[signal].sa_sigaction(signal, cause, context);
        return;
    }
    dprintf(STDERR_FILENO,
            "kiln: your native code crashed%s%s: %s\nTo see the line: addr2line -f -e '%s' %#tx\n",
            place.dli_sname ? " in " : "", place.dli_sname ? place.dli_sname : "",
            strsignal(signal), place.dli_fname, instruction - (const char *)place.dli_fbase);
    _exit(1);
}

void kiln_host_prepare_for_natives(void) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        /* Go's own handler needs the mask and the flags that it chose. */
        sigaction(faults[i], NULL, &go_actions[faults[i]]);
        struct sigaction action = go_actions[faults[i]];
        action.sa_sigaction = on_fault;
        sigaction(faults[i], &action, NULL);
    }
    setvbuf(stdout, NULL, _IONBF, 0);
}
