/* cublasLtMatmul(): the product of cuBLAS, with an epilogue. */
#include "client/cuda/libraries/cublas/lt_descriptors.h"
#include "client/cuda/libraries/cublas/submit.h"

#include <inttypes.h>

enum { A, B, C, D, MATRICES };

struct matmul {
    const struct lt_matmul *descriptor;
    const struct lt_layout *layouts[MATRICES];
    const void *data[MATRICES], *alpha, *beta;
};

static cudaError_t translate_epilogue(uint32_t epilogue, uint32_t *ret)
{
    enum { BIAS = KILN_BLAS_ADD_BIAS, GELU = KILN_BLAS_GELU, AUX = KILN_BLAS_SAVE_INPUT };
    static const uint32_t known[][2] = {
        { CUBLASLT_EPILOGUE_DEFAULT, 0 },
        { CUBLASLT_EPILOGUE_BIAS, BIAS },
        { CUBLASLT_EPILOGUE_RELU, KILN_BLAS_RELU },
        { CUBLASLT_EPILOGUE_RELU_BIAS, KILN_BLAS_RELU | BIAS },
        { CUBLASLT_EPILOGUE_GELU, GELU },
        { CUBLASLT_EPILOGUE_GELU_BIAS, GELU | BIAS },
        { CUBLASLT_EPILOGUE_GELU_AUX, GELU | AUX },
        { CUBLASLT_EPILOGUE_GELU_AUX_BIAS, GELU | AUX | BIAS },
        { CUBLASLT_EPILOGUE_DGELU, KILN_BLAS_GELU_SLOPE },
        { CUBLASLT_EPILOGUE_BGRADA, KILN_BLAS_SUM_A },
        { CUBLASLT_EPILOGUE_BGRADB, KILN_BLAS_SUM_B },
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i][0] == epilogue)
            return ANSWER(ret, known[i][1]);
    return UNSUPPORTED("the epilogue %" PRIu32, epilogue);
}

static bool is_by_rows(const struct matmul *matmul, int which)
{
    return matmul->layouts[which]->ORDER == CUBLASLT_ORDER_ROW;
}

/* A matrix that is stored by rows is its transpose, stored by columns. */
static struct kiln_blas_operand operand_of(const struct matmul *matmul, int which)
{
    const struct lt_layout *layout = matmul->layouts[which];
    bool by_rows = is_by_rows(matmul, which);
    return MATRIX_OF(type_named(layout->TYPE), matmul->data[which], layout->LD,
                     by_rows ? layout->COLS : layout->ROWS, by_rows ? layout->ROWS : layout->COLS,
                     .batch_step = layout->STRIDED_BATCH_OFFSET);
}

static cudaError_t take_factor(const struct matmul *matmul, int which,
                               struct kiln_blas_operand *ret, uint32_t *ret_trans)
{
    uint32_t trans = which == A ? matmul->descriptor->TRANSA : matmul->descriptor->TRANSB;
    *ret = operand_of(matmul, which);
    *ret_trans = trans;
    if (trans > CUBLAS_OP_C || is_by_rows(matmul, which) == is_by_rows(matmul, D))
        return cudaSuccess;
    *ret_trans = trans ? CUBLAS_OP_N : CUBLAS_OP_T;
    bool is_complex =
        ret->type == KILN_BLAS_C || ret->type == KILN_BLAS_Z || ret->type == KILN_BLAS_COMPLEX_INT8;
    return trans == CUBLAS_OP_C && is_complex
               ? UNSUPPORTED("a conjugate factor in another order than the result's")
               : cudaSuccess;
}

static cudaError_t check_layouts(const struct matmul *matmul)
{
    const struct lt_layout *const *layouts = matmul->layouts;
    if (!matmul->descriptor || !layouts[A] || !layouts[B] || !layouts[C] || !layouts[D])
        return REFUSE(cudaErrorInvalidValue, "%s() was given NULL for a descriptor",
                      current_call->name);
    for (int i = 0; i < MATRICES; i++) {
        if (layouts[i]->ORDER != CUBLASLT_ORDER_COL && layouts[i]->ORDER != CUBLASLT_ORDER_ROW)
            return UNSUPPORTED("the order %" PRId32, layouts[i]->ORDER);
        if (layouts[i]->BATCH_COUNT != layouts[D]->BATCH_COUNT)
            return REFUSE(cudaErrorInvalidValue, "%s() was given batches of different sizes",
                          current_call->name);
    }
    if (layouts[C]->ORDER != layouts[D]->ORDER || layouts[C]->TYPE != layouts[D]->TYPE)
        return UNSUPPORTED("a C whose order or type is not D's");
    int32_t mode = matmul->descriptor->POINTER_MODE;
    return mode == CUBLASLT_POINTER_MODE_HOST || mode == CUBLASLT_POINTER_MODE_DEVICE
               ? cudaSuccess
               : UNSUPPORTED("the pointer mode %" PRId32, mode);
}

static bool has_shape(const struct kiln_blas_operand *matrix, uint32_t trans, int64_t rows,
                      int64_t columns)
{
    return matrix->rows == (trans ? columns : rows) && matrix->columns == (trans ? rows : columns);
}

