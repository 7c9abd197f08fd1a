/* Fourier and cosine transforms, and a stencil. */
#include "bench/opencl/workload.h"

#include <complex.h>
#include <math.h>

enum { POINTS = 512 };

static void fft(const float complex *in, double complex *out, int count,
                const double complex *roots)
{
    int stride = POINTS / count, half = count / 2;
    if (count == 1) {
        *out = *in;
        return;
    }
    fft(in, out, half, roots);
    fft(in + stride, out + half, half, roots);
    for (int k = 0; k < half; k++) {
        double complex turned = out[k + half] * roots[k * stride];
        out[k + half] = out[k] - turned;
        out[k] += turned;
    }
}

static void fft_local(struct workload *work)
{
    int count = scale_count(work, 1 << 19, POINTS);
    const float complex *in = (void *)add_random_floats(work, 2 * count);
    float complex *out = add_output(work, count * sizeof *out, CLOSE_FLOATS);
    add_dimension(work, count / 2, POINTS / 2);
    double complex roots[POINTS], spectrum[POINTS];
    for (int k = 0; k < POINTS; k++)
        roots[k] = cexp(-2 * G_PI * I * k / POINTS);
    for (int first = 0; first < count; first += POINTS) {
        fft(in + first, spectrum, POINTS, roots);
        for (int k = 0; k < POINTS; k++)
            out[first + k] = (float complex)spectrum[k];
    }
}

static void fft_pass(struct workload *work)
{
    int span = 1024, half = scale_count(work, 1 << 20, span);
    const float complex *in = (void *)add_random_floats(work, 4 * half);
    float complex *twiddle = add_input(work, span * sizeof *twiddle);
    float complex *out = add_output(work, 2 * half * sizeof *out, CLOSE_FLOATS);
    add_int(work, span);
    add_dimension(work, half, 256);
    for (int k = 0; k < span; k++)
        twiddle[k] = (float complex)cexp(-G_PI * I * k / span);
    for (int i = 0; i < half; i++) {
        int k = i % span;
        out[2 * i - k] = in[i] + in[i + half] * twiddle[k];
        out[2 * i - k + span] = in[i] - in[i + half] * twiddle[k];
    }
}

static void dct8x8(struct workload *work)
{
    int width = 1920, height = scale_count(work, 1080, 8);
    const float *in = add_random_floats(work, width * height);
    float(*basis)[8] = add_input(work, 8 * sizeof *basis);
    float *out = add_output(work, width * height * sizeof *out, CLOSE_FLOATS);
    add_dimension(work, width, 8);
    add_dimension(work, height, 8);
    for (int u = 0; u < 8; u++)
        for (int k = 0; k < 8; k++)
            basis[u][k] = (float)(sqrt(u ? 0.25 : 0.125) * cos((2 * k + 1) * u * G_PI / 16));
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const float *block = in + (y - y % 8) * width + x - x % 8;
            float sum = 0;
            for (int k = 0; k < 64; k++)
                sum += block[k / 8 * width + k % 8] * basis[y % 8][k / 8] * basis[x % 8][k % 8];
            out[y * width + x] = sum;
        }
    }
}

static void heat3d(struct workload *work)
{
    int side = 128, depth = scale_count(work, 128, 4), plane = side * side;
    double *in = add_input(work, plane * depth * sizeof *in);
    double *out = add_output(work, plane * depth * sizeof *out, CLOSE_DOUBLES);
    add_int(work, side);
    add_int(work, depth);
    add_dimension(work, side, 16);
    add_dimension(work, side, 4);
    add_dimension(work, depth, 4);
    for (int i = 0; i < plane * depth; i++)
        out[i] = in[i] = g_rand_double(work->random);
    for (int z = 1; z < depth - 1; z++)
        for (int y = 1; y < side - 1; y++)
            for (int x = 1, i = z * plane + y * side + 1; x < side - 1; x++, i++)
                out[i] = in[i] / 4 + (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] +
                                      in[i - plane] + in[i + plane]) /
                                         8;
}

const struct benchmark transform_benchmarks[] = {
    { "fft_local", fft_local },
    { "fft_pass", fft_pass },
    { "dct8x8", dct8x8 },
    { "heat3d", heat3d },
    { NULL },
};
