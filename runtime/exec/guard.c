#include "runtime/exec/guard.h"

#include "runtime/exec/courtesy.h"
#include "runtime/exec/team.h"
#include "runtime/exec/worker.h"

#include <errno.h>
#include <inttypes.h>
#include <sanitizer/asan_interface.h>
#include <ucontext.h>

enum { SIGNAL_STACK_BYTES = 256 << 10, NULL_PAGE_BYTES = 64 << 10, MAX_SEARCHED_WORDS = 2048 };

struct registers {
    uintptr_t pc, sp;
    uintptr_t link; /* Where the CPU keeps a return address in a register. */
};

static struct registers registers_of(const ucontext_t *context)
{
    const mcontext_t *machine = &context->uc_mcontext;
#if defined(__x86_64__)
    return (struct registers){ machine->gregs[REG_RIP], machine->gregs[REG_RSP] };
#elif defined(__aarch64__)
    return (struct registers){ machine->pc, machine->sp, machine->regs[30] };
#else
#error "The registers of this CPU are not known."
#endif
}

static const char *kind_of_access(const ucontext_t *context)
{
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_ERR] & 2 ? "a write to" : "a read of";
#else
    (void)context;
    return "an access to";
#endif
}

static bool in_stack_guard(const struct worker *worker, uintptr_t address)
{
    return stacks_guard_holds(&worker->main_stack, address) ||
           stacks_guard_holds(&worker->fiber_stacks, address);
}

/* In a function that the kernel called, such as memcpy, the nearest word on the stack that points
 * into the kernel's code is the way back. */
__attribute__((no_sanitize("address"))) static uintptr_t find_caller(const struct worker *worker,
                                                                     struct registers at)
{
    if (variant_has_code_at(job.variant, at.link))
        return at.link;
    const uintptr_t *end = stacks_end_of(&worker->fiber_stacks, at.sp);
    if (!end)
        end = stacks_end_of(&worker->main_stack, at.sp);
    if (!end || in_stack_guard(worker, at.sp))
        return 0;
    const uintptr_t *word = (const uintptr_t *)align_up(at.sp, sizeof *word);
    for (size_t searched = 0; word < end && searched < MAX_SEARCHED_WORDS; word++, searched++)
        if (variant_has_code_at(job.variant, *word) && *word != (uintptr_t)job.variant->entry)
            return *word;
    return 0;
}

static struct whereabouts locate(const struct worker *worker, const ucontext_t *context)
{
    if (!worker->unit)
        return (struct whereabouts){ 0 };
    struct registers at = context ? registers_of(context) : (struct registers){ 0 };
    if (variant_has_code_at(job.variant, at.pc))
        return whereabouts_of(worker->unit, variant_site_at(job.variant, at.pc));

    /* A unit that runs has perhaps just been given its turn, and is not on its own stack yet. */
    bool waits;
    uint32_t site = team_site_of(worker->unit, &waits);
    uintptr_t caller = waits ? 0 : find_caller(worker, at);
    return whereabouts_of(worker->unit, caller ? variant_site_at(job.variant, caller - 1) : site);
}

void guard_fail(const struct fault *fault)
{
    struct guard *guard = &this_worker->guard;
    guard_shield(this_worker);
    guard->fault = *fault;
    guard->escaped = true;
    fcontext_resume(NULL, guard->outside);
}

/* Does what KILN_SIGNAL_PARK asks of an exposed worker. `context` is NULL if that had to wait. */
static void attend(struct worker *worker, const ucontext_t *context)
{
    struct guard *guard = &worker->guard;
    do {
        guard->exposed = false;
        guard->interrupted = false;
        if (!worker_is_leased(worker))
            worker_park(worker);
        if (job_is_stopped())
            guard_fail(&(struct fault){ .where = locate(worker, context) });
        guard->exposed = true;
    } while (guard->interrupted);
}

void guard_expose(struct worker *worker)
{
    atomic_signal_fence(memory_order_seq_cst);
    worker->guard.exposed = true;
    if (worker->guard.interrupted)
        attend(worker, NULL);
    atomic_signal_fence(memory_order_seq_cst);
}

void guard_shield(struct worker *worker)
{
    atomic_signal_fence(memory_order_seq_cst);
    worker->guard.exposed = false;
    atomic_signal_fence(memory_order_seq_cst);
}

static void on_interrupt(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    struct worker *worker = this_worker;
    if (!worker)
        return;
    int saved_errno = errno;
    if (worker->guard.exposed)
        attend(worker, context);
    else
        worker->guard.interrupted = true;
    errno = saved_errno;
}

