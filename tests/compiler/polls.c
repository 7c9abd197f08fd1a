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
    { true,
      "int old; do old = *v; while (atomic_cmpxchg(p, old, max(old - 1, 0)) != old || !old);" },
    { true, "int e = 0; while (!atomic_compare_exchange_strong(a, &e, e) || e < n) {}" },
    { true, "while (!atomic_load_explicit(a, memory_order_acquire, memory_scope_device)) {}" },
    { true, "while (atomic_flag_test_and_set((global atomic_flag *)p)) {}" },
    { true, "while (atomic_inc(p)) {}" },
    { true, "while (!*p) {}" },
    { true, "while (!*p) barrier(CLK_GLOBAL_MEM_FENCE);" },
    { true, "for (int i = 0; i < n && !*p; i++) mem_fence(CLK_GLOBAL_MEM_FENCE);" },
    { true, "while (!work_group_any(*v)) {}" },
    { true, "while (!work_group_broadcast(*p, 0)) {}" },
    { true, "while (!sub_group_reduce_add(*v)) {}" },
    { true, "while (!any(vload4(0, p) != 0)) {}" },
    { true, "for (;;) if (*v) __builtin_trap();" },
    { true, "for (int i = 0; i < n;) if (p[i]) i++;" },
    { true, "for (int i = 0; i < n;) i += p[i] != 0;" },
    { true, "int tries = 0; for (int i = 0; i < n; tries++) { if (!p[i]) continue; p[i++] = 0; } "
            "*q = tries;" },
    { true, "int old; do old = (char)*v; while (atomic_cmpxchg(p, old, n) != old);" },
    { true, "for (int e = 0, seen; (seen = atomic_cmpxchg(p, e, n)) != e;) e = (short)seen;" },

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
    { false, "for (int i; (i = atomic_dec(p)) > 0;) p[i] = i;" },
    { false, "int old; do if ((old = *v) >= n) break; while (atomic_cmpxchg(p, old, n) != old);" },
    { false,
      "int old = *p, was = ~old; while (old != was) old = atomic_cmpxchg(p, was = old, 7);" },
    { false, "for (bool done = false; !done;) { int old = *v; done = atomic_cmpxchg(p, old, old "
             "* n) == old; }" },
    { false,
      "for (int i = 0; i < n;) { int old = *v; if (atomic_cmpxchg(p, old, i) == old) i++; }" },
    { false, "for (int i = 0; i < p[n]; i++) { q[i] = i; mem_fence(CLK_GLOBAL_MEM_FENCE); }" },
    { false, "for (int i = 0; i < n; i++) { if (*p) break; q[i] = i; }" },
    { false, "while (p[n] != n) n = p[n]; *q = n;" },
    { true, "int at = n; while ((at = v[at]) == 0) {}" },
    { true, "int at = n; while (v[at] != at) {}" },
    { true, "int at = n; for (int up; (up = v[at]) != at || !v[0];) at = up;" },
    { true, "volatile local int go; if (!n) go = 1; while (!go) {}" },
    { true, "volatile local int go; do { barrier(1); go = *v; barrier(1); } while (!go);" },
    { true, "volatile local int go; go = *q; while (!go) if (n) barrier(1);" },
    { false, "int at = n; for (int up; (up = v[at]) != at;) at = up; *q = at;" },
    { false, "int at = n; while (v[at] != at) at = v[at]; *q = at;" },
    { false, "int at = n; while (v[at - 1] != at) at = v[at - 1]; *q = at;" },
    { false, "for (int x = n, y = *q, old;; x = old) { while (p[x - 1] != x) x = p[x - 1];"
             "if (x == y || (old = atomic_min(p + (x - 1), y)) == x) break; }" },
    { false, "for (int x = n, y = *q; x != y;) { if (x < y) { int t = x; x = y; y = t; }"
             "int old = atomic_min(p + x, y); x = x == old ? y : old; }" },
    { false, "int x = n, y = *q; for (bool done = false; !done;) { int old; "
             "if (x < y) old = atomic_min(p + y, x), done = old == y, y = old; "
             "else if (y < x) old = atomic_min(p + x, y), done = old == x, x = old; "
             "else done = true; }" },
    { true, "for (int at = n, old;; at = old) if ((old = atomic_max(p + at, *q)) != at) break;" },
    { true, "for (int at = 0; at < n;) at = atomic_max(p + at, *q);" },
    { true, "for (int at = n;; at ^= 1) if (atomic_min(p + at, *q) == at) break;" },
    { false, "volatile local int more; do { barrier(1); more = 0; barrier(1); "
             "if (q[get_local_id(0)]--) more = 1; barrier(1); } while (more);" },
    { false, "while (p[n] > *q) p[n] /= 2;" },
    { false, "while (*p) p++; *q = p[1];" },
    { false, "while (p[n] != p[p[n]]) p[n] = p[p[n]];" },
    { false, "int at = n; while (at) { int kids[2] = { p[at], p[at + 1] }; at = kids[n & 1]; }" },
    { false, "for (int i = 0; p[i]; i += get_local_size(0)) { q[i] = i; "
             "mem_fence(CLK_GLOBAL_MEM_FENCE); }" },
    { false, "for (int i = 0, j = 0; i + j < n;) { int a = p[i], b = q[j]; if (a <= b) i++; if (b "
             "<= a) j++; }" },
    { false,
      "for (int i = 0, j = 0; i + j < n;) { int less = p[i] < q[j]; i += less; j += !less; }" },
    { false, "for (int i = 0; i < n;) for (int run = p[i]; p[i] == run;) i++;" },
    { false, "for (int i = 0, room = 0; i < n;) if (p[i] > room) room += 5; else i++;" },
    { false, "int left[2] = { n, n }; while (left[n & 1] > *p) left[n & 1] -= 3;" },
    { false, "local int again; int i = get_local_id(0); do { barrier(1); again = 0; barrier(1);"
             "if (q[i] && p[i] < p[q[i]]) { p[i] = p[q[i]]; again = 1; } barrier(1); } "
             "while (again);" },
    { false, "while (*p > *q) { barrier(1); p[get_local_id(0)] /= 2; barrier(1); }" },
};

