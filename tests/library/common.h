/* What the library's tests share: the kernels of kernels.cl, and the daemon's view of things. */
#pragma once

#include "tests/support/fixture.h"

#include <glib.h>
#include <inttypes.h>
#include <jansson.h>

#define assert_fails(call, code)                                                                   \
    do {                                                                                           \
        kiln_code got_ = (call);                                                                   \
        cr_assert_eq(got_, (code), "%s gave '%s', not '%s': %s", #call, kiln_code_name(got_),      \
                     kiln_code_name(code), got_ ? kiln_last_report()->text : "");                  \
    } while (0)

#define assert_mentions(text, part)                                                                \
    cr_assert_not_null(strstr((text), (part)), "'%s' is not in: %s", (part), (text))

/* Compiled once. A forked child may load it too. */
kiln_module *test_module(void);
kiln_kernel *test_kernel(const char *name);
/* Makes no assertion, so a child or a thread may call it. */
kiln_code load_test_kernel(kiln_context *context, const char *name, kiln_kernel **ret);

/* Submits `add` over the first `count` words. */
kiln_code submit_add(kiln_stream *stream, kiln_kernel *add, kiln_buffer *buffer, uint64_t count,
                     uint32_t amount);
/* Adds to the buffer's first word. */
void add_to(kiln_stream *stream, kiln_buffer *buffer, uint32_t amount);
uint32_t first_word(kiln_stream *stream, kiln_buffer *buffer);

kiln_stream *open_stream(void);
/* Holds the stream until the result is completed. */
kiln_event *hold(kiln_stream *stream);
/* Puts a KILN_ERROR_LIMIT in the stream's sink. */
void submit_refusal(kiln_stream *stream);
/* Waits until the stream's commands have ended, without draining it. */
void await_idle(kiln_stream *stream);
/* Returns once the kernel runs. Setting the result's first word ends it. */
volatile uint32_t *start_endless_kernel(kiln_stream *stream);

json_t *daemon_status(void);
/* The value at a path of keys and indices, such as "clients.0.pid", or NULL. */
json_t *json_at(json_t *root, const char *path);

size_t count_descriptors(pid_t process);

/* Forks a child that exits with what `run` returns. */
pid_t spawn_child(int (*run)(void *data), void *data);
