/* Eight threads share a context, a kernel and a stream. This is a plain program, since Criterion
 * does not start under ThreadSanitizer. Its argument is the path of kernels.cl. */
#include "kiln.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 30, WORDS = 256 };

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            (void)fprintf(stderr, "line %d: %s\n%s", __LINE__, #condition,                         \
                          kiln_last_report()->text);                                               \
            _Exit(1);                                                                              \
        }                                                                                          \
    } while (0)
#define OK(call) CHECK((call) == KILN_OK)

static kiln_context *context;
static kiln_module *module;
static kiln_kernel *add;
static kiln_stream *shared_stream, *posting_stream;
static kiln_buffer *shared_sum, *posted_sum;
static atomic_int callbacks;

static void submit_add(kiln_stream *stream, kiln_kernel *kernel, kiln_buffer *buffer,
                       uint32_t amount)
{
    kiln_argument arguments[] = { { KILN_ARGUMENT_BUFFER, .buffer = buffer },
                                  { .value = &amount, .size = sizeof amount } };
    kiln_launch_options options = { sizeof options, 1, .global_size = (uint64_t[]){ WORDS },
                                    .arguments = arguments, .argument_count = 2 };
    OK(kiln_launch(stream, kernel, &options));
}

static kiln_code count_step(void *unused, bool skipped)
{
    (void)unused;
    callbacks += !skipped;
    return KILN_OK;
}

static void count_notice(void *unused, const kiln_error *cause)
{
    count_step(unused, cause);
}

static void play_round(kiln_kernel *own_add, uint32_t round)
{
    kiln_stream *stream;
    kiln_buffer *buffer;
    kiln_event *gate, *done;
    uint32_t words[WORDS] = { round };
    OK(kiln_stream_open(context, &stream));
    OK(kiln_buffer_create(context, sizeof words, &buffer));
    CHECK(kiln_buffer_at(context, kiln_buffer_address(buffer) + 5) == buffer);
    OK(kiln_event_create(context, &gate));
    OK(kiln_stream_wait_event(stream, gate));
    OK(kiln_write(stream, buffer, 0, words, sizeof words));
    submit_add(stream, round % 2 ? add : own_add, buffer, 1);
    OK(kiln_host_step(stream, count_step, NULL));
    OK(kiln_event_record(stream, &done));
    OK(kiln_event_notify(done, count_notice, NULL));
    OK(kiln_stream_wait_event(shared_stream, done));
    submit_add(shared_stream, add, shared_sum, 1);
    OK(kiln_event_complete(gate, NULL));
    OK(kiln_event_wait(done));
    OK(kiln_read(stream, buffer, 0, words, sizeof words));
    CHECK(words[0] == round + 1 && words[WORDS - 1] == 1);

    /* On a stream that has caught up, these are posted. */
    for (int i = 0; i < 20; i++) {
        kiln_event *posted;
        uint64_t time_ns;
        submit_add(stream, add, buffer, 1);
        submit_add(posting_stream, add, posted_sum, 1);
        OK(kiln_event_record(posting_stream, &posted));
        OK(i % 4 == 0   ? kiln_event_time(posted, &time_ns)
           : i % 4 == 1 ? kiln_event_wait(posted)
           : i == 18    ? kiln_stream_wait_event(stream, posted)
                        : KILN_OK);
        kiln_event_release(posted);
    }

    /* A read takes its place in the shared stream, so it never sees half a launch. */
    OK(kiln_read(shared_stream, shared_sum, 0, words, sizeof words));
    CHECK(words[0] > round && words[0] == words[WORDS - 1]);

    kiln_buffer_free(buffer);
    submit_add(stream, add, buffer, 1);
    CHECK(kiln_stream_close(stream) == KILN_ERROR_INVALID);
    CHECK(kiln_last_report()->error_count == 1);
    kiln_event_release(gate);
    kiln_event_release(done);
}

static void *play(void *unused)
{
    kiln_program *program;
    kiln_kernel *own_add;
    OK(kiln_program_load(context, module, &program));
    OK(kiln_program_kernel(program, "add", &own_add));
    for (uint32_t round = 0; round < ROUNDS; round++)
        play_round(own_add, round);
    kiln_program_release(program);
    return unused;
}

int main(int argc, char **argv)
{
    kiln_program *program;
    CHECK(argc == 2);
    OK(kiln_module_compile(&(kiln_source){ .size = sizeof(kiln_source), .path = argv[1] },
                           &module));
    OK(kiln_context_open(NULL, &context));
    OK(kiln_program_load(context, module, &program));
    OK(kiln_program_kernel(program, "add", &add));
    OK(kiln_stream_open(context, &shared_stream));
    OK(kiln_buffer_create(context, WORDS * sizeof(uint32_t), &shared_sum));
    OK(kiln_stream_open(context, &posting_stream));
    OK(kiln_buffer_create(context, WORDS * sizeof(uint32_t), &posted_sum));

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, play, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    uint32_t sum;
    OK(kiln_read(posting_stream, posted_sum, 0, &sum, sizeof sum));
    CHECK(sum == THREADS * ROUNDS * 20);
    OK(kiln_read(shared_stream, shared_sum, 0, &sum, sizeof sum));
    OK(kiln_context_close(context));
    kiln_module_release(module);
    CHECK(sum == THREADS * ROUNDS && callbacks == 2 * THREADS * ROUNDS);
    return 0;
}
