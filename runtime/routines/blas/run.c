/* Finds a part's tiles, and gives each to BLAS. */
#include "runtime/routines/blas/run.h"

#include "runtime/routines/blas/elementwise.h"
#include "runtime/routines/blas/factors.h"
#include "runtime/routines/blas/openblas.h"
#include "runtime/routines/blas/product.h"
#include "runtime/routines/blas/reduce.h"
#include "runtime/routines/scratch.h"

#include <sys/param.h>

/* Twice the largest tile of the widest type: there are also panels of its factors. */
#define TEMPORARY_BYTES ((size_t)2 * KILN_BLAS_MAX_TILE_SIDE * KILN_BLAS_MAX_TILE_SIDE * 16)

/* In the functions below. */
#define WHOLE(name) VIEW(tile_whole(tile, &request->name))
#define PART(name, box) VIEW(tile_part(tile, &request->name, box))
#define DATA(name) tile_whole(tile, &request->name).data

static void update_vectors(const struct tile *tile)
{
    const struct kiln_blas_request *request = tile->request;
    const int *n = &tile->box.columns;
    struct view y = tile_load(tile, &request->c, tile->box);
    struct view x = request->a.type ? tile_load(tile, &request->a, tile->box) : y;
    bool changes_x = false;
    switch (request->operation) {
    case KILN_BLAS_axpy:
        CALL(tile->type, axpy, n, tile->alpha, VIEW(x), VIEW(y));
        break;
    case KILN_BLAS_copy:
        CALL(tile->type, copy, n, VIEW(x), VIEW(y));
        break;
    case KILN_BLAS_scal:
        scale_vector(tile, y);
        break;
    case KILN_BLAS_swap:
        CALL(tile->type, swap, n, VIEW(x), VIEW(y));
        changes_x = true;
        break;
    case KILN_BLAS_rot:
        CALL(tile->type, rot, n, VIEW(x), VIEW(y), tile->alpha, tile->beta);
        changes_x = true;
        break;
    default:
        CALL_REAL(tile->type, rotm, n, VIEW(x), VIEW(y), tile->alpha);
        changes_x = true;
    }
    tile_store(tile, &request->c, tile->box, y);
    if (changes_x)
        tile_store(tile, &request->a, tile->box, x);
}

static void multiply_vector(const struct tile *tile)
{
    const struct kiln_blas_request *request = tile->request;
    struct box panel = { tile->box.column, 0, tile->box.columns, request->b.columns };
    panel = as_stored(panel, request->trans);
    CALL(tile->type, gemv, TRANS(request->trans), &panel.rows, &panel.columns, tile->alpha,
         PART(a, panel), WHOLE(b), tile->beta, PART(c, tile->box));
}

/* OpenBLAS 0.3.21 misplaces a vector with a negative step in csyr2 and zsyr2. */
static void *dense_copy(const struct tile *tile, const struct kiln_blas_operand *vector)
{
    struct view copy = tile_temporary(tile, 1, vector->columns);
    CALL(tile->type, copy, INT(vector->columns), VIEW(tile_whole(tile, vector)), VIEW(copy));
    return copy.data;
}

