/* Code for other CPUs than this machine's own. */
#include "tests/compiler/helpers.h"

#include <elf.h>

TestSuite(targets, .fini = fixture_stop, .timeout = 60);

/* The lower levels have no instructions for these, and call the executor's libraries. */
#define SOURCE                                                                                     \
    "kernel void k(global int *out) { int i = get_local_id(0); short bits; local float l[4];\n"    \
    "  vstore_half(fma(i, 1.5f, 0.25f), 0, (half *)&bits);\n"                                      \
    "  l[i] = floor(vload_half(0, (half *)&bits)) + rint(0.5 * i); "                               \
    "barrier(CLK_LOCAL_MEM_FENCE);\n"                                                              \
    "  out[i] = l[3 - i] + popcount(i) + atomic_add(out + 4, 0); }"

#define WHOLE_VECTORS                                                                              \
    "__global__ void k(int4 *out) { __stcs(out + threadIdx.x, { 1, 2, 3, 4 });\n"                  \
    "  int4 v = __ldcg(out + threadIdx.x); __stcg(out + 1, { v.w, v.z, v.y, v.x }); }"

#ifdef __x86_64__
#define LOWEST_LEVEL "x86-64"
#else
#define LOWEST_LEVEL "generic,+neon"
#endif

Test(targets, code_for_the_lowest_level_gives_the_same_result)
{
    g_setenv("KILN_CPU", LOWEST_LEVEL, true);
    fixture_start();
    cr_assert_eq(fixture.device->vector_bytes, 16);
    ASSERT_WRITES(build_kernel(KILN_LANGUAGE_OPENCL, SOURCE, "k"), 1, 4, 6, 5, 2, 2, 0);
    ASSERT_WRITES(build_kernel(KILN_LANGUAGE_CUDA, WHOLE_VECTORS, "k"), 1, 1, 1, 2, 3, 4, 4, 3, 2,
                  1);
}

#ifdef __x86_64__
Test(targets, with_avx_units_do_not_take_turns_at_whole_vectors)
{
    g_setenv("KILN_CPU", "x86-64-v3", true);
    g_autoptr(kiln_module) module = compile((kiln_source){
        .language = KILN_LANGUAGE_CUDA,
        .text = "__global__ void k(float4 *p) { p += threadIdx.x; __stcg(p + 64, __ldcg(p)); }" });
    kiln_variant_options options = { sizeof options, KILN_ENGINE_SIMD, { 64, 1, 1 } };
    g_autofree kiln_variant *variant = NULL;
    assert_ok(kiln_module_build_variant(module, 0, &options, &variant));
    cr_expect_null(strstr(variant->explanation, "take turns"), "%s", variant->explanation);
}
#endif

Test(targets, every_level_of_both_architectures_has_simd_code)
{
    static const struct {
        const char *cpu;
        unsigned machine;
    } levels[] = { { "x86-64-v2,+avx", EM_X86_64 },
                   { "x86-64-v4", EM_X86_64 },
                   { "generic,+neon,+lse", EM_AARCH64 } };
    g_autoptr(kiln_module) module = compile((kiln_source){ .text = SOURCE });
    kiln_variant_options options = { sizeof options, KILN_ENGINE_SIMD, { 4, 1, 1 } };
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        g_setenv("KILN_CPU", levels[i].cpu, true);
        g_autofree kiln_variant *variant = NULL;
        /* Only the last step, the link, needs a program that may not be installed. */
        if (kiln_module_build_variant(module, 0, &options, &variant) != KILN_OK) {
            assert_report_has("-linux-gnu-ld.bfd to build kernels");
            continue;
        }
        Kiln__Variant *message = kiln__variant__unpack(NULL, variant->byte_count, variant->bytes);
        cr_assert_eq(((Elf64_Ehdr *)message->image.data)->e_machine, levels[i].machine);
        kiln__variant__free_unpacked(message, NULL);
    }
    g_setenv("KILN_CPU", "z80", true);
    kiln_variant *none;
    cr_assert_eq(kiln_module_build_variant(module, 0, &options, &none), KILN_ERROR_UNSUPPORTED);
    assert_report_has("z80");
}

#ifdef __x86_64__
/* With sixteen lanes, kernels of these kinds take three times as long. */
Test(targets, wider_registers_leave_scalar_kernels_scalar)
{
    static const char *const sources[] = {
        "kernel void sparse_rows(global int *start, global int *at,\n"
        "                        global float *v, global float *x) {\n"
        "  int row = get_global_id(0); float sum = 0;\n"
        "  for (int i = start[row]; i < start[row + 1]; i++) sum += v[i] * x[at[i]];\n"
        "  x[row] = sum; }",
        "kernel void own_vectors(global uchar *a, global uchar *b,\n"
        "                        global ushort16 *out, int pitch) {\n"
        "  int i = get_global_id(0); ushort16 sum = 0;\n"
        "  for (int y = 0; y < pitch; y++)\n"
        "    sum += convert_ushort16(abs_diff(vload16(y, a), vload16(0, b + i + y * pitch)));\n"
        "  out[i] = sum; }",
    };
    static const char *const levels[] = { "x86-64-v3", "x86-64-v4" };
    kiln_variant_options options = { sizeof options, KILN_ENGINE_SIMD, { 64, 1, 1 } };
    for (size_t s = 0; s < G_N_ELEMENTS(sources); s++) {
        g_autoptr(kiln_module) module = compile((kiln_source){ .text = sources[s] });
        for (size_t l = 0; l < G_N_ELEMENTS(levels); l++) {
            g_setenv("KILN_CPU", levels[l], true);
            g_autofree kiln_variant *variant = NULL;
            assert_ok(kiln_module_build_variant(module, 0, &options, &variant));
            cr_expect(strstr(variant->explanation, "scalar code"), "source %zu, %s:\n%s", s,
                      levels[l], variant->explanation);
        }
    }
}
#endif
