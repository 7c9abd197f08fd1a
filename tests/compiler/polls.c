/* Which loops poll. */
#include "tests/compiler/helpers.h"

TestSuite(polls, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static const struct {
    bool polls;
    const char *body;
} loops[] = {
    { true, "while (!*v) {}" },
    { true, "while (atomic_add(p, 0) < n) {}" },
    { true, "while (atomic_cmpxchg(p, 0, 1)) {}" },
    { true, "int e = 0; while (!atomic_compare_exchange_weak(a, &e, 1)) e = 0;" },
    { true, "for (bool done = false; !done;) if (!atomic_xchg(p, 1)) { p[1]++; done = true; }" },
    { true, "for (;;) if (*v) { if (n) break; }" },
    { true, "int old; do old = *v; while (old == 0 || atomic_cmpxchg(p, old, old - 1) != old);" },
    { true, "while (atomic_dec(p) <= 0) atomic_inc(p);" },
    { true, "local int seen; do { barrier(1); if (!get_local_id(0)) seen = *v; barrier(1); } while "
            "(!seen);" },
    { true, "if (n) goto second; first: p[1]++; second: if (!*v) goto first;" },

    { false, "int old; do old = *v; while (atomic_cmpxchg(p, old, old * n) != old);" },
    { false, "int old = p[n], was; do old = atomic_cmpxchg(p + n, was = old, was * 3); while (old "
             "!= was);" },
    { false, "int e = atomic_load(a); while (!atomic_compare_exchange_weak(a, &e, e * n)) {}" },
    { false, "for (int i = 0; i < n; i++) { int old; do old = v[i]; while (atomic_cmpxchg(p + i, "
             "old, old * n) != old); }" },
    { false,
      "for (int i = 0; i < n; i++) if (!atomic_cmpxchg(p + i, 0, 1)) p[atomic_inc(p)] = i;" },
    { false, "for (int i = 0; i < n; i++) { for (int j = 0, seen; (seen = atomic_cmpxchg(p, j, j + "
             "i)) != j;) j = seen;"
             "if (p[i + 1]) break; }" },
    { false, "for (int i; (i = atomic_inc(p)) < n;) p[1 + i] = i;" },
    { false, "for (volatile int i = 0; i < n; i++) v[i] += v[i + 1];" },
};

Test(polls, a_loop_polls_if_its_exit_waits_for_another_unit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++)
        g_string_append_printf(
            text,
            "kernel void k%zu(global int *p, int n) { volatile global int *v = p;\n"
            "global atomic_int *a = (global atomic_int *)p; %s }\n",
            i, loops[i].body);
    g_autoptr(kiln_module) module =
        compile((kiln_source){ .text = text->str, OPTIONS("-cl-std=CL3.0") });
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
        Kiln__Manifest *manifest =
            manifest_of(module, kiln_module_describe(module)->kernels[i]->name);
        cr_expect_eq(manifest->polls, loops[i].polls, "%s", loops[i].body);
        kiln__manifest__free_unpacked(manifest, NULL);
    }
}

Test(polls, a_unit_can_wait_for_a_later_one_and_simd_says_why_it_cannot)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .text = "kernel void k(volatile global int *out) { int i = get_local_id(0);\n"
                "  while (i < 3 && !out[i + 1]) {}\n"
                "  out[i] = i < 3 ? 2 * out[i + 1] : 1; }" });
    ASSERT_WRITES(kernel_of(module, "k"), 1, 4, 8, 4, 2, 1);

    g_autofree kiln_variant *variant = NULL;
    kiln_variant_options options = { .size = sizeof options, .engine = KILN_ENGINE_SIMD };
    cr_assert_eq(kiln_module_build_variant(module, 0, &options, &variant), KILN_ERROR_UNSUPPORTED);
    assert_ok(kiln_module_build_variant(module, 0, NULL, &variant));
    cr_assert_eq(variant->engine, KILN_ENGINE_FIBERS);
    cr_assert(strstr(variant->explanation, "polls") && strstr(variant->explanation, "line 2"), "%s",
              variant->explanation);
}