Test(polls, a_loop_polls_if_its_exit_waits_for_another_unit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(loops); i++)
        g_string_append_printf(text,
                               "kernel void k%zu(global int *p, global int *q, int n) {\n"
                               "volatile global int *v = p;\n"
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

Test(polls, only_a_loop_that_leaves_nothing_behind_can_be_hopeless)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .text =
            "kernel void reads(volatile global int *v) { while (*v < 5) {} }\n"
            "kernel void locks(global int *p) { while (atomic_cmpxchg(p, 0, 1)) {} }\n"
            "kernel void counts(volatile global int *v) { for (int i = 0; i < 99 && !*v;) i++; }\n"
            "kernel void stores(volatile global int *v) { while (!*v) v[1]++; }\n" });
    const char *names[] = { "reads", "locks", "counts", "stores" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Kiln__Manifest *manifest = manifest_of(module, names[i]);
        cr_expect(manifest->polls && manifest->polls_at_work == (i >= 2), "%s", names[i]);
        kiln__manifest__free_unpacked(manifest, NULL);
    }
}

Test(polls, a_sleep_that_is_never_reached_is_no_poll)
{
    g_autoptr(kiln_module) module = compile(
        (kiln_source){ .language = KILN_LANGUAGE_CUDA,
                       .text = "__device__ void add(int *p, bool is_local) {\n"
                               "  if (is_local) { ++*p; __nanosleep(0); } else atomicAdd(p, 1); }\n"
                               "extern \"C\" __global__ void never(int *p) { add(p, false); }\n"
                               "extern \"C\" __global__ void always(int *p) { add(p, true); }\n" });
    for (int sleeps = 0; sleeps < 2; sleeps++) {
        Kiln__Manifest *manifest = manifest_of(module, sleeps ? "always" : "never");
        cr_expect_eq(manifest->polls, sleeps);
        kiln__manifest__free_unpacked(manifest, NULL);
    }
}

Test(polls, a_unit_can_wait_for_a_later_one)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .text = "kernel void k(volatile global int *out) { int i = get_local_id(0);\n"
                "  while (i < 3 && !out[i + 1]) {}\n"
                "  out[i] = i < 3 ? 2 * out[i + 1] : 1; }" });
    ASSERT_WRITES(kernel_of(module, "k"), 1, 4, 8, 4, 2, 1);
}

Test(polls, simd_says_why_it_cannot_run_a_sub_group_function_after_a_poll)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .text = "kernel void k(volatile global int *out) { while (!out[get_local_id(0)]) {}\n"
                "  *out = sub_group_reduce_add(out[get_local_id(0)]); }" });
    g_autofree kiln_variant *variant = NULL;
    kiln_variant_options options = { .size = sizeof options, .engine = KILN_ENGINE_SIMD };
    cr_assert_eq(kiln_module_build_variant(module, 0, &options, &variant), KILN_ERROR_UNSUPPORTED);
    assert_ok(kiln_module_build_variant(module, 0, NULL, &variant));
    cr_assert_eq(variant->engine, KILN_ENGINE_FIBERS);
    cr_assert(strstr(variant->explanation, "a poll") && strstr(variant->explanation, "line 2"),
              "%s", variant->explanation);
}

