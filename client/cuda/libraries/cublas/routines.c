/* The request that each form of kiln/detail/cublas_table.h makes of its parameters. */
#include "client/cuda/libraries/cublas/handle.h"

/* Any other `n` is refused. */
static int64_t packed_length(int64_t n)
{
    return n >= 0 && n <= INT_MAX ? n * (n + 1) / 2 : 0;
}

/* clang-format off */
#define SCALAR_OF(type, data) VECTOR_OF(type, data, 1, 1)
#define SCALAR(data) SCALAR_OF(TYPE_AT(data), data)
#define VECTOR(x, length) VECTOR_OF(TYPE_AT(x), x, inc##x, length)
#define VECTOR_EX(x, length) VECTOR_OF(type_named(x##Type), x, inc##x, length)
#define MATRIX(data, ...) MATRIX_OF(TYPE_AT(data), data, __VA_ARGS__)
#define PACKED VECTOR_OF(TYPE_AT(AP), AP, 1, packed_length(n))
#define PIVOTS VECTOR_OF(KILN_BLAS_INT32, P, 1, n, .batch_step = n)
#define INFO VECTOR_OF(KILN_BLAS_INT32, info, 1, 1, .batch_step = 1)

/* The ways in which a call gives an operand: its type, its data, and what it has besides. */
#define PLAIN(SHAPE, data, ...) SHAPE(TYPE_AT(data), data, __VA_ARGS__)
#define LISTED(SHAPE, data, ...) SHAPE(TYPE_AT(*data), data, __VA_ARGS__, .is_list = true)
#define STRIDED(SHAPE, data, ...) PLAIN(SHAPE, data, __VA_ARGS__, .batch_step = stride##data)
#define PLAIN_EX(SHAPE, data, ...) SHAPE(type_named(data##type), data, __VA_ARGS__)
#define LISTED_EX(SHAPE, data, ...) PLAIN_EX(SHAPE, data, __VA_ARGS__, .is_list = true)
#define STRIDED_EX(SHAPE, data, ...) PLAIN_EX(SHAPE, data, __VA_ARGS__, .batch_step = stride##data)

/* A matrix with so many rows and columns once it has been transposed. */
#define FACTOR(WAY, data, step, trans, rows, columns)                                              \
    WAY(MATRIX_OF, data, step, (trans) ? (columns) : (rows), (trans) ? (rows) : (columns))

#define ONCE .batch = 1
#define BATCH .batch = batchCount
#define SCALARS .alpha = SCALAR(alpha), .beta = SCALAR(beta)

/* These routines take a vector with no positive increment for an empty one. */
#define FORWARDS (incx > 0 ? n : 0)

#define FORM_copy ONCE, .a = VECTOR(x, n), .c = VECTOR(y, n)
#define FORM_swap FORM_copy
#define FORM_axpy FORM_copy, .alpha = SCALAR(alpha)
#define FORM_scal ONCE, .alpha = SCALAR(alpha), .c = VECTOR(x, FORWARDS)
#define FORM_rot FORM_copy, .alpha = SCALAR(c), .beta = SCALAR(s)
#define FORM_real_rot FORM_rot
#define FORM_rotm FORM_copy, .alpha = PLAIN(VECTOR_OF, param, 1, KILN_BLAS_MAX_SCALARS)
#define FORM_rotg ONCE, .results = { SCALAR(a), SCALAR(b), SCALAR(c), SCALAR(s) }
#define FORM_rotmg                                                                                 \
    ONCE, .alpha = SCALAR(y1), .results = { SCALAR(d1), SCALAR(d2), SCALAR(x1),                    \
                                            PLAIN(VECTOR_OF, param, 1, KILN_BLAS_MAX_SCALARS) }
#define FORM_dot ONCE, .c = VECTOR(x, n), .a = VECTOR(y, n), .results[0] = SCALAR(result)
#define FORM_norm ONCE, .c = VECTOR(x, FORWARDS), .results[0] = SCALAR(result)
#define FORM_index FORM_norm

