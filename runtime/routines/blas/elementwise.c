#include "runtime/routines/blas/elementwise.h"

#include "runtime/routines/blas/openblas.h"
#include "runtime/routines/scratch.h"

#include <string.h>
#include <sys/param.h>

/* Two such squares of the widest type fit the second cache. */
enum { SQUARE_SIDE = 128 };

enum { LEFT = 0 };

/* With a factor of zero, the matrix need not exist. */
static struct view scaled(const struct tile *tile, const struct kiln_blas_operand *matrix,
                          uint32_t trans, const double *factor, struct box box)
{
    struct view copy = tile_temporary(tile, box.rows, box.columns);
    struct box stored = as_stored(box, trans);
    if (is_zero(tile, factor))
        memset(copy.data, 0, box.rows * box.columns * KILN_BLAS_BYTES(tile->type));
    else
        CALL(tile->type, omatcopy, "C", TRANS(trans), &stored.rows, &stored.columns, factor,
             VIEW(tile_part(tile, matrix, stored)), VIEW(copy));
    return copy;
}

static void add_square(const struct tile *tile, struct box box)
{
    const struct kiln_blas_request *request = tile->request;
    struct view sum = scaled(tile, &request->a, request->trans, tile->alpha, box);
    if (!is_zero(tile, tile->beta)) {
        struct view term = scaled(tile, &request->b, request->trans_b, tile->beta, box);
        CALL(tile->type, axpy, INT(box.rows * box.columns), NUMBER(tile->type, 1), term.data,
             INT(1), sum.data, INT(1));
    }
    tile_store(tile, &request->c, box, sum);
    scratch_rewind(sum.data);
}

void add_matrices(const struct tile *tile)
{
    struct box box = tile->box;
    for (int64_t j = 0; j < box.columns; j += SQUARE_SIDE)
        for (int64_t i = 0; i < box.rows; i += SQUARE_SIDE)
            add_square(tile,
                       (struct box){ box.row + i, box.column + j, MIN(box.rows - i, SQUARE_SIDE),
                                     MIN(box.columns - j, SQUARE_SIDE) });
}

#define SCALE_PARTS(type)                                                                          \
    type factor[2];                                                                                \
    memcpy(factor, tile->alpha, sizeof factor);                                                    \
    for (int i = 0; i < tile->box.columns; i++) {                                                  \
        type *number = (type *)x.data + (int64_t)i * x.step * parts, real = number[0];             \
        if (has_complex_factor) {                                                                  \
            number[0] = factor[0] * real - factor[1] * number[1];                                  \
            number[1] = factor[0] * number[1] + factor[1] * real;                                  \
        } else {                                                                                   \
            for (int part = 0; part < parts; part++)                                               \
                number[part] *= factor[0];                                                         \
        }                                                                                          \
    }

/* OpenBLAS 0.3.21 leaves out the products with a part of the factor that is zero, and so loses NaNs
 * and signs. */
void scale_vector(const struct tile *tile, struct view x)
{
    enum kiln_blas_type real_work = real_type(tile->type);
    struct tile of_reals = { .type = real_work };
    const int parts = is_complex(tile->type) ? 2 : 1;
    bool has_complex_factor = is_complex(tile->request->alpha.type);
    const void *imaginary = (const char *)tile->alpha + KILN_BLAS_BYTES(real_work);
    bool has_zero =
        is_zero(&of_reals, tile->alpha) || (has_complex_factor && is_zero(&of_reals, imaginary));
    if (!has_zero && (parts == 1 || has_complex_factor)) {
        CALL(tile->type, scal, &tile->box.columns, tile->alpha, VIEW(x));
    } else if (!has_zero && x.step == 1) {
        CALL_REAL(real_work, scal, INT(2 * tile->box.columns), tile->alpha, x.data, INT(1));
    } else if (real_work == KILN_BLAS_S) {
        SCALE_PARTS(float)
    } else {
        SCALE_PARTS(double)
    }
}

#define SCALE_COLUMN(type)                                                                         \
    for (int64_t i = 0; i < rows; i++)                                                             \
        ((type *)c)[i] = ((const type *)a)[i] * ((const type *)x)[i * step];                       \
    return

static void scale_column(enum kiln_blas_type type, void *c, const void *a, const void *x,
                         int64_t step, int rows)
{
    switch (type) {
    case KILN_BLAS_S:
        SCALE_COLUMN(float);
    case KILN_BLAS_D:
        SCALE_COLUMN(double);
    case KILN_BLAS_C:
        SCALE_COLUMN(_Complex float);
    default:
        SCALE_COLUMN(_Complex double);
    }
}

void scale_by_diagonal(const struct tile *tile)
{
    const struct kiln_blas_request *request = tile->request;
    struct box box = tile->box;
    struct view a = tile_part(tile, &request->a, box), c = tile_part(tile, &request->c, box);
    struct view x = tile_whole(tile, &request->b);
    int64_t first = x.step < 0 ? 1 - request->b.columns : 0;
    for (int j = 0; j < box.columns; j++) {
        int64_t index = first + (request->side == LEFT ? box.row : box.column + j);
        scale_column(tile->type, view_at(c, 0, j), view_at(a, 0, j), view_at(x, 0, index),
                     request->side == LEFT ? x.step : 0, box.rows);
    }
}