static const char cuda_helpers[] =
    "#define D __device__ __noinline__\n"
    "#define LOAD(form, to) asm volatile(form \" %0, [%1];\" : \"=r\"(to) : \"l\"(p))\n"
    "typedef volatile int *flag;\n"
    "struct record { int pad[5], ready; };\n"
    "__device__ int variable;\n"
    "D int peek(flag v) { return *v; }\n"
    "D int never(flag) { return 0; }\n"
    "D void fetch(flag v, int *to, int depth) { if (depth) fetch(v, to, depth - 1); else *to = *v; "
    "}\n"
    "D int look(int *p, int depth) { return depth ? look(p, depth - 1) : *p; }\n"
    "D void await(flag v) { if (!*v) await(v); }\n"
    "D int await_plain(int *p, int tries) { return *p ? tries : await_plain(p, tries + 1); }\n"
    "D void await_seen(flag v, int seen) { if (!seen) await_seen(v, *v); }\n"
    "D void ping(flag v); D void pong(flag v) { ping(v); } D void ping(flag v) { if (!*v) pong(v); "
    "}\n"
    "D void lock(int *p) { if (atomicCAS(p, 1, 2) != 1) lock(p); }\n"
    "D int walk(int *p, int at) { atomicAdd(p + 1, 1); return p[at] ? walk(p, p[at]) + 1 : 0; }\n"
    "D int update(int *p, int add) { int old = *p, was;\n"
    "  do old = atomicCAS(p, was = old, old + add); while (old != was); return old; }\n";

/* Warp 0 runs `wait`, while the last warp sets p[0], p[5], `shared` and `variable` to one. */
static kiln_module *compile_waits(const char *const *waits, size_t count)
{
    g_autoptr(GString) text = g_string_new(cuda_helpers);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(
            text,
            "extern \"C\" __global__ void k%zu(int *__restrict__ p) { flag v = p; int n = p[7];\n"
            "__shared__ int shared; shared = variable = 0; __syncthreads();\n"
            "if (threadIdx.x < 32) { %s; p[8] = 1; }\n"
            "if (threadIdx.x == 32) atomicAdd(p, 1), p[5] = shared = variable = 1; }\n",
            i, waits[i]);
    return compile((kiln_source){ .language = KILN_LANGUAGE_CUDA, .text = text->str });
}

