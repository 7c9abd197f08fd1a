#include "client/lib/module/compiler.h"

#include "client/lib/descriptor.h"
#include "client/lib/installation.h"
#include "client/lib/module/files.h"
#include "client/lib/report.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* Others, such as CPATH, would change the result behind the cache's back. */
static const char *const passed_variables[] = { "PATH=", "LD_LIBRARY_PATH=", "KILN_DEBUG=",
                                                "ASAN_OPTIONS=", "UBSAN_OPTIONS=" };
enum { PASSED_VARIABLES = sizeof passed_variables / sizeof *passed_variables };

/* Files and not pipes: a pipe's end would never come if another thread forked meanwhile. */
struct channels {
    int request, reply, errors;
};

static int memory_file(void)
{
    return kiln_move_descriptor_up(memfd_create("kiln-compile", MFD_CLOEXEC));
}

static void choose_environment(char *chosen[PASSED_VARIABLES + 1])
{
    for (size_t i = 0; i < PASSED_VARIABLES; i++) {
        char **variable = environ;
        while (variable && *variable &&
               strncmp(*variable, passed_variables[i], strlen(passed_variables[i])) != 0)
            variable++;
        if (variable && *variable)
            *chosen++ = *variable;
    }
    *chosen = NULL;
}

/* Returns an errno value. */
static int spawn(char *program, struct channels channels, pid_t *ret)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channels.request, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channels.reply, STDOUT_FILENO);
    if (!getenv("KILN_DEBUG"))
        posix_spawn_file_actions_adddup2(&actions, channels.errors, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    char *environment[PASSED_VARIABLES + 1];
    choose_environment(environment);
    int error =
        posix_spawn(ret, program, &actions, &attributes, (char *[]){ program, NULL }, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Such an end says nothing about the job. */
static bool was_interrupted(int status)
{
    int cause = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return cause == SIGINT || cause == SIGTERM || cause == SIGHUP || cause == SIGQUIT;
}

static kiln_code report_crash(int errors, int status)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGVTALRM)
        return kiln_report_fail(KILN_ERROR_BUILD, "it takes too long to vectorise");
    char said[512] = "";
    if (pread(errors, said, sizeof said - 1, 0) > 0)
        said[strcspn(said, "\n")] = '\0';
    return kiln_report_fail(
        was_interrupted(status) ? KILN_ERROR_SYSTEM : KILN_ERROR_BUILD,
        "Kiln's compiler ended without an answer%s%s%s%s", WIFSIGNALED(status) ? ": " : "",
        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "", *said ? ": " : "", said);
}

static kiln_code run(const Kiln__CompileRequest *request, Kiln__CompileReply **ret,
                     bool *ret_crashed)
{
    KILN_AUTO_CLOSE int input = memory_file();
    KILN_AUTO_CLOSE int output = memory_file();
    KILN_AUTO_CLOSE int errors = memory_file();
    size_t size;
    KILN_AUTO_FREE uint8_t *question = kiln_pack(&request->base, &size);
    KILN_AUTO_FREE char *program = kiln_installed_file(KILN_LIBEXECDIR "/kiln-compile");
    if (input < 0 || output < 0 || errors < 0 || !question || !program ||
        !kiln_write_whole(input, question, size))
        return kiln_report_errno("cannot prepare a job for the compiler");
    pid_t child;
    if ((errno = spawn(program, (struct channels){ input, output, errors }, &child)))
        return kiln_report_errno("cannot run the compiler %s", program);

    /* The program may reap the child itself, so only the reply tells how it went. */
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    KILN_AUTO_FREE uint8_t *answer = kiln_read_whole(output, INT_MAX, &size);
    if (!answer)
        return kiln_report_errno("cannot read the compiler's answer");
    KILN_AUTO(kiln_reply) Kiln__CompileReply *reply =
        kiln__compile_reply__unpack(NULL, size, answer);
    if (!reply || !reply->complete) {
        *ret_crashed = !was_interrupted(status);
        return report_crash(errors, status);
    }
    *ret = KILN_STEAL(reply);
    return KILN_OK;
}

kiln_code kiln_ask_compiler(const Kiln__CompileRequest *request, XXH128_hash_t key,
                            Kiln__CompileReply **ret, bool *ret_crashed)
{
    if ((*ret = kiln_cache_find(key)))
        return KILN_OK;
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    KILN_AUTO(kiln_reply) Kiln__CompileReply *reply = NULL;
    kiln_code code = run(request, &reply, ret_crashed);
    if (code)
        return code;
    /* A compiler's messages end their lines; a sentence does not. */
    size_t length = strlen(reply->text);
    if (reply->code && length > 0 && reply->text[length - 1] == '\n')
        return kiln_report_text((kiln_code)reply->code, reply->text);
    if (reply->code)
        return kiln_report_fail((kiln_code)reply->code, "%s", reply->text);
    kiln_cache_store(key, reply, started);
    *ret = KILN_STEAL(reply);
    return KILN_OK;
}