/* The work is always done in the vectors' own type, or in float. */
#define EXECUTED .type = type_named(executionType)
#define RESULT_EX .results[0] = SCALAR_OF(type_named(resultType), result)
#define FORM_copy_ex ONCE, .a = VECTOR_EX(x, n), .c = VECTOR_EX(y, n)
#define FORM_swap_ex FORM_copy_ex
#define FORM_axpy_ex FORM_copy_ex, EXECUTED, .alpha = SCALAR_OF(type_named(alphaType), alpha)
#define FORM_scal_ex                                                                               \
    ONCE, EXECUTED, .alpha = SCALAR_OF(type_named(alphaType), alpha), .c = VECTOR_EX(x, FORWARDS)
#define FORM_rot_ex                                                                                \
    FORM_copy_ex, EXECUTED, .alpha = SCALAR_OF(type_named(csType), c),                             \
    .beta = SCALAR_OF(type_named(csType), s)
#define FORM_dot_ex ONCE, EXECUTED, .c = VECTOR_EX(x, n), .a = VECTOR_EX(y, n), RESULT_EX
#define FORM_norm_ex ONCE, EXECUTED, .c = VECTOR_EX(x, FORWARDS), RESULT_EX
#define FORM_index_ex ONCE, .c = VECTOR_EX(x, FORWARDS), .results[0] = SCALAR(result)

#define GEMV(WAY, rows)                                                                            \
    .trans = trans, .m = m, .n = n, SCALARS, .a = WAY(MATRIX_OF, A, lda, rows, n),                 \
    .b = WAY(VECTOR_OF, x, incx, trans ? m : n), .c = WAY(VECTOR_OF, y, incy, trans ? n : m)
#define FORM_gemv ONCE, GEMV(PLAIN, m)
#define FORM_gemv_listed BATCH, GEMV(LISTED, m)
#define FORM_gemv_strided BATCH, GEMV(STRIDED, m)
#define FORM_gbmv ONCE, .kl = kl, .ku = ku, GEMV(PLAIN, (uint64_t)kl + ku + 1)

#define SQUARE ONCE, .uplo = uplo, .n = n
#define FULL MATRIX(A, lda, n, n)
#define BAND MATRIX(A, lda, (uint64_t)k + 1, n)
#define SYMV SQUARE, SCALARS, .b = VECTOR(x, n), .c = VECTOR(y, n)
#define FORM_symv SYMV, .a = FULL
#define FORM_sbmv SYMV, .k = k, .a = BAND
#define FORM_spmv SYMV, .a = PACKED
#define TRMV SQUARE, .trans = trans, .diag = diag, .c = VECTOR(x, n)
#define FORM_trmv TRMV, .a = FULL
#define FORM_tbmv TRMV, .k = k, .a = BAND
#define FORM_tpmv TRMV, .a = PACKED
#define FORM_ger                                                                                   \
    ONCE, .m = m, .n = n, .alpha = SCALAR(alpha), .a = VECTOR(x, m), .b = VECTOR(y, n),            \
    .c = MATRIX(A, lda, m, n)
#define SYR SQUARE, .alpha = SCALAR(alpha), .a = VECTOR(x, n)
#define FORM_syr SYR, .c = FULL
#define FORM_spr SYR, .c = PACKED
#define FORM_syr2 FORM_syr, .b = VECTOR(y, n)
#define FORM_spr2 FORM_spr, .b = VECTOR(y, n)
#define FORM_tpttr SQUARE, .a = PACKED, .c = FULL
#define FORM_trttp SQUARE, .a = FULL, .c = PACKED

#define GEMM(WAY)                                                                                  \
    .trans = transa, .trans_b = transb, .m = m, .n = n, .k = k,                                    \
    .a = FACTOR(WAY, A, lda, transa, m, k), .b = FACTOR(WAY, B, ldb, transb, k, n),                \
    .c = WAY(MATRIX_OF, C, ldc, m, n)
#define SCALARS_EX                                                                                 \
    .alpha = SCALAR_OF(scale_type(computeType, Ctype), alpha),                                     \
    .beta = SCALAR_OF(scale_type(computeType, Ctype), beta)