static void add_epilogue_operands(const struct lt_matmul *descriptor,
                                  struct kiln_blas_request *request)
{
    int32_t bias_type = descriptor->BIAS_DATA_TYPE, saved_type = descriptor->EPILOGUE_AUX_DATA_TYPE;
    if (request->epilogue & (KILN_BLAS_ADD_BIAS | KILN_BLAS_SUM_A | KILN_BLAS_SUM_B))
        request->bias = VECTOR_OF(bias_type < 0 ? request->c.type : type_named(bias_type),
                                  descriptor->BIAS_POINTER, 1,
                                  request->epilogue & KILN_BLAS_SUM_B ? request->n : request->m,
                                  .batch_step = descriptor->BIAS_BATCH_STRIDE);
    if (request->epilogue & (KILN_BLAS_SAVE_INPUT | KILN_BLAS_GELU_SLOPE))
        request->saved =
            MATRIX_OF(saved_type < 0 ? request->c.type : type_named(saved_type),
                      descriptor->EPILOGUE_AUX_POINTER, descriptor->EPILOGUE_AUX_LD, request->m,
                      request->n, .batch_step = descriptor->EPILOGUE_AUX_BATCH_STRIDE);
}

/* A result by rows is worked out as its transpose, the product of the factors in reverse. */
static cudaError_t make_request(const struct matmul *matmul, struct kiln_blas_request *request)
{
    cudaError_t error = check_layouts(matmul);
    if (error)
        return error;
    bool by_rows = is_by_rows(matmul, D);
    uint8_t scale = type_named(matmul->descriptor->SCALE_TYPE);
    *request = (struct kiln_blas_request){
        KILN_BLAS_gemm,
        .batch = matmul->layouts[D]->BATCH_COUNT,
        .c = operand_of(matmul, D),
        .addend = operand_of(matmul, C),
        .alpha = VECTOR_OF(scale, matmul->alpha, 1, 1),
        .beta = VECTOR_OF(scale, matmul->beta, 1, 1),
    };
    error = take_factor(matmul, by_rows ? B : A, &request->a, &request->trans)
                ?: take_factor(matmul, by_rows ? A : B, &request->b, &request->trans_b)
                ?: translate_epilogue(matmul->descriptor->EPILOGUE, &request->epilogue);
    if (error)
        return error;
    int64_t m = request->m = request->c.rows, n = request->n = request->c.columns;
    int64_t k = request->k = request->trans ? request->a.rows : request->a.columns;
    add_epilogue_operands(matmul->descriptor, request);
    error = REQUIRE(has_shape(&request->a, request->trans, m, k) &&
                        has_shape(&request->b, request->trans_b, k, n) &&
                        has_shape(&request->addend, CUBLAS_OP_N, m, n),
                    "%s() was given matrices whose shapes do not fit together", current_call->name)
                ?: check_request(request);
    bool is_real = request->type == KILN_BLAS_S ||
                   (request->type == KILN_BLAS_D && request->epilogue == KILN_BLAS_ADD_BIAS);
    return error
               ?: request->epilogue && (by_rows || !is_real)
                  ? UNSUPPORTED("this epilogue for a result of that type or order")
                  : cudaSuccess;
}

static cudaError_t require_epilogue_pointers(const struct kiln_blas_request *request)
{
    bool has_bias = request->bias.data || !request->bias.type;
    return REQUIRE(has_bias && (request->saved.data || !request->saved.type),
                   "%s() was given no pointer to the bias or the auxiliary matrix of its epilogue",
                   current_call->name);
}

static cudaError_t run(const struct matmul *matmul, cudaStream_t stream)
{
    struct kiln_blas_request request;
    return make_request(matmul, &request)
               ?: require_epilogue_pointers(&request)
               ?: submit(&request, matmul->descriptor->POINTER_MODE == CUBLASLT_POINTER_MODE_HOST,
                         stream);
}

/* There is one way, and it needs no workspace. */
static cudaError_t offer_algorithm(const struct matmul *matmul, int requestedCount,
                                   cublasLtMatmulHeuristicResult_t *results, int *returnedCount)
{
    struct kiln_blas_request request;
    return ANSWER(returnedCount, 0)
               ?: REQUIRE_NUMBER(requestedCount, requestedCount > 0)
               ?: make_request(matmul, &request)
               ?: ANSWER(results, (cublasLtMatmulHeuristicResult_t){ .wavesCount = 1 })
               ?: ANSWER(returnedCount, 1);
}

#define DESCRIBED_BY(descriptor, a, b, c, d)                                                       \
    (void *)descriptor,                                                                            \
    {                                                                                              \
        (void *)a, (void *)b, (void *)c, (void *)d                                                 \
    }

LOCAL_ENTRY(cublasLtMatmulAlgoGetHeuristic,
            (cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, cublasLtMatrixLayout_t a,
             cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
             cublasLtMatmulPreference_t preference, int requestedCount,
             cublasLtMatmulHeuristicResult_t results[], int *returnedCount),
            REQUIRE_HANDLE(handle)
                ?: offer_algorithm(&(struct matmul){ DESCRIBED_BY(descriptor, a, b, c, d) },
                                   requestedCount, results, returnedCount))

LOCAL_ENTRY(
    cublasLtMatmul,
    (cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, const void *alpha, const void *a,
     cublasLtMatrixLayout_t a_layout, const void *b, cublasLtMatrixLayout_t b_layout,
     const void *beta, const void *c, cublasLtMatrixLayout_t c_layout, void *d,
     cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t *algo, void *workspace,
     size_t workspace_bytes, cudaStream_t stream),
    REQUIRE_HANDLE(handle)
        ?: run(&(struct matmul){ DESCRIBED_BY(descriptor, a_layout, b_layout, c_layout, d_layout),
                                 { a, b, c, d },
                                 alpha,
                                 beta },
               stream))