Test(polls, a_wait_of_any_form_ends_when_another_unit_releases_it, .timeout = 300)
{
    static const char *const waits[] = {
        "int old; do old = *v; while (atomicCAS(p, old, old) != old || !old)",
        "for (;;) { int old = *v; if (atomicCAS(p, old, old) == old && old) break; }",
        "for (int e = 1, seen; (seen = atomicCAS(p, e, e)) != e;) if (seen) e = seen",
        "while (!atomicCAS(p, 0, 0)) {}",
        "while (!update(p, n)) {}",
        "while (!atomicOr(p, 0)) {}",
        "while (!atomicMax(p, 0)) {}",
        "while (!atomicAdd((double *)p, 0.0)) {}",
        "while (!*p) {}",
        "while (!*p) __threadfence()",
        "while (!*p) __nanosleep(10)",
        "while (!*p) p[9]++",
        "while (!shared) __syncwarp()",
        "while (!variable) asm volatile(\"\" ::: \"memory\")",
        "for (long long end = clock64() + (1ll << 50); !*p && clock64() < end;) {}",
        "for (long long tries = 0; !*p; tries++) if (tries >> 60) __trap()",
        "for (long long tries = 0; !*p && tries >> 60 == 0; tries++) __threadfence()",
        "for (int i = 0; !p[i]; i = (i + 1) % 5) __threadfence()",
        "while (!p[n]) { p[n + 9] = 1; __syncwarp(); __threadfence(); }",
        "for (int d = 1; !*p; d = min(2 * d, 64)) for (int i = 0; i < d; i++) p[9]++",
        "for (int seen = 0; !seen;) seen |= __ldg(p)",
        "int seen[4] = {}; while (!seen[n]) seen[n] = *p",
        "int a[4] = {}, b[4] = {}, *to = n ? b : a; while (!a[n]) to[n] = *v",
        "record r; do r = *(record *)p; while (!r.ready)",
        "record r[2], s[2]; do { r[n].ready = *v; s[n] = r[n]; } while (!s[n].ready)",
        "for (int i = 0; i < 6;) for (i = 0; i < 6 && v[i]; i += 5) {}",
        "for (bool all = false; !all;) { all = true; for (int i = 0; i < 6; i += 5) all &= p[i]; }",
        "while (!__shfl_sync(~0u, threadIdx.x ? 0 : *v, 0)) {}",
        "while (!__any_sync(~0u, *p)) {}",
        "while (!*(flag)&shared) {}",
        "for (;;) { switch (*v) { case 0: continue; } break; }",
        "if (n) goto second; first: p[9]++; second: if (!*p) goto first",
        "int seen; do LOAD(\"ld.global.u32\", seen); while (!seen)",
        "int seen; do LOAD(\"ld.acquire.gpu.u32\", seen); while (!seen)",
        "for (auto read = n ? never : peek; !read(v);) {}",
        "for (int seen = 0; !seen;) fetch(v, &seen, n + 2)",
        "for (int i = 0; i < 6; __threadfence()) if (p[i]) i += 5",
        "for (int i = 0; i < 6;) if (p[i]) i += 5",
        "while (!__ldcs((int4 *)p).x) {}",
        "for (int sum = 0; sum < 2; __threadfence()) sum += *p",
        "for (int i = 0; !*p; __threadfence()) p[9 + (i++ & 0)] = 1",
        "int a[2] = {}, *to[2] = { a, a + 1 }; while (!a[0]) *to[n] = *v",
        "while (!p[9]) atomicCAS(p + 9, 0, *v)",
        "while (!look(p, n + 2)) {}",
        "await(v)",
        "await_plain(p, 0)",
        "await_seen(v, 0)",
        "ping(v)",
        "if (!threadIdx.x) lock(p)",
    };
    g_autoptr(kiln_module) module = compile_waits(waits, G_N_ELEMENTS(waits));
    kiln_program *program;
    assert_ok(kiln_program_load(fixture.context, module, &program));
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++) {
        g_autofree char *name = g_strdup_printf("k%zu", i);
        kiln_kernel *kernel;
        assert_ok(kiln_program_kernel(program, name, &kernel));
        int words[10] = { 0 };
        kiln_buffer *buffer = make_buffer(words, sizeof words);
        launch(kernel, (kiln_launch_options){ .grid = EXTENTS(1),
                                              .block = EXTENTS(64),
                                              .timeout_seconds = 60,
                                              ARGUMENTS(BUFFER(buffer)) });
        cr_expect(kiln_read(fixture.stream, buffer, 0, words, sizeof words) == KILN_OK && words[8],
                  "%s: %s", waits[i], kiln_last_report()->text);
    }
}

Test(polls, cuda_code_that_makes_progress_by_itself_does_not_poll)
{
    static const char *const bodies[] = {
        "for (int i = 0; i < n; i++) update(p + i, n), atomicAdd((double *)p, 1.0)",
        "for (int i; (i = update(p + 20, 1)) < n;) {}",
        "for (unsigned *next = (unsigned *)p + 20; atomicInc(next, ~0u) < n;) {}",
        "for (bool left = true; int lanes = __ballot_sync(~0u, left);) "
        "if (p[threadIdx.x] == __shfl_sync(~0u, p[threadIdx.x], __ffs(lanes) - 1)) left = false",
        "p[9] = walk(p, n)",
        "while (n > 0) n = __ldcs((int4 *)p + n).y",
        "while (n > 0) n = __ldca((long long *)p + n)",
        "for (long long *at = (long long *)p; at;) asm(\"ld.global.u64 %0, [%0];\" : \"+l\"(at))",
        "for (int *up = *(int **)p; up[n] >= 0; n = up[n]) "
        "{ __threadfence(); if (!atomicAdd(p + n, 1)) break; }",
    };
    g_autoptr(kiln_module) module = compile_waits(bodies, G_N_ELEMENTS(bodies));
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autofree char *name = g_strdup_printf("k%zu", i);
        Kiln__Manifest *manifest = manifest_of(module, name);
        cr_expect_not(manifest->polls, "%s", bodies[i]);
        kiln__manifest__free_unpacked(manifest, NULL);
    }
}

Test(polls, a_recursion_that_asks_for_its_unit_keeps_its_struct_argument)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .language = KILN_LANGUAGE_CUDA,
        .text = "struct job { int *to; int left; };\n"
                "__device__ void step(job j)\n"
                "{ j.to[threadIdx.x] += j.left; if (--j.left) step(j); }\n"
                "__device__ void (*by_pointer)(job) = step;\n"
                "__global__ void k(int *out) { step({ out, 3 }); by_pointer({ out + 2, 4 }); }" });
    ASSERT_WRITES(kernel_of(module, "k"), 1, 2, 6, 6, 10, 10);
}
