/* Filters of pictures, mostly on bytes. */
#include "bench/opencl/workload.h"

#include <stdlib.h>

enum { WIDTH = 1920, HEIGHT = 1080 };

static void add_picture_range(struct workload *work, int height)
{
    add_int(work, WIDTH);
    add_int(work, height);
    add_dimension(work, WIDTH, 16);
    add_dimension(work, height, 16);
}

static void alpha_blend(struct workload *work)
{
    int pixels = WIDTH * scale_count(work, HEIGHT, 1);
    const uint8_t *top = add_random_bytes(work, 4 * pixels);
    const uint8_t *bottom = add_random_bytes(work, 4 * pixels);
    uint8_t *out = add_output(work, 4 * pixels, SAME_BYTES);
    add_int(work, pixels);
    add_dimension(work, pixels, 256);
    for (int i = 0; i < 4 * pixels; i++)
        out[i] = (top[i] * top[i | 3] + bottom[i] * (255 - top[i | 3]) + 127) / 255;
}

static void rgb_to_grey(struct workload *work)
{
    int pixels = WIDTH * scale_count(work, 4 * HEIGHT, 1);
    uint8_t(*rgb)[3] = add_random_bytes(work, pixels * sizeof *rgb);
    uint8_t *grey = add_output(work, pixels, SAME_BYTES);
    add_int(work, pixels);
    add_dimension(work, pixels, 256);
    for (int i = 0; i < pixels; i++)
        grey[i] = (77 * rgb[i][0] + 150 * rgb[i][1] + 29 * rgb[i][2] + 128) / 256;
}

static void motion_search(struct workload *work)
{
    int height = scale_count(work, HEIGHT, 16), pitch = WIDTH + 8;
    const uint8_t *frame = add_random_bytes(work, pitch * height);
    const uint8_t *before = add_random_bytes(work, pitch * (height + 8));
    uint32_t *sum = add_output(work, WIDTH * height / 4 * sizeof *sum, SAME_BYTES);
    add_int(work, pitch);
    add_dimension(work, WIDTH / 2, 8);
    add_dimension(work, height / 2, 8);
    for (int y = 0; y < height / 2; y++) {
        for (int x = 0; x < WIDTH / 2; x++, sum++) {
            int origin = y / 8 * 16 * pitch + x / 8 * 16, shift = y % 8 * pitch + x % 8;
            for (int row = 0; row < 16; row++)
                for (int i = origin + row * pitch, end = i + 16; i < end; i++)
                    *sum += abs(frame[i] - before[i + shift]);
        }
    }
}

static void sobel(struct workload *work)
{
    int height = scale_count(work, 2 * HEIGHT, 3);
    uint8_t(*in)[WIDTH] = add_random_bytes(work, height * sizeof *in);
    uint8_t(*out)[WIDTH] = add_output(work, height * sizeof *out, SAME_BYTES);
    add_picture_range(work, height);
    for (int y = 1; y < height - 1; y++) {
        for (int x = 1; x < WIDTH - 1; x++) {
            int across = 0, down = 0;
            for (int d = -1; d <= 1; d++) {
                across += (d ? 1 : 2) * (in[y + d][x + 1] - in[y + d][x - 1]);
                down += (d ? 1 : 2) * (in[y + 1][x + d] - in[y - 1][x + d]);
            }
            out[y][x] = MIN(abs(across) + abs(down), 255);
        }
    }
}

static uint8_t median_of_nine(const uint8_t window[9])
{
    uint8_t median = UINT8_MAX;
    for (int i = 0; i < 9; i++) {
        int not_above = 0;
        for (int j = 0; j < 9; j++)
            not_above += window[j] <= window[i];
        median = not_above >= 5 ? MIN(median, window[i]) : median;
    }
    return median;
}

static void median(struct workload *work)
{
    int height = scale_count(work, HEIGHT, 1);
    uint8_t(*in)[WIDTH] = add_random_bytes(work, height * sizeof *in);
    uint8_t(*out)[WIDTH] = add_output(work, height * sizeof *out, SAME_BYTES);
    add_picture_range(work, height);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < WIDTH; x++) {
            uint8_t window[9];
            for (int i = 0; i < 9; i++)
                window[i] =
                    in[CLAMP(y + i / 3 - 1, 0, height - 1)][CLAMP(x + i % 3 - 1, 0, WIDTH - 1)];
            out[y][x] = median_of_nine(window);
        }
    }
}

static void convolution(struct workload *work)
{
    enum { RADIUS = 3, TAPS = 2 * RADIUS + 1 };
    int height = scale_count(work, HEIGHT / 2, 1);
    float(*in)[WIDTH] = (void *)add_random_floats(work, WIDTH * height);
    const float *weights = add_random_floats(work, TAPS * TAPS);
    float(*out)[WIDTH] = add_output(work, height * sizeof *out, CLOSE_FLOATS);
    add_picture_range(work, height);
    for (int y = 0; y < height; y++) {
        for (int tap = 0; tap < TAPS * TAPS; tap++) {
            int from = y + tap / TAPS - RADIUS, dx = tap % TAPS - RADIUS;
            for (int x = MAX(-dx, 0); from >= 0 && from < height && x < WIDTH - MAX(dx, 0); x++)
                out[y][x] += weights[tap] * in[from][x + dx];
        }
    }
}

const struct benchmark image_benchmarks[] = {
    { "alpha_blend", alpha_blend },
    { "rgb_to_grey", rgb_to_grey },
    { "motion_search", motion_search },
    { "sobel", sobel },
    { "median", median },
    { "convolution", convolution },
    { NULL },
};
