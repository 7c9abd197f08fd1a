/* The log: the journal if standard error leads there, else standard error. A thread writes it, so
 * a reader that stalls costs lines and never holds up the loop. */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <syslog.h>

/* Whom a line is about. Each field that is set becomes a journal field. */
struct log_subject {
    const char *client, *kernel, *code;
    uint64_t context, command;
    uint32_t stream;
    pid_t pid;
    uid_t uid;
};

/* Lines are dropped before this, and after log_stop(). If standard error is a file, it is emptied
 * whenever it has reached `file_bytes`, unless that is zero. */
void log_start(uint64_t file_bytes);
/* Gives the lines that are left a second to get out. */
void log_stop(void);

/* `subject` may be NULL. */
__attribute__((format(printf, 3, 4))) void log_line(int priority, const struct log_subject *subject,
                                                    const char *format, ...);