static void run_tile(const struct tile *tile)
{
    const struct kiln_blas_request *request = tile->request;
    enum kiln_blas_type type = tile->type;
    struct box box = tile->box;
    const int *m = INT(request->m), *n = INT(request->n), *k = INT(request->k);
    const char *trans = TRANS(request->trans), *uplo = UPLO(request->uplo);
    const char *diag = DIAG(request->diag), *side = SIDE(request->side);
    const void *alpha = tile->alpha, *beta = tile->beta;
    switch (request->operation) {
    case KILN_BLAS_axpy ... KILN_BLAS_rotm:
        return update_vectors(tile);
    case KILN_BLAS_rotg:
        return CALL(type, rotg, DATA(results[0]), DATA(results[1]), DATA(results[2]),
                    DATA(results[3]));
    case KILN_BLAS_rotmg:
        return CALL_REAL(type, rotmg, DATA(results[0]), DATA(results[1]), DATA(results[2]), alpha,
                         DATA(results[3]));
    case KILN_BLAS_dot ... KILN_BLAS_amin:
        return reduce_tile(tile);
    case KILN_BLAS_gemv:
        return multiply_vector(tile);
    case KILN_BLAS_gbmv:
        return CALL(type, gbmv, trans, m, n, INT(request->kl), INT(request->ku), alpha, WHOLE(a),
                    WHOLE(b), beta, WHOLE(c));
    case KILN_BLAS_symv:
        return CALL(type, symv, uplo, n, alpha, WHOLE(a), WHOLE(b), beta, WHOLE(c));
    case KILN_BLAS_hemv:
        return CALL_EITHER(type, symv, hemv, uplo, n, alpha, WHOLE(a), WHOLE(b), beta, WHOLE(c));
    case KILN_BLAS_hbmv:
        return CALL_EITHER(type, sbmv, hbmv, uplo, n, k, alpha, WHOLE(a), WHOLE(b), beta, WHOLE(c));
    case KILN_BLAS_hpmv:
        return CALL_EITHER(type, spmv, hpmv, uplo, n, alpha, DATA(a), WHOLE(b), beta, WHOLE(c));
    case KILN_BLAS_trmv:
        return CALL(type, trmv, uplo, trans, diag, n, WHOLE(a), WHOLE(c));
    case KILN_BLAS_tbmv:
        return CALL(type, tbmv, uplo, trans, diag, n, k, WHOLE(a), WHOLE(c));
    case KILN_BLAS_tpmv:
        return CALL(type, tpmv, uplo, trans, diag, n, DATA(a), WHOLE(c));
    case KILN_BLAS_trsv:
        return CALL(type, trsv, uplo, trans, diag, n, WHOLE(a), WHOLE(c));
    case KILN_BLAS_tbsv:
        return CALL(type, tbsv, uplo, trans, diag, n, k, WHOLE(a), WHOLE(c));
    case KILN_BLAS_tpsv:
        return CALL(type, tpsv, uplo, trans, diag, n, DATA(a), WHOLE(c));
    case KILN_BLAS_ger:
        return CALL_EITHER(type, ger, geru, &box.rows, &box.columns, alpha,
                           PART(a, along_rows(box)), PART(b, along_columns(box)), PART(c, box));
    case KILN_BLAS_gerc:
        return CALL_EITHER(type, ger, gerc, &box.rows, &box.columns, alpha,
                           PART(a, along_rows(box)), PART(b, along_columns(box)), PART(c, box));
    case KILN_BLAS_syr:
        return CALL(type, syr, uplo, n, alpha, WHOLE(a), WHOLE(c));
    case KILN_BLAS_her:
        return CALL_EITHER(type, syr, her, uplo, n, alpha, WHOLE(a), WHOLE(c));
    case KILN_BLAS_hpr:
        return CALL_EITHER(type, spr, hpr, uplo, n, alpha, WHOLE(a), DATA(c));
    case KILN_BLAS_syr2:
        return CALL(type, syr2, uplo, n, alpha, dense_copy(tile, &request->a), INT(1),
                    dense_copy(tile, &request->b), INT(1), WHOLE(c));
    case KILN_BLAS_her2:
        return CALL_EITHER(type, syr2, her2, uplo, n, alpha, WHOLE(a), WHOLE(b), WHOLE(c));
    case KILN_BLAS_hpr2:
        return CALL_EITHER(type, spr2, hpr2, uplo, n, alpha, WHOLE(a), WHOLE(b), DATA(c));
    case KILN_BLAS_gemm ... KILN_BLAS_her2k:
        return product_tile(tile);
    case KILN_BLAS_symm:
        return CALL(type, symm, side, uplo, &box.rows, &box.columns, alpha, WHOLE(a), PART(b, box),
                    beta, PART(c, box));
    case KILN_BLAS_hemm:
        return CALL_EITHER(type, symm, hemm, side, uplo, &box.rows, &box.columns, alpha, WHOLE(a),
                           PART(b, box), beta, PART(c, box));
    case KILN_BLAS_trmm:
        if (!is_zero(tile, alpha))
            tile_store(tile, &request->c, box, tile_part(tile, &request->b, box));
        return CALL(type, trmm, side, uplo, trans, diag, &box.rows, &box.columns, alpha, WHOLE(a),
                    PART(c, box));
    case KILN_BLAS_trsm:
        return CALL(type, trsm, side, uplo, trans, diag, &box.rows, &box.columns, alpha, WHOLE(a),
                    PART(c, box));
    case KILN_BLAS_geam:
        return add_matrices(tile);
    case KILN_BLAS_dgmm:
        return scale_by_diagonal(tile);
    case KILN_BLAS_tpttr:
        return CALL(type, tpttr, uplo, n, DATA(a), WHOLE(c), INT(0));
    case KILN_BLAS_trttp:
        return CALL(type, trttp, uplo, n, WHOLE(a), DATA(c), INT(0));
    case KILN_BLAS_getrf:
        return factorize(tile);
    case KILN_BLAS_getrs:
        return solve_by_factors(tile);
    case KILN_BLAS_getri:
        return invert_by_factors(tile);
    }
}

/* A real number for complex work keeps the zero that follows it. */
static void load_scalar(enum kiln_blas_type type, const struct kiln_blas_operand *scalar,
                        const double *value, double *ret)
{
    if (scalar->type)
        convert((struct view){ (char *)ret, 1, is_complex(scalar->type) ? type : real_type(type) },
                (struct view){ scalar->data ?: (char *)value, 1, scalar->type }, 1,
                scalar->columns);
}

void blas_run(const struct kiln_blas_request *request, uint32_t part)
{
    const struct kiln_blas_operand *c = &request->c;
    /* Rounded, so that most requests fit the memory of the one before. */
    size_t vector_bytes = (request->m + request->n) * 2 * KILN_BLAS_BYTES(request->type);
    scratch_reserve(TEMPORARY_BYTES + OPENBLAS_BUFFER_BYTES +
                    roundup(vector_bytes + 1, TEMPORARY_BYTES));
    void *start = scratch_take(0);

    struct tile tile = { request, request->type };
    load_scalar(tile.type, &request->alpha, request->values[0], tile.alpha);
    load_scalar(tile.type, &request->beta, request->values[1], tile.beta);
    int64_t down = kiln_blas_tiles_down(request), tiles = kiln_blas_tiles(request);
    if (request->gathers)
        return reduce_partials(&tile, tiles);

    int64_t first = part * request->tiles_per_part;
    for (int64_t i = first; i < MIN(first + request->tiles_per_part, tiles * request->batch); i++) {
        tile.member = i / tiles;
        tile.number = i % tiles;
        int64_t row = tile.number % down * request->tile_rows;
        int64_t column = tile.number / down * request->tile_columns;
        tile.box = (struct box){ row, column, MIN(request->tile_rows, c->rows - row),
                                 MIN(request->tile_columns, c->columns - column) };
        run_tile(&tile);
        scratch_rewind(start);
    }
}
