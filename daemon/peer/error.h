/* An error or a finding as the daemon keeps it: shared by a sink, events and the history. */
#pragma once

#include "daemon/base/log.h"
#include "daemon/peer/account.h"

enum error_state { ERROR_UNREAD, ERROR_DELIVERED, ERROR_NEVER_READ };

struct error {
    Kiln__Error message; /* Its text is clean and bounded. */
    struct identity owner;
    int64_t time_us;
    enum error_state state;
    size_t charge;
    uint64_t marked_rows; /* Of rectangles that it has spoiled row by row. */
    struct error *cause;  /* Of a failed wait, or a repeat: the error that began it all. */
    bool repeats;         /* It only tells of its cause once more, and is not logged. */
};

/* The latest errors, or findings, of all clients. All zero is empty. */
struct history {
    GQueue errors;
};

/* A copy of what a client or an executor said. `fallback` replaces a code that means nothing. */
struct error *error_copy(const struct identity *owner, const Kiln__Error *message,
                         Kiln__Code fallback);
__attribute__((format(printf, 3, 4))) struct error *
error_new(const struct identity *owner, Kiln__Code code, const char *format, ...);
struct error *error_from_failure(const struct identity *owner, const struct kiln_failure *failure);
/* For a stream that waited for an event that `cause` made fail. */
struct error *error_new_dependent(const struct identity *owner, struct error *cause);
/* For a command that would have read what `cause` spoiled. `kernel` may be NULL. */
struct error *error_new_repeat(struct error *cause, uint64_t command, const char *kernel);

static inline struct error *error_first_cause(struct error *error)
{
    return error && error->cause ? error->cause : error;
}

/* Says which command is to blame. `kernel` may be NULL. */
void error_blame(struct error *error, uint32_t stream, uint64_t command, const char *kernel);

/* Both accept NULL. */
struct error *error_ref(struct error *error);
void error_unref(void *error);

/* Such as "memory-fault". The caller g_free()s it. */
char *error_code_name(Kiln__Code code);

struct log_subject identity_subject(const struct identity *identity);

/* Also logs it. */
void history_add(struct history *history, struct error *error);
void history_done(struct history *history);