static void describe_bad_access(const struct worker *worker, const siginfo_t *info,
                                const ucontext_t *context, struct kiln_failure *failure)
{
    uintptr_t address = (uintptr_t)info->si_addr, sp = registers_of(context).sp;
    const char *access = kind_of_access(context);
    bool near_stack_pointer = address + executor.page_bytes - sp < 2 * executor.page_bytes;
    if (job.variant &&
        (in_stack_guard(worker, sp) || (in_stack_guard(worker, address) && near_stack_pointer)))
        KILN_FAIL(failure, STACK_OVERFLOW, "a unit needed more than its %" PRIu64 " bytes of stack",
                  job.variant->stack_bytes);
    else if (info->si_code == SI_KERNEL)
        KILN_FAIL(failure, MEMORY_FAULT, "an access through a wild or misaligned pointer");
    else if (address < NULL_PAGE_BYTES)
        KILN_FAIL(failure, MEMORY_FAULT, "%s address %#" PRIxPTR ", through a null pointer", access,
                  address);
    else if (info->si_signo == SIGBUS)
        KILN_FAIL(failure, MEMORY_FAULT,
                  "%s address %#" PRIxPTR ", which is misaligned or has no memory behind it",
                  access, address);
    else if (info->si_code == SEGV_ACCERR && job.variant &&
             address - job.variant->base < 2 * (job.variant->code_end - job.variant->base))
        KILN_FAIL(failure, MEMORY_FAULT, "%s address %#" PRIxPTR ", which is constant", access,
                  address);
    else
        KILN_FAIL(failure, MEMORY_FAULT,
                  "%s address %#" PRIxPTR ", which is outside the context's memory", access,
                  address);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    struct worker *worker = this_worker;
    if (!worker || !worker->guard.function || info->si_code <= 0) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
        return;
    }
    struct fault fault = { .where = locate(worker, context) };
    if (number == SIGSEGV || number == SIGBUS)
        describe_bad_access(worker, info, context, &fault.failure);
    else
        KILN_FAIL(&fault.failure, TRAP, "the kernel ran into %s",
                  number == SIGFPE ? "an arithmetic exception" : "an illegal instruction");
    if (worker->guard.exposed)
        guard_fail(&fault);
    stop_executor(&fault);
}

static void unblock_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

void guard_install(void)
{
    struct sigaction action = { .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART };
    sigfillset(&action.sa_mask);
    action.sa_sigaction = on_interrupt;
    sigaction(KILN_SIGNAL_PARK, &action, NULL);

    const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };
    action.sa_sigaction = on_fault;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigaction(faults[i], &action, NULL);
    courtesy_install();
    (void)signal(SIGPIPE, SIG_IGN);
    unblock_signals();
}

void guard_enrol(struct worker *worker)
{
    struct region stack = { 0 };
    if (!region_reserve(&stack, SIGNAL_STACK_BYTES) ||
        sigaltstack(&(stack_t){ .ss_sp = stack.data, .ss_size = stack.size }, NULL) < 0)
        die("cannot give a worker a stack for signals: %m");
    worker->guard.signal_stack = stack.data;
}

__attribute__((no_sanitize("address"))) static void enter(struct fcontext_transfer transfer)
{
    fcontext_arrive(transfer);
    struct guard *guard = &this_worker->guard;
    guard->function(this_worker, guard->data);
    fcontext_resume(NULL, guard->outside);
}

static void recover(struct worker *worker)
{
    struct guard *guard = &worker->guard;
    guard->escaped = false;
    ASAN_UNPOISON_MEMORY_REGION(guard->signal_stack, SIGNAL_STACK_BYTES);
    unblock_signals(); /* The way out may have led through a handler. */
    stop_job(&guard->fault);
    stacks_release(&worker->fiber_stacks);
    stacks_release(&worker->main_stack);
    stacks_reserve(&worker->main_stack, 1, 0);
}

void guard_run(struct worker *worker, guarded_function *function, void *data)
{
    struct guard *guard = &worker->guard;
    if (!stacks_reserve(&worker->main_stack, 1, job.variant ? job.variant->stack_bytes : 0) ||
        (job.equip && !job.equip(worker))) {
        struct fault fault = { 0 };
        KILN_FAIL(&fault.failure, NO_MEMORY, "the executor has no memory for this command");
        stop_job(&fault);
        return;
    }
    guard->function = function;
    guard->data = data;
    fcontext_start(&guard->outside, stacks_top(&worker->main_stack, 0), enter);
    guard->function = NULL;
    worker->unit = NULL;
    if (guard->escaped)
        recover(worker);
}
