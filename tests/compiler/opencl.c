/* What OpenCL C kernels declare and mean. */
#include "tests/compiler/helpers.h"

#include <limits.h>

TestSuite(opencl, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static kiln_kernel *build(const char *text)
{
    g_autoptr(kiln_module) module =
        compile((kiln_source){ .path = "test.cl", .text = text, OPTIONS("-cl-std=CL3.0") });
    return kernel_of(module, "k");
}

Test(opencl, a_signature_describes_parameters_and_attributes)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .text = "typedef struct { char a; double b; } pair; typedef ushort word;\n"
                "__attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))\n"
                "kernel void k(global const float3 *restrict x, local volatile word *l, pair p,\n"
                "              constant pair *c, char2 v, global void *any, global half *h)\n"
                "{ local int t[5]; t[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); }" });
    const kiln_signature *k = signature_of(module, "k");
    static const kiln_parameter expected[] = {
        { "x", "float3*", KILN_PARAMETER_POINTER, 8, KILN_SCALAR_FLOAT32, 3, 16,
          KILN_QUALIFIER_CONST | KILN_QUALIFIER_RESTRICT },
        { "l", "word*", KILN_PARAMETER_SHARED, 8, KILN_SCALAR_UINT16, 1, 2,
          KILN_QUALIFIER_VOLATILE },
        { "p", "pair", KILN_PARAMETER_VALUE, 16, KILN_SCALAR_OTHER, 1, 16 },
        { "c", "pair*", KILN_PARAMETER_POINTER, 8, KILN_SCALAR_OTHER, 1, 16,
          KILN_QUALIFIER_CONST | KILN_QUALIFIER_CONSTANT_SPACE },
        { "v", "char2", KILN_PARAMETER_VALUE, 2, KILN_SCALAR_INT8, 2, 2 },
        { "any", "void*", KILN_PARAMETER_POINTER, 8, KILN_SCALAR_OTHER, 1, 0 },
        { "h", "half*", KILN_PARAMETER_POINTER, 8, KILN_SCALAR_FLOAT16, 1, 2 },
    };
    cr_assert_eq(k->parameter_count, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < k->parameter_count; i++) {
        const kiln_parameter *got = k->parameters[i], *want = &expected[i];
        cr_assert_str_eq(got->name, want->name);
        cr_assert_str_eq(got->type_name, want->type_name);
        cr_assert(got->kind == want->kind && got->size == want->size &&
                      got->scalar == want->scalar && got->lanes == want->lanes &&
                      got->element_size == want->element_size &&
                      got->qualifiers == want->qualifiers,
                  "%s", want->name);
    }
    cr_assert_str_eq(k->attributes, "vec_type_hint(uint4) reqd_work_group_size(4,2,1)");
    cr_assert_arr_eq(k->required_block, ((uint32_t[]){ 4, 2, 1 }), 3 * sizeof(uint32_t));
    cr_assert(k->shared_bytes == 20 && k->widest_barrier == KILN_LEVEL_BLOCK && k->uniform_blocks);
}

Test(opencl, arguments_of_every_alignment_arrive_and_a_struct_is_the_units_own)
{
    struct record {
        char tag;
        int64_t values[3];
    } record = { 5, { 10, 20, 30 } };
    float vector[4] = { 1, 2, 3 };
    kiln_kernel *kernel =
        build("typedef struct { char tag; long values[3]; } record;\n"
              "kernel void k(char c, record r, short s, float3 v, global int *out)\n"
              "{ int i = get_global_id(0); r.values[i] += i;\n"
              "  out[i] = c + r.tag + s + v.z + r.values[0] + r.values[1] + r.values[2]; }");
    kiln_buffer *out = make_buffer(NULL, 3 * sizeof(int));
    launch(kernel, (kiln_launch_options){
                       .global_size = EXTENTS(3),
                       ARGUMENTS(VALUE(int8_t, -1), { .value = &record, .size = sizeof record },
                                 VALUE(int16_t, -300), { .value = vector, .size = sizeof vector },
                                 BUFFER(out)) });
    int sums[3];
    read_buffer(out, sums, sizeof sums);
    cr_assert_arr_eq(sums, ((int[]){ -233, -232, -231 }), sizeof sums);
}

