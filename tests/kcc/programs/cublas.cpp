/* cuBLAS and cuBLASLt against plain loops. The larger sizes are cut into several tiles. */
#include "matrices.h"

#include <cublasLt.h>
#include <thread>

#define DONE(call) CHECK((call) == CUBLAS_STATUS_SUCCESS)
#define REFUSED(call, status) CHECK((call) == CUBLAS_STATUS_##status)

static cublasHandle_t blas;
static cudaDataType type;
static number alpha_value, beta_value;
static stored *alpha_stored, *beta_stored;
#define ALPHA *alpha_stored
#define BETA *beta_stored

#define BY_TYPE(s, d, c, z, ...)                                                                   \
    DONE(type == CUDA_R_32F   ? cublas##s(blas, __VA_ARGS__)                                       \
         : type == CUDA_R_64F ? cublas##d(blas, __VA_ARGS__)                                       \
         : type == CUDA_C_32F ? cublas##c(blas, __VA_ARGS__)                                       \
                              : cublas##z(blas, __VA_ARGS__))
#define EITHER(real, complex, ...) BY_TYPE(S##real, D##real, C##complex, Z##complex, __VA_ARGS__)
#define BLAS(name, ...) EITHER(name, name, __VA_ARGS__)
#define WITH_STEP(matrix) matrix, matrix.step

static const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;

#define EACH_TRANS(name) for (cublasOperation_t name : { N, T, H })
#define EACH_UPLO for (cublasFillMode_t uplo : { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER })
#define EACH_SIDE for (cublasSideMode_t side : { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT })
#define EACH_DIAG for (cublasDiagType_t diag : { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT })

static dense scalar(number value)
{
    return DENSE(1, 1, value);
}
static dense some(int rows, int columns)
{
    return some(type, rows, columns);
}
static dense nans(int rows, int columns)
{
    return DENSE(rows, columns, number(NAN, is_complex(type) ? NAN : 0));
}
static double rounding()
{
    return type == CUDA_R_32F || type == CUDA_C_32F ? 1e-4 : 1e-12;
}
static cudaDataType real_type()
{
    return rounding() > 1e-6 ? CUDA_R_32F : CUDA_R_64F;
}

/* Managed memory serves both pointer modes, which take turns. */
static void for_each_type(void (*check)())
{
    DONE(cublasCreate(&blas));
    int turn = 0;
    for (cudaDataType each : { CUDA_R_32F, CUDA_R_64F, CUDA_C_64F, CUDA_C_32F }) {
        type = each;
        alpha_value = number(2, is_complex(type)), beta_value = number(-3, 2 * is_complex(type));
        stored alpha(type, scalar(alpha_value)), beta(type, scalar(beta_value));
        alpha_stored = &alpha, beta_stored = &beta;
        DONE(cublasSetPointerMode(blas, cublasPointerMode_t(turn++ % 2)));
        check();
    }
    DONE(cublasDestroy(blas));
}

#define TYPED_CASE(name)                                                                           \
    static void name##_typed();                                                                    \
    CASE(name)                                                                                     \
    {                                                                                              \
        for_each_type(name##_typed);                                                               \
    }                                                                                              \
    static void name##_typed()

static double size_of(number x)
{
    return fabs(x.real()) + fabs(x.imag());
}

static void check_vectors(int n, int x_step, int y_step)
{
    dense x = some(1, n), y = some(1, n);
    if (n > 9)
        x(0, n - 4) = x(0, n - 2) = -9;
    stored xs(type, x, x_step), ys(type, y, y_step), result(type, scalar(5)),
        real(real_type(), scalar(5));
    stored index(CUDA_R_32I, scalar(5));
    EITHER(dot, dotu, n, WITH_STEP(xs), WITH_STEP(ys), result);
    HOLDS(result, x * op(T, y));
    EITHER(dot, dotc, n, WITH_STEP(xs), WITH_STEP(ys), result);
    HOLDS(result, y * op(H, x));

    double sum = 0, squares = 0;
    int largest = 0, smallest = 0;
    for (int i = 0; i < n && x_step > 0; i++) {
        sum += size_of(x(0, i)), squares += norm(x(0, i));
        largest = !largest || size_of(x(0, i)) > size_of(x(0, largest - 1)) ? i + 1 : largest;
        smallest = !smallest || size_of(x(0, i)) < size_of(x(0, smallest - 1)) ? i + 1 : smallest;
    }
    BY_TYPE(Sasum, Dasum, Scasum, Dzasum, n, WITH_STEP(xs), real);
    HOLDS(real, scalar(sum));
    BY_TYPE(Snrm2, Dnrm2, Scnrm2, Dznrm2, n, WITH_STEP(xs), real);
    HOLDS(real, scalar(sqrt(squares)), rounding());
    BY_TYPE(Isamax, Idamax, Icamax, Izamax, n, WITH_STEP(xs), index);
    HOLDS(index, scalar(largest));
    BY_TYPE(Isamin, Idamin, Icamin, Izamin, n, WITH_STEP(xs), index);
    HOLDS(index, scalar(smallest));

    BLAS(axpy, n, ALPHA, WITH_STEP(xs), WITH_STEP(ys));
    BLAS(scal, n, BETA, WITH_STEP(xs));
    BY_TYPE(Sscal, Dscal, Csscal, Zdscal, n, ALPHA, WITH_STEP(xs));
    BLAS(swap, n, WITH_STEP(xs), WITH_STEP(ys));
    dense swapped = alpha_value * x + y;
    y = (x_step > 0 ? 2. * beta_value : 1) * x, x = swapped;
    BLAS(rot, n, WITH_STEP(xs), WITH_STEP(ys), ALPHA, BETA);
    HOLDS(xs, 2 * x + beta_value * y);
    HOLDS(ys, 2 * y + -conj(beta_value) * x);
    BLAS(copy_64, n, WITH_STEP(xs), WITH_STEP(ys));
    HOLDS(ys, xs.content());
}

TYPED_CASE(vectors)
{
    check_vectors(0, 1, 1);
    check_vectors(37, 3, -2);
    check_vectors(37, -1, 1);
    check_vectors(is_complex(type) ? 90001 : 350001, 1, -1);
}

CASE(long_sums_are_accurate)
{
    const int n = 1 << 20;
    float *x, dot, sum;
    OK(cudaMallocManaged(&x, n * sizeof *x));
    std::fill(x, x + n, 0.3f);
    DONE(cublasCreate(&blas));
    DONE(cublasSdot(blas, n, x, 1, x, 1, &dot));
    DONE(cublasSasum(blas, n, x, 1, &sum));
    CHECK(fabs(dot / (0.09 * n) - 1) < 2e-6 && fabs(sum / (0.3 * n) - 1) < 2e-6);
}

CASE(rotations)
{
    DONE(cublasCreate(&blas));
    double a = 3, b = 4, c, s, param[5] = {}, d1 = 2, d2 = 3, x1 = 4, y1 = 5;
    DONE(cublasDrotg(blas, &a, &b, &c, &s));
    CHECK(fabs(a - 5) + fabs(c - 0.6) + fabs(s - 0.8) < 1e-14);
    cuComplex p = { 3, 0 }, q = { 0, 4 }, sine;
    float cosine;
    DONE(cublasCrotg(blas, &p, &q, &cosine, &sine));
    CHECK(fabs(p.x - 5) + fabs(cosine - 0.6) + fabs(sine.x) + fabs(sine.y + 0.8) < 1e-5);
    stored x(CUDA_R_64F, scalar(x1)), y(CUDA_R_64F, scalar(y1));
    DONE(cublasDrotmg(blas, &d1, &d2, &x1, &y1, param));
    DONE(cublasDrotm(blas, 1, x, 1, y, 1, param));
    HOLDS(x, scalar(x1), 1e-14);
    HOLDS(y, scalar(0), 1e-14);
}

static bool is_inside(cublasFillMode_t uplo, int i, int j)
{
    return uplo ? i <= j : i >= j;
}

static dense within(const dense &a, int below, int above)
{
    return DENSE(a.rows, a.columns, i - j <= below && j - i <= above ? a(i, j) : 0);
}

/* What is not to be read is a NaN. */
static dense triangle_of(cublasFillMode_t uplo, const dense &a)
{
    return DENSE(a.rows, a.rows, is_inside(uplo, i, j) ? a(i, j) : NAN);
}

static dense band_of(const dense &a, int below, int above)
{
    return DENSE(below + above + 1, a.columns,
                 i + j >= above && i + j - above < a.rows ? a(i + j - above, j) : 0);
}

static dense packed(cublasFillMode_t uplo, const dense &a)
{
    dense list(1, a.rows * (a.rows + 1) / 2);
    int count = 0;
    FOR_EACH (a)
        if (is_inside(uplo, i, j))
            list(0, count++) = a(i, j);
    return list;
}

static dense mirrored(cublasOperation_t how, int n)
{
    dense a = some(n, n);
    return a + op(how, a);
}

static dense column(const dense &row)
{
    return op(T, row);
}

static void check_gemv(cublasOperation_t trans, int m, int n, bool is_band)
{
    dense a = is_band ? within(some(m, n), 2, 3) : some(m, n), x = some(1, trans ? m : n),
          y = some(1, trans ? n : m);
    stored as(type, is_band ? band_of(a, 2, 3) : a), xs(type, x, 2), ys(type, y, -2);
    if (is_band)
        BLAS(gbmv, trans, m, n, 2, 3, ALPHA, WITH_STEP(as), WITH_STEP(xs), BETA, WITH_STEP(ys));
    else
        BLAS(gemv, trans, m, n, ALPHA, WITH_STEP(as), WITH_STEP(xs), BETA, WITH_STEP(ys));
    HOLDS(ys, alpha_value * op(T, op(trans, a) * column(x)) + beta_value * y);
}

TYPED_CASE(matrices_and_vectors)
{
    const int n = 13, k = 3;
    EACH_TRANS (trans) {
        check_gemv(trans, 11, n, true);
        check_gemv(trans, is_complex(type) ? 310 : 1210, 300, false);
    }
    dense x = some(1, n), y = some(1, n);
    stored xs(type, x, -1), ys(type, y, 2);
    EACH_UPLO {
        dense symmetric = mirrored(T, n), hermitian = within(mirrored(H, n), k, k);
        stored full(type, triangle_of(uplo, symmetric)), half(type, triangle_of(uplo, hermitian));
        stored band(type, band_of(hermitian, uplo ? 0 : k, uplo ? k : 0)),
            list(type, packed(uplo, hermitian), 1);
#define MULTIPLIES(matrix, call)                                                                   \
    {                                                                                              \
        stored out(type, y, 2);                                                                    \
        call;                                                                                      \
        HOLDS(out, alpha_value *op(T, matrix *column(x)) + beta_value * y);                        \
    }
#define TO_OUT WITH_STEP(xs), BETA, WITH_STEP(out)
        MULTIPLIES(symmetric, BLAS(symv, uplo, n, ALPHA, WITH_STEP(full), TO_OUT))
        MULTIPLIES(hermitian, EITHER(symv, hemv, uplo, n, ALPHA, WITH_STEP(half), TO_OUT))
        MULTIPLIES(hermitian, EITHER(sbmv, hbmv, uplo, n, k, ALPHA, WITH_STEP(band), TO_OUT))
        MULTIPLIES(hermitian, EITHER(spmv, hpmv, uplo, n, ALPHA, list, TO_OUT))

        dense outer = alpha_value * column(x) * y,
              conjugate = alpha_value * column(x) * op(H, column(y));
        BLAS(syr, uplo, n, ALPHA, WITH_STEP(xs), WITH_STEP(full));
        BLAS(syr2, uplo, n, ALPHA, WITH_STEP(xs), WITH_STEP(ys), WITH_STEP(full));
        CHECK(
            is_near(packed(uplo, full.content()),
                    packed(uplo, symmetric + alpha_value * column(x) * x + outer + op(T, outer))));
        EITHER(syr, her, uplo, n, ALPHA, WITH_STEP(xs), WITH_STEP(half));
        EITHER(syr2, her2, uplo, n, ALPHA, WITH_STEP(xs), WITH_STEP(ys), WITH_STEP(half));
        EITHER(spr, hpr, uplo, n, ALPHA, WITH_STEP(xs), list);
        EITHER(spr2, hpr2, uplo, n, ALPHA, WITH_STEP(xs), WITH_STEP(ys), list);
        dense updated = packed(uplo, hermitian + 2 * column(x) * op(H, column(x)) + conjugate +
                                         op(H, conjugate));
        HOLDS(list, updated);
        BLAS(tpttr, uplo, n, list, WITH_STEP(full));
        CHECK(is_near(packed(uplo, full.content()), updated));
        stored again(type, some(1, updated.columns), 1);
        BLAS(trttp, uplo, n, WITH_STEP(half), again);
        HOLDS(again, updated);
    }

    dense a = some(500, 400), u = some(1, 500), v = some(1, 400);
    stored as(type, a), us(type, u, -2), vs(type, v, -3);
    EITHER(ger, geru, 500, 400, ALPHA, WITH_STEP(us), WITH_STEP(vs), WITH_STEP(as));
    EITHER(ger, gerc, 500, 400, BETA, WITH_STEP(us), WITH_STEP(vs), WITH_STEP(as));
    HOLDS(as, a + alpha_value * column(u) * v + beta_value * column(u) * op(H, column(v)));
}

/* Well conditioned. */
static dense some_triangle(cublasFillMode_t uplo, cublasDiagType_t diag, int n, int width)
{
    dense a = 1. / 128 * within(some(n, n), uplo ? 0 : width, uplo ? width : 0);
    return a + DENSE(n, n, i == j ? (diag ? 1. - a(i, i) : 2) : 0);
}

static void check_triangle(cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
                           cublasDiagType_t diag, int m, int n)
{
    dense a = some_triangle(uplo, diag, side ? n : m, m + n), b = some(m, n);
    stored as(type, triangle_of(uplo, a)), bs(type, b), cs(type, nans(m, n), m);
    BLAS(trmm, side, uplo, trans, diag, m, n, ALPHA, WITH_STEP(as), WITH_STEP(bs), WITH_STEP(cs));
    HOLDS(cs, alpha_value * (side ? b * op(trans, a) : op(trans, a) * b));
    BLAS(trsm, side, uplo, trans, diag, m, n, BETA, WITH_STEP(as), WITH_STEP(cs));
    HOLDS(cs, alpha_value * beta_value * b, rounding());
}

TYPED_CASE(triangles)
{
    const int n = 13, k = 3;
    EACH_UPLO
        EACH_TRANS (trans)
            EACH_DIAG {
                EACH_SIDE
                    check_triangle(side, uplo, trans, diag, 9, n);
                dense a = some_triangle(uplo, diag, n, k), x = some(1, n);
                stored full(type, triangle_of(uplo, a)),
                    band(type, band_of(a, uplo ? 0 : k, uplo ? k : 0));
                stored list(type, packed(uplo, a), 1), xs(type, x, -2);
#define THERE_AND_BACK(multiply, solve, ...)                                                       \
    BLAS(multiply, uplo, trans, diag, n, __VA_ARGS__, WITH_STEP(xs));                              \
    HOLDS(xs, op(T, op(trans, a) * column(x)), rounding());                                        \
    BLAS(solve, uplo, trans, diag, n, __VA_ARGS__, WITH_STEP(xs));                                 \
    HOLDS(xs, x, rounding());
                THERE_AND_BACK(trmv, trsv, WITH_STEP(full))
                THERE_AND_BACK(tbmv, tbsv, k, WITH_STEP(band))
                THERE_AND_BACK(tpmv, tpsv, list)
            }
    EACH_SIDE
        check_triangle(side, CUBLAS_FILL_MODE_UPPER, H, CUBLAS_DIAG_NON_UNIT, 170, 165);
}

static dense some_factor(cudaDataType of, cublasOperation_t trans, int rows, int columns)
{
    return trans ? some(of, columns, rows) : some(of, rows, columns);
}

static void check_gemm(cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k)
{
    dense a = some_factor(type, transa, m, k), b = some_factor(type, transb, k, n), c = some(m, n);
    stored as(type, a), bs(type, b), cs(type, c);
    BLAS(gemm, transa, transb, m, n, k, ALPHA, WITH_STEP(as), WITH_STEP(bs), BETA, WITH_STEP(cs));
    HOLDS(cs, alpha_value * (op(transa, a) * op(transb, b)) + beta_value * c);
}

TYPED_CASE(products)
{
    EACH_TRANS (transa)
        EACH_TRANS (transb) {
            check_gemm(transa, transb, 19, 7, 33);
            check_gemm(transa, transb, 5, 6, 0);
        }
    check_gemm(N, T, 230, 150, 130);
    check_gemm(H, N, 3, 2100, 4);
    check_gemm(T, T, 2100, 3, 4);
    check_gemm(N, N, 0, 3, 4);

    /* A factor of zero hides NaNs. */
    dense a = some(9, 9);
    stored zero(type, scalar(0)), as(type, a), bad(type, nans(9, 9)), c(type, nans(9, 9));
    BLAS(gemm, N, N, 9, 9, 9, ALPHA, WITH_STEP(as), WITH_STEP(as), zero, WITH_STEP(c));
    BLAS(gemm, N, N, 9, 9, 9, zero, WITH_STEP(bad), WITH_STEP(bad), BETA, WITH_STEP(c));
    HOLDS(c, alpha_value * beta_value * a * a);
    stored y(type, nans(1, 9), 1);
    BLAS(gemv, N, 9, 9, ALPHA, WITH_STEP(as), as, 1, zero, y, 1);
    HOLDS(y, alpha_value * op(T, a * DENSE(9, 1, a(i, 0))));
}

TYPED_CASE(scaling_by_zero_is_a_multiplication)
{
    const int n = 41;
    stored zero(type, scalar(0));
    dense x = DENSE(1, n, j % 3 == 0 ? NAN : j % 3 == 1 ? INFINITY : -3);
    for (int step : { 1, 2 }) {
        stored xs(type, x, step), ys(type, x, step);
        BLAS(scal, n, zero, WITH_STEP(xs));
        BY_TYPE(Sscal, Dscal, Csscal, Zdscal, n, zero, WITH_STEP(ys));
        dense by_own_type = xs.content(), by_real = ys.content();
        for (int j = 0; j < n; j++) {
            for (double real : { by_own_type(0, j).real(), by_real(0, j).real() })
                CHECK(j % 3 < 2 ? std::isnan(real) : real == 0 && std::signbit(real));
            CHECK(std::isnan(by_own_type(0, j).imag()) == (is_complex(type) && j % 3 < 2));
            CHECK(by_real(0, j).imag() == 0);
        }
    }
}

/* Where cuBLAS says that an operand need not be valid. */
TYPED_CASE(a_zero_hides_what_need_not_be_valid)
{
    const int n = 19;
    const auto uplo = CUBLAS_FILL_MODE_LOWER;
    const auto diag = CUBLAS_DIAG_NON_UNIT;
    const auto side = CUBLAS_SIDE_LEFT;
    stored zero(type, scalar(0)), none(type, dense(n, n)), bad(type, nans(n, n));
#define CLEARS(rows, step, call)                                                                   \
    {                                                                                              \
        stored out(type, nans(rows, n), step);                                                     \
        call;                                                                                      \
        dense result = out.content();                                                              \
        FOR_EACH (result)                                                                          \
            CHECK((rows > 1 && i < j) || result(i, j) == 0.);                                      \
    }
#define CLEARED zero, WITH_STEP(out)
    for (int step : { 1, -2 }) {
        CLEARS(1, step, BLAS(gemv, T, n, n, ALPHA, WITH_STEP(none), none, 1, CLEARED))
        CLEARS(1, step, BLAS(gbmv, N, n, n, 1, 2, ALPHA, WITH_STEP(none), none, 1, CLEARED))
        CLEARS(1, step, BLAS(symv, uplo, n, ALPHA, WITH_STEP(none), none, 1, CLEARED))
        CLEARS(1, step, EITHER(symv, hemv, uplo, n, ALPHA, WITH_STEP(none), none, 1, CLEARED))
        CLEARS(1, step, EITHER(sbmv, hbmv, uplo, n, 2, ALPHA, WITH_STEP(none), none, 1, CLEARED))
        CLEARS(1, step, EITHER(spmv, hpmv, uplo, n, ALPHA, none, none, 1, CLEARED))
    }
#define FACTORS WITH_STEP(none), WITH_STEP(none)
    CLEARS(n, n, BLAS(symm, side, uplo, n, n, ALPHA, FACTORS, CLEARED))
    CLEARS(n, n, EITHER(symm, hemm, side, uplo, n, n, ALPHA, FACTORS, CLEARED))
    CLEARS(n, n, BLAS(syrk, uplo, N, n, n, ALPHA, WITH_STEP(none), CLEARED))
    CLEARS(n, n, EITHER(syr2k, her2k, uplo, N, n, n, ALPHA, FACTORS, CLEARED))
    CLEARS(n, n, BLAS(trsm, side, uplo, N, diag, n, n, zero, WITH_STEP(bad), WITH_STEP(out)))
    CLEARS(n, n,
           BLAS(trmm, side, uplo, N, diag, n, n, zero, WITH_STEP(bad), WITH_STEP(bad),
                WITH_STEP(out)))
}

static void check_updates(cublasFillMode_t uplo, bool is_transposed, int n, int k)
{
    cublasOperation_t t = is_transposed ? T : N, h = is_transposed ? H : N;
    dense a = some_factor(type, t, n, k), b = some_factor(type, t, n, k), c = some(n, n);
    for (int i = 0; i < n; i++)
        c(i, i).imag(0);
    stored as(type, a), bs(type, b);
#define UPDATES(beta, sum, call)                                                                   \
    {                                                                                              \
        stored cs(type, c);                                                                        \
        call;                                                                                      \
        dense whole = sum + beta * c;                                                              \
        HOLDS(cs, DENSE(n, n, is_inside(uplo, i, j) ? whole(i, j) : c(i, j)));                     \
    }
#define A_AND_B n, k, ALPHA, WITH_STEP(as), WITH_STEP(bs), BETA, WITH_STEP(cs)
    dense plain = alpha_value * op(t, a) * op(T, op(t, b)),
          conjugate = alpha_value * op(h, a) * op(H, op(h, b));
    UPDATES(beta_value, alpha_value * op(t, a) * op(T, op(t, a)),
            BLAS(syrk, uplo, t, n, k, ALPHA, WITH_STEP(as), BETA, WITH_STEP(cs)))
    UPDATES(-3, 2 * op(h, a) * op(H, op(h, a)),
            EITHER(syrk, herk, uplo, h, n, k, ALPHA, WITH_STEP(as), BETA, WITH_STEP(cs)))
    UPDATES(beta_value, plain, BLAS(syrkx, uplo, t, A_AND_B))
    UPDATES(beta_value, plain + op(T, plain), BLAS(syr2k, uplo, t, A_AND_B))
    UPDATES(-3, conjugate + op(H, conjugate), EITHER(syr2k, her2k, uplo, h, A_AND_B))
}

TYPED_CASE(symmetric_matrices)
{
    EACH_UPLO
        for (bool is_transposed : { false, true })
            check_updates(uplo, is_transposed, is_transposed == uplo ? 270 : 11, 5);
    EACH_UPLO
        EACH_SIDE
            for (cublasOperation_t how : { T, H }) {
                int m = uplo && how == H ? 170 : 7, n = m - 2;
                dense a = mirrored(how, side ? n : m), b = some(m, n), c = some(m, n);
                stored as(type, triangle_of(uplo, a)), bs(type, b), cs(type, c);
                if (how == T)
                    BLAS(symm, side, uplo, m, n, ALPHA, WITH_STEP(as), WITH_STEP(bs), BETA,
                         WITH_STEP(cs));
                else
                    EITHER(symm, hemm, side, uplo, m, n, ALPHA, WITH_STEP(as), WITH_STEP(bs), BETA,
                           WITH_STEP(cs));
                HOLDS(cs, alpha_value * (side ? b * a : a * b) + beta_value * c);
            }
}

TYPED_CASE(sums_and_diagonals)
{
    EACH_TRANS (transa)
        EACH_TRANS (transb) {
            int m = transa == T && transb == H ? 450 : 9, n = m - 3;
            dense a = some_factor(type, transa, m, n), b = some_factor(type, transb, m, n);
            stored as(type, a), bs(type, b), cs(type, nans(m, n)), zero(type, scalar(0));
            BLAS(geam, transa, transb, m, n, ALPHA, WITH_STEP(as), BETA, WITH_STEP(bs),
                 WITH_STEP(cs));
            BLAS(geam, N, N, m, n, BETA, WITH_STEP(cs), zero, nullptr, m, WITH_STEP(cs));
            HOLDS(cs, beta_value * (alpha_value * op(transa, a) + beta_value * op(transb, b)));
        }
    EACH_SIDE
        for (int step : { 2, -1 }) {
            int m = step < 0 ? 430 : 7, n = m - 3;
            dense a = some(m, n), x = some(1, side ? n : m);
            stored as(type, a), xs(type, x, step);
            BLAS(dgmm, side, m, n, WITH_STEP(as), WITH_STEP(xs), WITH_STEP(as));
            HOLDS(as, DENSE(m, n, a(i, j) * x(0, side ? j : i)));
        }
}

/* Its members stand side by side in one matrix. */
struct batch {
    enum { COUNT = 300 };
    stored all;
    int step, stride;
    char **list;

    batch(cudaDataType of, const dense &content, int bytes)
        : all(of, content), step(all.step), stride(step * content.columns / COUNT)
    {
        OK(cudaMallocManaged(&list, COUNT * sizeof *list));
        for (int i = 0; i < COUNT; i++)
            list[i] = (char *)all.data + i * stride * bytes;
    }
    batch(const dense &content)
        : batch(type, content, (real_type() == CUDA_R_32F ? 4 : 8) << is_complex(type))
    {
    }
    template <class T> operator T * const *() const
    {
        return (T **)list;
    }
};

static dense member(const dense &all, int index)
{
    int width = all.columns / batch::COUNT;
    return DENSE(all.rows, width, all(i, index * width + j));
}

#define EACH_MEMBER for (int index = 0; index < batch::COUNT; index++)
#define STRIDED(each) each.all, each.step, each.stride

TYPED_CASE(batches)
{
    const int n = 6, count = batch::COUNT;
    dense a = some(n, n * count), b = some(n, n * count), c = some(n, n * count);
    batch as(a), bs(b), listed(c), strided(c), vectors(c);
    BLAS(gemmBatched, T, N, n, n, n, ALPHA, WITH_STEP(as), WITH_STEP(bs), BETA, WITH_STEP(listed),
         count);
    BLAS(gemmStridedBatched, T, N, n, n, n, ALPHA, STRIDED(as), STRIDED(bs), BETA, STRIDED(strided),
         count);
    for (int j = 0; j < n; j++) {
        stored &x = bs.all, &y = vectors.all;
        void *x_start = x.data, *y_start = y.data;
        size_t offset = j * (bs.list[1] - bs.list[0]) / n;
        x.data = (char *)x_start + offset, y.data = (char *)y_start + offset;
        BLAS(gemvStridedBatched, T, n, n, ALPHA, STRIDED(as), x, 1, bs.stride, BETA, y, 1,
             bs.stride, count);
        x.data = x_start, y.data = y_start;
    }
    dense got = listed.all.content();
    HOLDS(strided.all, got);
    HOLDS(vectors.all, got);
    EACH_MEMBER
        CHECK(is_near(member(got, index), alpha_value * op(T, member(a, index)) * member(b, index) +
                                              beta_value * member(c, index)));

    for (bool pivots : { false, true }) {
        dense square = a + DENSE(n, n * count, (i + pivots) % n == j % n ? 30 : 0);
        for (int i = 0; i < n; i++)
            square(i, 2) = 0;
        batch factors(square), solved(b), inverses(c), lower(b);
        stored exchanges(CUDA_R_32I, dense(1, n * count), 1), info(CUDA_R_32I, dense(1, count), 1);
        int *p = pivots ? (int *)exchanges : nullptr, host_info = 1;
        BLAS(getrfBatched, n, WITH_STEP(factors), p, info, count);
        HOLDS(info, DENSE(1, count, j == 0 ? 3 : 0));
        BLAS(getrsBatched, H, n, n, WITH_STEP(factors), p, WITH_STEP(solved), &host_info, count);
        BLAS(getriBatched, n, WITH_STEP(factors), p, WITH_STEP(inverses), info, count);
        BLAS(trsmBatched, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, n, n,
             ALPHA, WITH_STEP(factors), WITH_STEP(lower), count);
        HOLDS(info, DENSE(1, count, j == 0 ? 3 : 0));
        CHECK(host_info == 0);
        dense x = solved.all.content(), inverse = inverses.all.content(),
              lu = factors.all.content(), y = lower.all.content();
        EACH_MEMBER
            if (index > 0) {
                CHECK(is_near(op(H, member(square, index)) * member(x, index), member(b, index),
                              rounding()));
                CHECK(is_near(member(square, index) * member(inverse, index), DENSE(n, n, i == j),
                              rounding()));
                dense l = within(member(lu, index), n, -1) + DENSE(n, n, i == j);
                CHECK(is_near(l * member(y, index), alpha_value * member(b, index), rounding()));
            }
    }
}

static dense rounded(cudaDataType to, const dense &a)
{
    return stored(to, a).content();
}

CASE(mixed_types)
{
    DONE(cublasCreate(&blas));
    const struct {
        cublasComputeType_t compute;
        cudaDataType scale, factors, result;
    } forms[] = {
        { CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F },
        { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F },
        { CUBLAS_COMPUTE_32F_FAST_16F, CUDA_R_32F, CUDA_R_16F, CUDA_R_32F },
        { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF },
        { CUBLAS_COMPUTE_32F_PEDANTIC, CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F },
        { CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F },
        { CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8I, CUDA_R_32F },
        { CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_8I, CUDA_C_32F },
        { CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F },
        { CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_32I },
    };
    for (auto form : forms)
        for (cublasOperation_t trans : { N, T }) {
            const int m = 70, n = 60, k = 1300;
            dense a = some_factor(form.factors, trans, m, k),
                  b = some_factor(form.factors, trans, k, n), c = some(form.result, m, n);
            if (form.result == CUDA_R_32I) /* Sums that a float cannot hold. */
                a = a + DENSE(a.rows, a.columns, 124), b = b + DENSE(b.rows, b.columns, -125);
            stored as(form.factors, a), bs(form.factors, b), cs(form.result, c),
                alpha(form.scale, scalar(3)), beta(form.scale, scalar(-1));
            DONE(cublasGemmEx(blas, trans, trans, m, n, k, alpha, as, as.type, as.step, bs, bs.type,
                              bs.step, beta, cs, cs.type, cs.step, form.compute,
                              CUBLAS_GEMM_DEFAULT_TENSOR_OP));
            HOLDS(cs, rounded(form.result, 3 * (op(trans, a) * op(trans, b)) + -1 * c));
        }

    const int n = 4, count = batch::COUNT;
    type = CUDA_R_16F;
    dense a = some(n, n * count);
    batch as(type, a, 2), first(type, a, 2), second(type, a, 2), third(type, a, 2);
    float one = 1, zero = 0;
    __half half_one = one, half_zero = zero;
    DONE(cublasHgemmStridedBatched(blas, N, N, n, n, n, &half_one, STRIDED(as), STRIDED(as),
                                   &half_zero, STRIDED(first), count));
    DONE(cublasGemmBatchedEx(blas, N, N, n, n, n, &one, as, type, as.step, as, type, as.step, &zero,
                             second, type, as.step, count, CUDA_R_32F, CUBLAS_GEMM_DEFAULT));
    DONE(cublasGemmStridedBatchedEx(blas, N, N, n, n, n, &one, as.all, type, as.step, as.stride,
                                    as.all, type, as.step, as.stride, &zero, third.all, type,
                                    as.step, as.stride, count, CUBLAS_COMPUTE_32F,
                                    CUBLAS_GEMM_DEFAULT));
    dense got = first.all.content();
    HOLDS(second.all, got);
    HOLDS(third.all, got);
    EACH_MEMBER
        CHECK(is_near(member(got, index), member(a, index) * member(a, index)));

    dense x = some(1, 50), y = some(1, 50);
    stored xs(type, x, -2), ys(type, y, -1);
    __half dot;
    DONE(
        cublasAxpyEx(blas, 50, &one, CUDA_R_32F, xs, type, xs.step, ys, type, ys.step, CUDA_R_32F));
    DONE(cublasDotEx(blas, 50, xs, type, xs.step, ys, type, ys.step, &dot, type, CUDA_R_32F));
    HOLDS(ys, x + y);
    CHECK((x * op(T, x + y))(0, 0) == (double)dot);
}

static double gelu(double x)
{
    return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

static cublasLtMatrixLayout_t layout_of(const stored &matrix, bool by_rows = false)
{
    cublasLtMatrixLayout_t layout;
    int order = by_rows;
    DONE(cublasLtMatrixLayoutCreate(&layout, matrix.type, by_rows ? matrix.columns : matrix.rows,
                                    by_rows ? matrix.rows : matrix.columns, matrix.step));
    DONE(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &order,
                                          sizeof order));
    return layout;
}

#define DESCRIBE(name, value)                                                                      \
    DONE(cublasLtMatmulDescSetAttribute(matmul, CUBLASLT_MATMUL_DESC_##name, &value, sizeof value))

static void check_epilogue(cublasLtHandle_t lt, cublasLtEpilogue_t epilogue,
                           cublasOperation_t trans)
{
    const int m = trans ? 90 : 80, n = 170 - m, k = 600;
    dense a = some_factor(type, trans, m, k), b = some_factor(type, trans, k, n), c = some(m, n),
          aux = some(m, n);
    dense bias = some(1, epilogue == CUBLASLT_EPILOGUE_BGRADB ? n : m);
    stored as(type, a), bs(type, b), cs(type, c), ds(type, nans(m, n), m), biases(type, bias, 1),
        saved(type, aux);
    cublasLtMatmulDesc_t matmul;
    cublasLtMatrixLayout_t layouts[] = { layout_of(as), layout_of(bs), layout_of(cs),
                                         layout_of(ds) };
    int64_t saved_step = saved.step;
    DONE(cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    DESCRIBE(TRANSA, trans), DESCRIBE(TRANSB, trans), DESCRIBE(EPILOGUE, epilogue);
    DESCRIBE(BIAS_POINTER, biases.data), DESCRIBE(EPILOGUE_AUX_POINTER, saved.data),
        DESCRIBE(EPILOGUE_AUX_LD, saved_step);
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t found;
    int count;
    float alpha = 1. / 64, beta = 0.5;
    DONE(cublasLtMatmulPreferenceCreate(&preference));
    DONE(cublasLtMatmulAlgoGetHeuristic(lt, matmul, layouts[0], layouts[1], layouts[2], layouts[3],
                                        preference, 1, &found, &count));
    CHECK(count == 1);
    DONE(cublasLtMatmul(lt, matmul, &alpha, as, layouts[0], bs, layouts[1], &beta, cs, layouts[2],
                        ds, layouts[3], &found.algo, nullptr, 0, nullptr));

    dense sum = alpha * (op(trans, a) * op(trans, b)) + beta * c +
                DENSE(m, n, epilogue & CUBLASLT_EPILOGUE_BIAS ? bias(0, i) : 0);
    dense wanted = sum;
    FOR_EACH (sum) {
        double x = sum(i, j).real(), at = aux(i, j).real();
        wanted(i, j) = epilogue == CUBLASLT_EPILOGUE_DGELU
                           ? x * (gelu(at + 1e-6) - gelu(at - 1e-6)) / 2e-6
                       : epilogue & CUBLASLT_EPILOGUE_GELU ? gelu(x)
                       : epilogue & CUBLASLT_EPILOGUE_RELU ? fmax(x, 0)
                                                           : x;
    }
    HOLDS(ds, wanted, type == CUDA_R_32F ? 1e-5 : 1. / 256);
    HOLDS(saved, epilogue == CUBLASLT_EPILOGUE_GELU_AUX_BIAS ? rounded(type, sum) : aux);
    HOLDS(biases,
          rounded(type, epilogue == CUBLASLT_EPILOGUE_BGRADA ? op(T, op(trans, a) * DENSE(k, 1, 1))
                        : epilogue == CUBLASLT_EPILOGUE_BGRADB ? DENSE(1, k, 1) * op(trans, b)
                                                               : bias));
    for (cublasLtMatrixLayout_t layout : layouts)
        DONE(cublasLtMatrixLayoutDestroy(layout));
    DONE(cublasLtMatmulPreferenceDestroy(preference));
    DONE(cublasLtMatmulDescDestroy(matmul));
}

CASE(lt)
{
    cublasLtHandle_t lt;
    DONE(cublasLtCreate(&lt));
    for (cudaDataType each : { CUDA_R_16BF, CUDA_R_32F })
        for (cublasOperation_t trans : { N, T })
            for (cublasLtEpilogue_t epilogue :
                 { CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU_AUX_BIAS,
                   CUBLASLT_EPILOGUE_DGELU, CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB }) {
                type = each;
                check_epilogue(lt, epilogue, trans);
            }

    cublasLtMatmulDescOpaque_t room, *matmul = &room;
    float one = 1, zero = 0;
    DONE(cublasLtMatmulDescInit(matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    for (int by_rows = 0; by_rows < 8; by_rows++) {
        dense a = some(3, 4), b = some(4, 5);
        stored as(type, op(by_rows & 1, a)), bs(type, op(by_rows >> 1 & 1, b)),
            ds(type, op(by_rows >> 2, nans(3, 5)));
        cublasLtMatrixLayout_t a_layout = layout_of(as, by_rows & 1),
                               b_layout = layout_of(bs, by_rows & 2),
                               layout = layout_of(ds, by_rows & 4);
        DONE(cublasLtMatmul(lt, matmul, &one, as, a_layout, bs, b_layout, &zero, nullptr, layout,
                            ds, layout, nullptr, nullptr, 0, nullptr));
        HOLDS(ds, op(by_rows >> 2, a * b));
        REFUSED(cublasLtMatmul(lt, matmul, &one, as, a_layout, as, a_layout, &zero, ds, layout, ds,
                               layout, nullptr, nullptr, 0, nullptr),
                INVALID_VALUE);
        for (cublasLtMatrixLayout_t each : { a_layout, b_layout, layout })
            DONE(cublasLtMatrixLayoutDestroy(each));
    }
    size_t bytes;
    int64_t wide;
    DONE(cublasLtMatmulDescGetAttribute(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE, nullptr, 0, &bytes));
    CHECK(bytes == 4);
    REFUSED(
        cublasLtMatmulDescSetAttribute(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE, &wide, sizeof wide),
        INVALID_VALUE);
    DONE(cublasLtDestroy(lt));
}

CASE(transfers)
{
    type = CUDA_R_32F;
    float host[12] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 }, back[12] = {};
    stored matrix(type, dense(2, 3)), vector(type, dense(1, 4), 2);
    DONE(cublasSetMatrix(2, 3, sizeof *host, host, 4, WITH_STEP(matrix)));
    HOLDS(matrix, DENSE(2, 3, 1 + i + 4 * j));
    DONE(cublasSetVectorAsync(4, sizeof *host, host, 3, WITH_STEP(vector), nullptr));
    HOLDS(vector, DENSE(1, 4, 1 + 3 * j));
    DONE(cublasGetVector(4, sizeof *host, WITH_STEP(vector), back, 1));
    DONE(cublasGetMatrix(2, 3, sizeof *host, WITH_STEP(matrix), back + 4, 2));
    CHECK(back[3] == 10 && back[4] == 1 && back[9] == 10 && back[10] == 0);
    REFUSED(cublasSetVector(4, sizeof *host, host, 0, vector, 1), INVALID_VALUE);
}

CASE(refusals)
{
    DONE(cublasCreate(&blas));
    float one = 1;
    stored a(CUDA_R_32F, dense(4, 4));
    REFUSED(cublasSscal(nullptr, 4, &one, a, 1), NOT_INITIALIZED);
    REFUSED(cublasSscal(blas, 4, nullptr, a, 1), INVALID_VALUE);
    REFUSED(cublasSscal_64(blas, 1LL << 31, &one, a, 1), NOT_SUPPORTED);
    REFUSED(cublasSnrm2(blas, 4, a, 1, nullptr), INVALID_VALUE);
    REFUSED(cublasSgemv(blas, N, 4, 4, &one, a, 4, a, 0, &one, a, 1), INVALID_VALUE);
    REFUSED(cublasSgemm(blas, N, N, 4, -1, 4, &one, a, 4, a, 4, &one, a, 4), INVALID_VALUE);
    REFUSED(cublasSgemm(blas, T, N, 2, 2, 4, &one, a, 3, a, 4, &one, a, 4), INVALID_VALUE);
    REFUSED(cublasSsyrk(blas, CUBLAS_FILL_MODE_FULL, N, 4, 4, &one, a, 4, &one, a, 4),
            INVALID_VALUE);
    REFUSED(cublasSgemmEx(blas, N, N, 4, 4, 4, &one, a, CUDA_R_32F, 4, a, CUDA_R_16F, 4, &one, a,
                          CUDA_R_32F, 4),
            NOT_SUPPORTED);
    REFUSED(cublasAxpyEx(blas, 2, &one, CUDA_R_32F, a, CUDA_R_64F, 1, a, CUDA_R_32F, 1, CUDA_R_32F),
            NOT_SUPPORTED);
    REFUSED(cublasSgeam(blas, T, N, 4, 4, &one, a, 4, &one, a, 4, a, 4), INVALID_VALUE);
    int version = 0;
    DONE(cublasGetVersion(nullptr, &version));
    CHECK(version == CUBLAS_VERSION);
    CHECK(strcmp(cublasGetStatusName(CUBLAS_STATUS_NOT_SUPPORTED), "CUBLAS_STATUS_NOT_SUPPORTED") ==
          0);
    OK(cudaDeviceSynchronize());
}

CASE(a_wild_operand_is_a_fault)
{
    DONE(cublasCreate(&blas));
    float one = 1, result;
    stored a(CUDA_R_32F, dense(300, 300));
    DONE(cublasSgemm(blas, N, N, 300, 300, 300, &one, WITH_STEP(a), (float *)64, 300, &one,
                     WITH_STEP(a)));
    REFUSED(cublasSasum(blas, 4, a, 1, &result), EXECUTION_FAILED);
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    DONE(cublasDestroy(blas));
    exit(0);
}

/* The scalars of the host are those at the capture, and those of the device are those at a replay.
 */
CASE(graphs)
{
    type = CUDA_R_32F;
    const int n = 700;
    dense a = some(n, 2), c = a * op(T, a);
    stored as(type, a), cs(type, dense(n, n), n), factor(type, scalar(0)), norm(type, scalar(0));
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    float one = 1, zero = 0;
    OK(cudaStreamCreate(&stream));
    DONE(cublasCreate(&blas));
    DONE(cublasSetStream(blas, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    DONE(
        cublasSgemm(blas, N, T, n, n, 2, &one, WITH_STEP(as), WITH_STEP(as), &zero, WITH_STEP(cs)));
    DONE(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    DONE(cublasSscal(blas, n * n, factor, cs, 1));
    DONE(cublasSasum(blas, n * n, cs, 1, norm));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&replay, graph));
    HOLDS(cs, dense(n, n));
    one = 5;
    double sum = 0;
    FOR_EACH (c)
        sum += abs(c(i, j));
    for (double each : { 2, -1 }) {
        factor.set(0, each);
        OK(cudaGraphLaunch(replay, stream));
        HOLDS(cs, each * c);
        HOLDS(norm, scalar(fabs(each) * sum));
    }
}

/* Its tiles would take minutes. */
CASE(a_timeout_stops_a_product)
{
    setenv("KILN_TIMEOUT", "0.2", true);
    const int n = 2048, count = 1 << 15;
    float *c, *factor, one = 1;
    OK(cudaMalloc(&c, sizeof *c * n * n));
    OK(cudaMalloc(&factor, sizeof(float) * n * n));
    DONE(cublasCreate(&blas));
    DONE(cublasSgemmStridedBatched(blas, N, N, n, n, n, &one, factor, n, 0, factor, n, 0, &one, c,
                                   n, 0, count));
    CHECK(cudaDeviceSynchronize() == cudaErrorLaunchTimeout);
}

/* OpenBLAS by itself would give these the same buffer. */
CASE(threads_and_streams)
{
    type = CUDA_R_32F;
    dense a = some(200, 200), wanted = 20 * (a * a);
    stored as(type, a);
    auto work = [&] {
        cublasHandle_t own;
        cudaStream_t stream;
        stored c(type, dense(200, 200));
        float one = 1;
        OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        DONE(cublasCreate(&own));
        DONE(cublasSetStream(own, stream));
        for (int i = 0; i < 20; i++)
            DONE(cublasSgemm(own, N, N, 200, 200, 200, &one, WITH_STEP(as), WITH_STEP(as), &one,
                             WITH_STEP(c)));
        HOLDS(c, wanted);
        DONE(cublasDestroy(own));
    };
    std::thread threads[] = { std::thread(work), std::thread(work), std::thread(work) };
    for (std::thread &thread : threads)
        thread.join();
}

CASE(a_handle_that_outlives_a_reset_frees_only_its_own)
{
    cublasHandle_t own;
    void *blocks[16];
    DONE(cublasCreate(&own));
    OK(cudaDeviceReset());
    for (void *&block : blocks)
        OK(cudaMallocHost(&block, 64));
    DONE(cublasDestroy(own));
    OK(cudaGetLastError());
    for (void *block : blocks)
        OK(cudaFreeHost(block));
}
