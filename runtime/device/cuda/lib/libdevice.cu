/* The functions that NVVM IR takes from libdevice and from the device runtime. Each is CUDA's
 * function of nearly the same name. */
#include <cuda_fp16.h>

#define DEFINE(name, result, parameters, ...)                                                      \
    extern "C" __device__ result __nv_##name parameters                                            \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

/* `own` is what the name starts with in CUDA, if anything. */
#define OF_1(own, name, result, A) DEFINE(name, result, (A a), own##name(a))
#define OF_2(own, name, result, A, B) DEFINE(name, result, (A a, B b), own##name(a, b))
#define OF_3(own, name, result, A, B, C) DEFINE(name, result, (A a, B b, C c), own##name(a, b, c))
#define OF_4(name, T) DEFINE(name, T, (T a, T b, T c, T d), name(a, b, c, d))

typedef long long ll;
typedef unsigned long long ull;

#define UNARY(name) OF_1(, name, double, double) OF_1(, name##f, float, float)
#define BINARY(name) OF_2(, name, double, double, double) OF_2(, name##f, float, float, float)
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil)
UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(cyl_bessel_i0) UNARY(cyl_bessel_i1) UNARY(erf)
UNARY(erfc) UNARY(erfcinv) UNARY(erfcx) UNARY(erfinv) UNARY(exp) UNARY(exp10) UNARY(exp2)
UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(j0) UNARY(j1) UNARY(lgamma) UNARY(log) UNARY(log10)
UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(normcdf) UNARY(normcdfinv)
UNARY(rcbrt) UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt)
UNARY(tan) UNARY(tanh) UNARY(tgamma) UNARY(trunc) UNARY(y0) UNARY(y1)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(nextafter) BINARY(pow) BINARY(remainder) BINARY(rhypot)

