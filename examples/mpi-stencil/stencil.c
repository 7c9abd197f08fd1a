/* Heat spreads over a plate whose rows are shared out among MPI ranks. Each rank is a client of its
 * node's daemon, and MPI moves the halo rows straight between their mapped buffers.
 *
 *   mpicc stencil.c $(pkg-config --cflags --libs kiln) -o stencil && mpirun -n 4 ./stencil */
#include <kiln.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 256, ROWS = 250, STEPS = 200 };

static const char diffuse_source[] =
    "__kernel void diffuse(__global const float *now, __global float *next)\n"
    "{\n"
    "    int columns = get_global_size(0), x = get_global_id(0);\n"
    "    int i = (get_global_id(1) + 1) * columns + x;\n"
    "    float left = x > 0 ? now[i - 1] : 0, right = x < columns - 1 ? now[i + 1] : 0;\n"
    "    next[i] = (left + right + now[i - columns] + now[i + columns]) / 4;\n"
    "}\n";

typedef float row[COLUMNS];

/* A rank's rows. Each buffer has a halo row before and after them, which is cold at the edge. */
struct strip {
    int rank, ranks, rows;
    kiln_context *context;
    kiln_stream *stream;
    kiln_kernel *kernel;
    kiln_buffer *now, *next;
};

static void check(kiln_code code)
{
    if (code != KILN_OK) {
        fputs(kiln_last_report()->text, stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static int first_row(int rank, int ranks)
{
    return rank * ROWS / ranks;
}

/* Waits for the launches so far. An error in one of them comes out here, in place of old data. */
static row *map_rows(const struct strip *strip)
{
    void *memory;
    check(kiln_map(strip->stream, strip->now, &memory));
    return memory;
}

static void open_strip(struct strip *strip)
{
    kiln_source source = { .size = sizeof source, .path = "diffuse.cl", .text = diffuse_source };
    kiln_module *module;
    kiln_program *program;
    check(kiln_context_open(NULL, &strip->context));
    check(kiln_stream_open(strip->context, &strip->stream));
    check(kiln_module_compile(&source, &module));
    check(kiln_program_load(strip->context, module, &program));
    kiln_module_release(module);
    check(kiln_program_kernel(program, "diffuse", &strip->kernel));

    int first = first_row(strip->rank, strip->ranks);
    strip->rows = first_row(strip->rank + 1, strip->ranks) - first;
    check(kiln_buffer_create(strip->context, (strip->rows + 2) * sizeof(row), &strip->now));
    check(kiln_buffer_create(strip->context, (strip->rows + 2) * sizeof(row), &strip->next));
    row *heat = map_rows(strip);
    for (int y = 0; y < strip->rows; y++)
        for (int x = 0; x < COLUMNS; x++)
            heat[y + 1][x] = ((first + y) / 32 + x / 32) % 2 ? 100 : 0;
}

static void exchange_halos(const struct strip *strip)
{
    int above = strip->rank > 0 ? strip->rank - 1 : MPI_PROC_NULL;
    int below = strip->rank < strip->ranks - 1 ? strip->rank + 1 : MPI_PROC_NULL;
    row *heat = map_rows(strip);
    MPI_Sendrecv(heat[1], COLUMNS, MPI_FLOAT, above, 0, heat[strip->rows + 1], COLUMNS, MPI_FLOAT,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(heat[strip->rows], COLUMNS, MPI_FLOAT, below, 0, heat[0], COLUMNS, MPI_FLOAT,
                 above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void submit_step(struct strip *strip)
{
    kiln_argument arguments[] = { { KILN_ARGUMENT_BUFFER, .buffer = strip->now },
                                  { KILN_ARGUMENT_BUFFER, .buffer = strip->next } };
    kiln_launch_options launch = { .size = sizeof launch,
                                   .dimensions = 2,
                                   .global_size = (uint64_t[]){ COLUMNS, strip->rows },
                                   .block = (uint64_t[]){ COLUMNS, 1 },
                                   .arguments = arguments,
                                   .argument_count = 2 };
    check(kiln_launch(strip->stream, strip->kernel, &launch));
    strip->now = arguments[1].buffer;
    strip->next = arguments[0].buffer;
}

/* Each row's sum comes from one rank, so the total does not depend on how many there are. */
static void report(const struct strip *strip)
{
    double own[ROWS] = { 0 }, all[ROWS], total = 0;
    row *heat = map_rows(strip);
    for (int y = 0; y < strip->rows; y++)
        for (int x = 0; x < COLUMNS; x++)
            own[first_row(strip->rank, strip->ranks) + y] += heat[y + 1][x] * heat[y + 1][x];
    MPI_Allreduce(own, all, ROWS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int y = 0; y < ROWS; y++)
        total += all[y];
    if (strip->rank == 0)
        printf("The mean square of the heat after %d steps is %.17g\n", STEPS,
               total / (ROWS * COLUMNS));
}

int main(int argc, char **argv)
{
    struct strip strip;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &strip.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &strip.ranks);
    if (strip.ranks > ROWS) {
        fprintf(stderr, "There are more ranks than the %d rows.\n", ROWS);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    open_strip(&strip);
    for (int step = 0; step < STEPS; step++) {
        exchange_halos(&strip);
        submit_step(&strip);
    }
    report(&strip);
    check(kiln_context_close(strip.context));
    MPI_Finalize();
    return EXIT_SUCCESS;
}