Test(opencl, no_division_crashes_and_defined_ones_are_right)
{
    kiln_kernel *kernel = build(
        "kernel void k(global int *out)\n"
        "{ int zero = out[0], minus = zero - 1, lowest = INT_MIN + zero; volatile long sink;\n"
        "  sink = 7 / zero + 7 % zero + 7u / zero + 7ul % zero + lowest / minus + lowest % minus;\n"
        "  sink = (LONG_MIN + zero) / minus + ((int4)(7) / (int4)(1, 0, zero, 2)).y + minus / 0;\n"
        "  out[1] = (zero + 7) / minus; out[2] = (zero - 7) % (minus * 4); out[3] = 7u / "
        "(uint)minus;\n"
        "  out[4] = ((int2)(9, zero) / (int2)(-1, 0)).x; out[5] = lowest / (zero + 1); }");
    ASSERT_WRITES(kernel, 1, 1, 0, -7, -3, 0, -9, INT_MIN);
}

Test(opencl, program_variables_start_with_their_values_and_outlive_a_launch)
{
    kiln_kernel *kernel =
        build("constant int table[] = { 3, 4 }; global struct { char c; double d[2]; } mixed = { "
              "1, { 0.5, 6 } };\n"
              "global int calls; global double *constant second = &mixed.d[1];\n"
              "constant int *global row = table + 1; global int3 vector = (int3)(1, 2, 8);\n"
              "kernel void k(global int *out)\n"
              "{ static global int total = 100; out[0] = *second + *row + vector.z; out[1] = total "
              "+= ++calls; }");
    kiln_buffer *out = make_buffer(NULL, 2 * sizeof(int));
    for (int engine = KILN_ENGINE_DEFAULT; engine <= KILN_ENGINE_FIBERS;
         engine += KILN_ENGINE_FIBERS)
        launch(kernel, (kiln_launch_options){
                           .grid = EXTENTS(1), .engine = engine, ARGUMENTS(BUFFER(out)) });
    int values[2];
    read_buffer(out, values, sizeof values);
    cr_assert_arr_eq(values, ((int[]){ 18, 103 }), sizeof values);
}

Test(opencl, a_generic_pointer_knows_its_space)
{
    kiln_kernel *kernel = build("int space(int *p) { return !!to_global(p) + 10 * !!to_local(p) + "
                                "100 * !!to_private(p); }\n"
                                "kernel void k(global int *out)\n"
                                "{ local int l; int own; int *all[] = { out, &l, &own }; int i = "
                                "get_local_id(0); out[i] = space(all[i]); }");
    ASSERT_WRITES(kernel, 1, 3, 1, 10, 100);
}

Test(opencl, restrict_does_not_carry_a_value_over_a_barrier)
{
    kiln_kernel *kernel =
        build("inline void pass(global int *restrict p, int i)\n"
              "{ p[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); p[1 - i] += 10 * i + 10;\n"
              "  barrier(CLK_GLOBAL_MEM_FENCE); }\n"
              "kernel void other(global int *restrict out) { pass(out, get_local_id(0)); }\n"
              "kernel void k(global int *restrict out)\n"
              "{ int i = get_local_id(0); out[2 + i] = 5; other(out); out[3 - i] += i;\n"
              "  barrier(CLK_GLOBAL_MEM_FENCE); out[4 + i] = out[i] + out[2 + i]; }");
    ASSERT_WRITES(kernel, 1, 2, 21, 11, 6, 5, 27, 16);
}

Test(opencl, collectives_leave_all_shared_memory_to_the_kernel)
{
    g_autofree char *text = g_strdup_printf(
        "kernel void k(global int *out)\n"
        "{ local char all[%lu]; all[sizeof all - 1 - get_local_id(0)] = 2;\n"
        "  out[get_local_id(0)] = work_group_reduce_add(1) + all[sizeof all - 1]; }",
        fixture.device->max_shared_bytes);
    ASSERT_WRITES(build(text), 1, 2, 4, 4);
}

Test(opencl, private_memory_is_refused_just_past_the_limit)
{
    for (uint64_t extra = 0; extra <= 1; extra++) {
        g_autofree char *text = g_strdup_printf("kernel void k(global int *out) { volatile char "
                                                "all[%lu]; all[*out] = 7; *out = all[*out]; }",
                                                fixture.device->max_private_bytes + extra);
        kiln_kernel *kernel = build(text);
        if (!extra) {
            ASSERT_WRITES(kernel, 1, 1, 7);
            continue;
        }
        launch(kernel, (kiln_launch_options){ .grid = EXTENTS(1),
                                              ARGUMENTS(BUFFER(make_buffer(NULL, 4))) });
        cr_assert_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
        assert_report_has("1048577 bytes of private memory");
    }
}

