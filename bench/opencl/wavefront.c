/* Dynamic programming, in which each cell waits for its neighbours. */
#include "bench/opencl/workload.h"

enum { LONGEST = 64 };

struct scoring {
    int match, mismatch, gap;
};

static int best_score(const uint8_t *left, int rows, const uint8_t *right, int columns,
                      struct scoring scoring)
{
    int score[LONGEST + 1][LONGEST + 1];
    for (int i = 0; i <= LONGEST; i++)
        score[0][i] = score[i][0] = i * scoring.gap;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            int paired = score[i][j] + (left[i] == right[j] ? scoring.match : scoring.mismatch);
            int gapped = MAX(score[i][j + 1], score[i + 1][j]) + scoring.gap;
            score[i + 1][j + 1] = MAX(paired, gapped);
        }
    }
    return score[rows][columns];
}

static void alignment(struct workload *work)
{
    int pairs = scale_count(work, 1200, 1), length = LONGEST;
    const uint8_t *left = add_random_letters(work, pairs * length, 4);
    const uint8_t *right = add_random_letters(work, pairs * length, 4);
    int *scores = add_output(work, pairs * sizeof *scores, SAME_BYTES);
    add_dimension(work, pairs * length, length);
    for (int i = 0; i < pairs; i++)
        scores[i] = best_score(left + i * length, length, right + i * length, length,
                               (struct scoring){ 3, -1, -2 });
}

static void edit_distance(struct workload *work)
{
    int count = scale_count(work, 1 << 15, 128), longest = 24;
    const uint8_t *query = add_random_letters(work, longest, 8);
    const uint8_t *words = add_random_letters(work, count * longest, 8);
    int *lengths = add_input(work, count * sizeof *lengths);
    int *distances = add_output(work, count * sizeof *distances, SAME_BYTES);
    add_dimension(work, count, 128);
    for (int i = 0; i < count; i++) {
        lengths[i] = longest - random_below(work, longest / 2);
        distances[i] = -best_score(words + i * longest, lengths[i], query, longest,
                                   (struct scoring){ 0, -1, -1 });
    }
}

static void shortest_path(struct workload *work)
{
    int columns = scale_count(work, 200000, 1), rows = 21, strip = 256;
    int *cost = add_input(work, rows * columns * sizeof *cost);
    int *totals = add_output(work, columns * sizeof *totals, SAME_BYTES);
    add_int(work, columns);
    add_int(work, rows);
    int valid = strip - 2 * (rows - 1);
    add_dimension(work, (columns + valid - 1) / valid * strip, strip);
    for (int row = 0; row < rows; row++) {
        for (int x = 0, left = INT_MAX; x < columns; x++) {
            int right = x + 1 < columns ? totals[x + 1] : INT_MAX, sides = MIN(left, right);
            left = totals[x];
            cost[row * columns + x] = random_below(work, 10);
            totals[x] = MIN(sides, totals[x]) + cost[row * columns + x];
        }
    }
}

const struct benchmark wavefront_benchmarks[] = {
    { "alignment", alignment },
    { "edit_distance", edit_distance },
    { "shortest_path", shortest_path },
    { NULL },
};