#define OTHERS(real, f, tag)                                                                       \
    OF_1(, ilogb##f, int, real) OF_1(, llrint##f, ll, real) OF_1(, llround##f, ll, real)           \
    OF_1(, nan##f, real, const char *)                                                             \
    OF_2(, frexp##f, real, real, int *) OF_2(, modf##f, real, real, real *)                        \
    OF_2(, ldexp##f, real, real, int) OF_2(, scalbn##f, real, real, int)                           \
    OF_2(, jn##f, real, int, real) OF_2(, yn##f, real, int, real)                                  \
    OF_2(, norm##f, real, int, const real *) OF_2(, rnorm##f, real, int, const real *)             \
    OF_3(, fma##f, real, real, real, real) OF_3(, remquo##f, real, real, real, int *)              \
    OF_3(, norm3d##f, real, real, real, real) OF_3(, rnorm3d##f, real, real, real, real)           \
    OF_3(, sincos##f, void, real, real *, real *) OF_3(, sincospi##f, void, real, real *, real *)  \
    OF_4(norm4d##f, real) OF_4(rnorm4d##f, real)                                                   \
    DEFINE(powi##f, real, (real x, int n), pow((double)x, n))                                      \
    DEFINE(isinf##tag, int, (real x), isinf(x)) DEFINE(isnan##tag, int, (real x), isnan(x))        \
    DEFINE(signbit##tag, int, (real x), signbit(x))
OTHERS(float, f, f)
OTHERS(double, , d)
DEFINE(finitef, int, (float x), isfinite(x))
DEFINE(isfinited, int, (double x), isfinite(x))

#define FAST(name) DEFINE(fast_##name, float, (float x), __##name(x))
FAST(cosf) FAST(exp10f) FAST(expf) FAST(log10f) FAST(log2f) FAST(logf) FAST(sinf) FAST(tanf)
FAST(tanhf)
DEFINE(fast_fdividef, float, (float x, float y), __fdividef(x, y))
DEFINE(fast_powf, float, (float x, float y), __powf(x, y))
DEFINE(fast_sincosf, void, (float x, float *sine, float *cosine), __sincosf(x, sine, cosine))

#define ROUNDED(of, name, ...)                                                                     \
    of(__, name##_rn, __VA_ARGS__) of(__, name##_rz, __VA_ARGS__)                                  \
    of(__, name##_ru, __VA_ARGS__) of(__, name##_rd, __VA_ARGS__)
#define ROUNDED_FOR(real, letter)                                                                  \
    ROUNDED(OF_2, letter##add, real, real, real) ROUNDED(OF_2, letter##sub, real, real, real)      \
    ROUNDED(OF_2, letter##mul, real, real, real) ROUNDED(OF_2, letter##div, real, real, real)      \
    ROUNDED(OF_1, letter##rcp, real, real) ROUNDED(OF_1, letter##sqrt, real, real)                 \
    ROUNDED(OF_1, real##2int, int, real) ROUNDED(OF_1, real##2uint, uint, real)                    \
    ROUNDED(OF_1, real##2ll, ll, real) ROUNDED(OF_1, real##2ull, ull, real)                        \
    ROUNDED(OF_1, ll2##real, real, ll) ROUNDED(OF_1, ull2##real, real, ull)
ROUNDED_FOR(float, f)
ROUNDED_FOR(double, d)
ROUNDED(OF_3, fmaf, float, float, float, float)
ROUNDED(OF_3, fma, double, double, double, double)
ROUNDED(OF_1, double2float, float, double)
ROUNDED(OF_1, int2float, float, int)
ROUNDED(OF_1, uint2float, float, uint)
OF_1(__, int2double_rn, double, int) OF_1(__, uint2double_rn, double, uint)
OF_1(__, frsqrt_rn, float, float) OF_1(__, saturatef, float, float)
DEFINE(float2half_rn, ushort, (float x), __half_as_ushort(__float2half_rn(x)))
DEFINE(half2float, float, (ushort bits), __half2float(__ushort_as_half(bits)))

OF_1(__, float_as_int, int, float) OF_1(__, int_as_float, float, int)
OF_1(__, float_as_uint, uint, float) OF_1(__, uint_as_float, float, uint)
OF_1(__, double_as_longlong, ll, double) OF_1(__, longlong_as_double, double, ll)
OF_1(__, double2hiint, int, double) OF_1(__, double2loint, int, double)
OF_2(__, hiloint2double, double, int, int)

OF_1(, abs, int, int) OF_1(, llabs, ll, ll)
#define EXTREMES(start, T) OF_2(, start##min, T, T, T) OF_2(, start##max, T, T, T)
EXTREMES(, int) EXTREMES(u, uint) EXTREMES(ll, ll) EXTREMES(ull, ull)
OF_1(__, brev, uint, uint) OF_1(__, brevll, ull, ull) OF_1(__, clz, int, int)
OF_1(__, clzll, int, ll) OF_1(__, ffs, int, int) OF_1(__, ffsll, int, ll) OF_1(__, popc, int, uint)
OF_1(__, popcll, int, ull) OF_3(__, byte_perm, uint, uint, uint, uint)
#define BY_SIGN(name) OF_2(__, name, int, int, int) OF_2(__, u##name, uint, uint, uint)
BY_SIGN(hadd) BY_SIGN(rhadd) BY_SIGN(mul24) BY_SIGN(mulhi)
OF_2(__, mul64hi, ll, ll, ll) OF_2(__, umul64hi, ull, ull, ull)
OF_3(__, sad, uint, int, int, uint) OF_3(__, usad, uint, uint, uint, uint)

/* The only group that these are documented for is the grid, so its handle says nothing. */
extern "C" __device__ ull cudaCGGetIntrinsicHandle(int scope)
{
    return scope;
}

extern "C" __device__ int cudaCGSynchronize(ull, uint)
{
    __kiln_sync_grid();
    return 0;
}

extern "C" __device__ void __assertfail(const char *condition, const char *, uint, const char *,
                                        size_t)
{
    __kiln_assert_failed(condition);
}
