#include "tests/daemon/native.h"

#include "proto/ring.h"
#include "runtime/device/abi.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

kiln_entry_function kiln_entry;

static const char forgery[] = "\nkilnd: forged \033[2J\n";

static void *spin(void *data)
{
    for (_Atomic uint32_t *word = data; *word == 1;)
        continue;
    return NULL;
}

static void start_spinners(void *word, uint32_t count)
{
    for (pthread_t thread; count > 0; count--)
        pthread_create(&thread, NULL, spin, word);
}

static uint32_t brood;

static void *breed(void *data)
{
    for (_Atomic uint32_t *word = data; *word != 1;)
        usleep(5000);
    start_spinners(data, brood);
    return NULL;
}

static void spin_deaf(_Atomic uint32_t *word)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    *word = 1;
    spin((void *)word);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static uint32_t pinned_cpu(void)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0 && CPU_COUNT(&set) == 1)
        for (uint32_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &set))
                return cpu;
    return UINT32_MAX;
}

void kiln_entry(struct kiln_unit *unit, uint32_t count)
{
    (void)count;
    const struct kiln_grid *grid = unit->block->grid;
    const struct native_arguments *arguments = grid->arguments;
    _Atomic uint32_t *word = arguments->word;
    uint32_t value = arguments->value;
    switch (arguments->action) {
    case NATIVE_ADD:
        *word += value;
        break;
    case NATIVE_NOTE_CPU:
        *word = pinned_cpu();
        break;
    case NATIVE_FAULT:
        *(volatile uint32_t *)(uintptr_t)(value + 64) = 1;
        break;
    case NATIVE_PRINT:
        for (uint32_t line = 0; line < value; line++)
            grid->services->print(unit, "a line of thirty-two characters\n", arguments);
        break;
    case NATIVE_SPIN:
        atomic_compare_exchange_strong(word, &(uint32_t){ 0 }, 1);
        spin((void *)word);
        break;
    case NATIVE_SPIN_DEAF:
        spin_deaf(word);
        break;
    case NATIVE_LINGER:
        *word = 1;
        start_spinners((void *)word, value);
        break;
    case NATIVE_EXIT:
        ++*word;
        _exit(value);
    case NATIVE_BABBLE:
        if (write(KILN_FD_ORDERS, (uint32_t[]){ value, 0 }, 8) > 0)
            spin_deaf(word);
        break;
    case NATIVE_HOARD: {
        size_t size = value * KILN_MIB;
        char *hoard = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(hoard, size, MADV_HUGEPAGE);
        for (size_t offset = 0; offset < size; offset += 4096)
            hoard[offset] = 1;
        spin_deaf(word);
        break;
    }
    case NATIVE_BREED:
        brood = value;
        pthread_create(&(pthread_t){ 0 }, NULL, breed, (void *)word);
        break;
    case NATIVE_FORGE_LOG:
        _exit(write(STDERR_FILENO, forgery, sizeof forgery - 1) > 0);
    default:
        break;
    }
}
