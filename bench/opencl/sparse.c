/* Kernels that follow lists of indices. */
#include "bench/opencl/workload.h"

struct graph {
    const int *start, *target;
};

/* Mostly near `from`, as in a mesh whose vertices were ordered well. */
static int random_neighbour(struct workload *work, int from, int count)
{
    if (random_below(work, 16) == 0)
        return random_below(work, count);
    int near = from + random_below(work, 1024) - 512;
    return CLAMP(near, 0, count - 1);
}

static struct graph add_graph(struct workload *work, int vertices, int mean_degree)
{
    int *start = add_input(work, (vertices + 1) * sizeof *start);
    for (int v = 0; v < vertices; v++)
        start[v + 1] = start[v] + 1 + random_below(work, 2 * mean_degree - 1);
    int *target = add_input(work, start[vertices] * sizeof *target);
    for (int v = 0; v < vertices; v++)
        for (int e = start[v]; e < start[v + 1]; e++)
            target[e] = random_neighbour(work, v, vertices);
    return (struct graph){ start, target };
}

static void add_csr_product(struct workload *work, int rows, int mean_length)
{
    struct graph matrix = add_graph(work, rows, mean_length);
    const float *value = add_random_floats(work, matrix.start[rows]);
    const float *x = add_random_floats(work, rows);
    float *y = add_output(work, rows * sizeof *y, CLOSE_FLOATS);
    add_int(work, rows);
    for (int row = 0; row < rows; row++)
        for (int i = matrix.start[row]; i < matrix.start[row + 1]; i++)
            y[row] += value[i] * x[matrix.target[i]];
}

static void spmv_scalar(struct workload *work)
{
    int rows = scale_count(work, 200000, 1);
    add_csr_product(work, rows, 12);
    add_dimension(work, rows, 128);
}

static void spmv_vector(struct workload *work)
{
    int rows = scale_count(work, 30000, 1);
    add_csr_product(work, rows, 80);
    add_dimension(work, 32 * rows, 128);
}

static void spmv_ell(struct workload *work)
{
    int rows = scale_count(work, 150000, 1), width = 16;
    int *column = add_input(work, width * rows * sizeof *column);
    const float *value = add_random_floats(work, width * rows), *x = add_random_floats(work, rows);
    float *y = add_output(work, rows * sizeof *y, CLOSE_FLOATS);
    add_int(work, rows);
    add_int(work, width);
    add_dimension(work, rows, 256);
    for (int row = 0; row < rows; row++) {
        int length = width - random_below(work, 6);
        for (int k = 0, i = row; k < width; k++, i += rows) {
            column[i] = k < length ? random_neighbour(work, row, rows) : -1;
            y[row] += k < length ? value[i] * x[column[i]] : 0;
        }
    }
}

static void bfs_step(struct workload *work)
{
    int vertices = scale_count(work, 600000, 1), level = 2;
    struct graph graph = add_graph(work, vertices, 6);
    const uint8_t *depth = add_random_letters(work, vertices, 5);
    uint8_t *reached = add_output(work, vertices, SAME_BYTES);
    add_int(work, level);
    add_int(work, vertices);
    add_dimension(work, vertices, 256);
    for (int v = 0; v < vertices; v++)
        for (int e = graph.start[v]; depth[v] == level && e < graph.start[v + 1]; e++)
            reached[graph.target[e]] = depth[graph.target[e]] > level;
}

static void lennard_jones(struct workload *work)
{
    int atoms = scale_count(work, 40000, 128), listed = 48;
    float cutoff_squared = 2.5f;
    float(*position)[4] = (void *)add_random_floats(work, 4 * atoms);
    int *neighbours = add_input(work, listed * atoms * sizeof *neighbours);
    float(*force)[4] = add_output(work, atoms * sizeof *force, CLOSE_FLOATS);
    add_int(work, atoms);
    add_int(work, listed);
    add_float(work, cutoff_squared);
    add_dimension(work, atoms, 128);

    /* On a lattice, distances are exact, so rounding takes no pair across the cut-off. */
    for (int i = 0; i < atoms; i++)
        for (int axis = 0; axis < 3; axis++)
            position[i][axis] = (float)(int)(position[i][axis] * 256) / 256;
    for (int n = 0; n < listed * atoms; n++) {
        int i = n % atoms, j = neighbours[n] = random_neighbour(work, i, atoms);
        float d[3], r2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            d[axis] = position[i][axis] - position[j][axis];
            r2 += d[axis] * d[axis];
        }
        float inverse2 = 1 / (r2 + 1), inverse6 = inverse2 * inverse2 * inverse2;
        for (int axis = 0; r2 < cutoff_squared && axis < 3; axis++)
            force[i][axis] += d[axis] * inverse2 * inverse6 * (48 * inverse6 - 24);
    }
}

const struct benchmark sparse_benchmarks[] = {
    { "spmv_scalar", spmv_scalar }, { "spmv_vector", spmv_vector },     { "spmv_ell", spmv_ell },
    { "bfs_step", bfs_step },       { "lennard_jones", lennard_jones }, { NULL },
};
