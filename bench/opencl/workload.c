#include "bench/opencl/workload.h"

#include <math.h>

static struct argument *add(struct workload *work, enum role role, size_t size)
{
    g_assert(work->argument_count < G_N_ELEMENTS(work->arguments));
    struct argument *argument = &work->arguments[work->argument_count++];
    *argument = (struct argument){ role, size, role == ROLE_LOCAL ? NULL : g_malloc0(size) };
    return argument;
}

void *add_input(struct workload *work, size_t size)
{
    return add(work, ROLE_INPUT, size)->data;
}

void *add_output(struct workload *work, size_t size, enum comparison comparison)
{
    struct argument *argument = add(work, ROLE_OUTPUT, size);
    argument->comparison = comparison;
    return argument->data;
}

void *add_random_bytes(struct workload *work, size_t size)
{
    uint8_t *bytes = add_input(work, size);
    for (size_t i = 0; i < size; i += sizeof(guint32))
        memcpy(bytes + i, &(guint32){ g_rand_int(work->random) }, MIN(sizeof(guint32), size - i));
    return bytes;
}

uint8_t *add_random_letters(struct workload *work, size_t count, int bound)
{
    uint8_t *letters = add_random_bytes(work, count);
    for (size_t i = 0; i < count; i++)
        letters[i] %= bound;
    return letters;
}

float *add_random_floats(struct workload *work, size_t count)
{
    float *floats = add_input(work, count * sizeof *floats);
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)(int32_t)g_rand_int(work->random) * 0x1p-31f;
    return floats;
}

void add_int(struct workload *work, int32_t value)
{
    *(int32_t *)add(work, ROLE_VALUE, sizeof value)->data = value;
}

void add_float(struct workload *work, float value)
{
    *(float *)add(work, ROLE_VALUE, sizeof value)->data = value;
}

void add_local(struct workload *work, size_t size)
{
    add(work, ROLE_LOCAL, size);
}

void add_dimension(struct workload *work, size_t items, size_t group)
{
    work->global[work->dimensions] = (items + group - 1) / group * group;
    work->local[work->dimensions++] = group;
}

int scale_count(const struct workload *work, int count, int multiple)
{
    return (int)ceil(count * work->scale / multiple) * multiple;
}

int random_below(struct workload *work, int bound)
{
    return g_rand_int_range(work->random, 0, bound);
}

static bool is_close(double result, double expected, double tolerance)
{
    return fabs(result - expected) <= tolerance * (1 + fabs(expected));
}

size_t first_wrong_byte(const struct argument *output, const void *result)
{
    static const size_t steps[] = { 1, sizeof(float), sizeof(double) };
    size_t at = 0;
    for (; at < output->size; at += steps[output->comparison]) {
        const void *got = (const char *)result + at, *wanted = (const char *)output->data + at;
        if (output->comparison == SAME_BYTES ? *(const char *)got != *(const char *)wanted
            : output->comparison == CLOSE_FLOATS
                ? !is_close(*(const float *)got, *(const float *)wanted, 2e-4)
                : !is_close(*(const double *)got, *(const double *)wanted, 1e-12))
            break;
    }
    return at;
}

void workload_clear(struct workload *work)
{
    for (unsigned i = 0; i < work->argument_count; i++)
        g_free(work->arguments[i].data);
    g_rand_free(work->random);
}