Test(opencl, calls_that_double_at_each_level_do_not_blow_up_the_build)
{
    enum { LEVELS = 22 };
    g_autoptr(GString) text = g_string_new("uint f0(uint x) { return x * 3 + get_local_id(0); }\n");
    for (int i = 1; i <= LEVELS; i++)
        g_string_append_printf(text, "uint f%d(uint x) { return f%d(f%d(x)); }\n", i, i - 1, i - 1);
    g_string_append_printf(
        text, "kernel void k(global uint *out) { out[get_local_id(0)] = f%d(1); }", LEVELS);
    uint32_t expected[2] = { 1, 1 };
    for (uint32_t i = 0; i < 2U << LEVELS; i++)
        expected[i % 2] = expected[i % 2] * 3 + i % 2;
    assert_writes(build(text->str), 1, 2, (const int *)expected, 2);
}

Test(opencl, a_name_from_the_c_library_is_the_users_own)
{
    /* Recursion keeps them from being inlined, and the large arrays make the compiler call libc. */
    kiln_kernel *kernel =
        build("int memset(int n) { return n ? memset(n - 1) + 2 : 0; }\n"
              "float sqrtf(float x) { return x > 5 ? sqrtf(x - 1) + sqrtf(x - 3) : x; }\n"
              "constant int memcpy[] = { 5, 6 }; typedef struct { int all[3000]; } large;\n"
              "kernel void k(global int *out)\n"
              "{ int i = out[0]; large a = { 0 }; a.all[i] = 3; large b = a; b.all[i + 1]++; "
              "a.all[i]++;\n"
              "  out[0] = memset(i + 4); out[1] = sqrtf(4); out[2] = memcpy[i];\n"
              "  out[3] = 10 * a.all[out[0] - 8] + b.all[out[0] - 8]; }");
    ASSERT_WRITES(kernel, 1, 1, 8, 4, 5, 43);
}

Test(opencl, a_vector_may_lie_at_the_address_of_any_element)
{
    kiln_kernel *kernel =
        build("typedef struct { int4 v; } wrapped;\n"
              "kernel void k(global int *out)\n"
              "{ *(global int4 *)(out + 1) += (int4)(1, 2, 3, 4);\n"
              "  *(global wrapped *)(out + 5) = *(global wrapped *)(out + 1 + out[0]); }");
    ASSERT_WRITES(kernel, 1, 1, 0, 1, 2, 3, 4, 1, 2, 3, 4);
}

Test(opencl, fast_math_keeps_infinities_and_nans)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .text = "kernel void k(global int *out)\n"
                "{ float zero = out[0]; out[0] = __FAST_RELAXED_MATH__; out[1] = isinf(1 / zero);\n"
                "  out[2] = isnan(zero - 1 + NAN); out[3] = fmax(-INFINITY, zero - 2); }",
        OPTIONS("-cl-fast-relaxed-math", "-cl-finite-math-only", "-Werror") });
    ASSERT_WRITES(kernel_of(module, "k"), 1, 1, 1, 1, 1, -2);
}

Test(opencl, a_float_out_of_range_converts_to_some_integer)
{
    kiln_kernel *kernel = build(
        "kernel void k(global int *out)\n"
        "{ float huge = 1e20f; int some = huge; if (some > 0) out[0] = 1; else out[1] = 1;\n"
        "  out[0] += out[1]; out[1] = (int)INFINITY; out[2] = (int)-1e20; out[3] = (uint)NAN; }");
    ASSERT_WRITES(kernel, 1, 1, 1, INT_MAX, INT_MIN, 0);
}

Test(opencl, unset_elements_of_a_divisor_do_no_harm)
{
    ASSERT_WRITES(build("kernel void k(global int *out)\n"
                        "{ int4 d; d.x = get_local_id(0) + 1; out[d.x - 1] = (100 / d).x; }"),
                  1, 2, 100, 50);
}

Test(opencl, a_signed_hash_wraps)
{
    kiln_kernel *kernel = build("kernel void k(global int *out)\n"
                                "{ int i = get_local_id(0), h = (i + 2) * 1103515245 + 12345;\n"
                                "  out[i] = h < 0 ? -1 : h % 10; }");
    ASSERT_WRITES(kernel, 1, 4, -1, -1, 9, 4);
}

Test(opencl, a_fault_names_the_line_in_the_function_that_made_it)
{
    kiln_kernel *kernel = build("#line 40 \"lib/put.h\"\n"
                                "void put(global int *to) {\n *to = 1; }\n"
                                "#line 7 \"test.cl\"\n"
                                "kernel void k(global int *out) { *out = 2; put(0); }");
    launch(kernel,
           (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(BUFFER(make_buffer(NULL, 4))) });
    cr_assert_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_MEMORY_FAULT);
    assert_report_has("lib/put.h:41:");
}