#define FORM_gemm ONCE, SCALARS, GEMM(PLAIN)
#define FORM_gemm_listed BATCH, SCALARS, GEMM(LISTED)
#define FORM_gemm_strided BATCH, SCALARS, GEMM(STRIDED)
#define FORM_gemm_mixed ONCE, SCALARS, GEMM(PLAIN_EX)
#define FORM_gemm_ex ONCE, SCALARS_EX, GEMM(PLAIN_EX)
#define FORM_gemm_listed_ex BATCH, SCALARS_EX, GEMM(LISTED_EX)
#define FORM_gemm_strided_ex BATCH, SCALARS_EX, GEMM(STRIDED_EX)

/* The second factor is the other way round. */
#define MIRROR                                                                                     \
    (operation == KILN_BLAS_herk || operation == KILN_BLAS_her2k ? CUBLAS_OP_C : CUBLAS_OP_T)
#define SYRK(B, ldb)                                                                               \
    SQUARE, SCALARS, .k = k,                                                                       \
    .trans = trans == CUBLAS_OP_T || trans == CUBLAS_OP_C ? MIRROR : trans,                        \
    .trans_b = trans ? CUBLAS_OP_N : MIRROR, .a = FACTOR(PLAIN, A, lda, trans, n, k),              \
    .b = FACTOR(PLAIN, B, ldb, trans, n, k), .c = MATRIX(C, ldc, n, n)
#define FORM_syrk SYRK(A, lda)
#define FORM_syr2k SYRK(B, ldb)

#define SIDED(WAY)                                                                                 \
    .side = side, .uplo = uplo, .m = m, .n = n, .alpha = SCALAR(alpha),                            \
    .a = WAY(MATRIX_OF, A, lda, side ? n : m, side ? n : m)
#define B_TO_C .b = MATRIX(B, ldb, m, n), .c = MATRIX(C, ldc, m, n)
#define TRSM(WAY) SIDED(WAY), .trans = trans, .diag = diag, .c = WAY(MATRIX_OF, B, ldb, m, n)
#define FORM_symm ONCE, SIDED(PLAIN), .beta = SCALAR(beta), B_TO_C
#define FORM_trmm ONCE, SIDED(PLAIN), .trans = trans, .diag = diag, B_TO_C
#define FORM_trsm ONCE, TRSM(PLAIN)
#define FORM_trsm_listed BATCH, TRSM(LISTED)

#define FORM_geam                                                                                  \
    ONCE, SCALARS, .trans = transa, .trans_b = transb, .m = m, .n = n,                             \
    .a = FACTOR(PLAIN, A, lda, transa, m, n), .b = FACTOR(PLAIN, B, ldb, transb, m, n),            \
    .c = MATRIX(C, ldc, m, n)
#define FORM_dgmm                                                                                  \
    ONCE, .side = side, .m = m, .n = n, .a = MATRIX(A, lda, m, n), .b = VECTOR(x, side ? n : m),   \
    .c = MATRIX(C, ldc, m, n)

#define FACTORS LISTED(MATRIX_OF, A, lda, n, n)
#define FORM_getrf BATCH, .n = n, .c = FACTORS, .b = PIVOTS, .results[0] = INFO
#define FORM_getri                                                                                 \
    BATCH, .n = n, .a = FACTORS, .b = PIVOTS, .c = LISTED(MATRIX_OF, C, ldc, n, n),                \
    .results[0] = INFO
/* Its `info` is the host's, and only tells of wrong arguments, as the status does. */
#define FORM_getrs                                                                                 \
    BATCH, .trans = trans, .n = n, .m = (info ? *info = 0 : 0, nrhs), .a = FACTORS, .b = PIVOTS,   \
    .c = LISTED(MATRIX_OF, B, ldb, n, nrhs)

#define DEFINE_WIDTH(name, symbol, form, operation_, T, S, integer)                                \
    DEFINE_ENTRY(symbol, name, false,                                                              \
                 (cublasHandle_t handle, __KILN_CUBLAS_##form(T, S, integer)), ({                  \
        const enum kiln_blas_operation operation = KILN_BLAS_##operation_;                         \
        handle_run(handle, &(struct kiln_blas_request){ operation, FORM_##form });                 \
    }))
#define DEFINE(name, version, form, operation, T, S)                                               \
    DEFINE_WIDTH(name, name##version, form, operation, T, S, int)                                  \
    DEFINE_WIDTH(name##_64, name##version##_64, form, operation, T, S, int64_t)

__KILN_CUBLAS_ROUTINES(DEFINE)
/* clang-format on */
