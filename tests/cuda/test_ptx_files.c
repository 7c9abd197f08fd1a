/* Whole files of PTX. */
#include "proto/device_limits.h"
#include "tests/cuda/cuda_fixture.h"
#include "tests/kctl/shell.h"

#define FILE_PTX(...) ((struct cuda_case){ "file.ptx", __VA_ARGS__ })
#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

CUDA_SUITE(ptx_files);

static const char *sample_path(void)
{
    return source_path("tests/cuda/kernels/file.ptx");
}

static kiln_code try_text(const char *text)
{
    kiln_source source = { sizeof source, KILN_LANGUAGE_PTX, .path = "given.ptx", .text = text };
    kiln_module *module;
    kiln_code code = kiln_module_compile(&source, &module);
    if (code == KILN_OK)
        kiln_module_release(module);
    return code;
}

CUDA_TEST(ptx_files, have_calls_variables_and_modifiers)
{
    assert_passes(FILE_PTX("calls", .block = { 4 }, .engines = FIBERS_WILL_DO));
    assert_passes(FILE_PTX("spaces", .block = { 64 }, .dynamic_shared_bytes = 256));
    assert_passes(FILE_PTX("modifiers"));
}

CUDA_TEST(ptx_files, findings_name_the_buffer_and_the_line_of_the_source)
{
    save_text("script.py", "\n\n\n\n\n\n    to[count] = count\n");
    const char *run = "kctl run --grid 1 --kernel";
    cr_expect_str_eq(output_of("%s overrun %s to=zeros:3 count=2 --print to", run, sample_path()),
                     "0 0 2");
    expect_failure(shell("%s overrun %s to=zeros:3 count=3 --check", run, sample_path()), 1,
                   "script.py:7:4: out-of-bounds", "to[");
    cr_expect_str_eq(output_of("%s divides %s to=9,9,9 n=5 --print to", run, sample_path()),
                     "0 -3 0");
    expect_failure(shell("%s divides %s to=zeros:3 n=5 --check", run, sample_path()), 1,
                   "division-by-zero");
    expect_failure(shell("%s asserts %s", run, sample_path()), 1, "file.ptx:", "`x > 0` failed");
}

CUDA_TEST(ptx_files, with_no_shared_variable_addresses_count_from_zero)
{
    assert_passes((struct cuda_case){ "bare_shared.ptx", "mirror", .block = { 32 },
                                      .dynamic_shared_bytes = 128 });
}

static kiln_module *object_of(kiln_language language, const char *text)
{
    kiln_source source = { sizeof source, language, .kind = KILN_MODULE_OBJECT, .text = text };
    kiln_module *module;
    assert_ok(kiln_module_compile(&source, &module));
    return module;
}

CUDA_TEST(ptx_files, link_with_cuda)
{
    kiln_module *parts[] = {
        object_of(KILN_LANGUAGE_PTX,
                  HEADER ".visible .func (.param .b32 r) scale(.param .b64 p, .param .b32 by) {\n"
                         ".reg .b64 a; .reg .f32 x, y; ld.param.b64 a, [p]; ld.f32 x, [a];\n"
                         "ld.param.b32 y, [by]; mul.f32 x, x, y; st.param.b32 [r], x; }"),
        object_of(KILN_LANGUAGE_CUDA, "extern \"C\" __device__ float scale(float *, float);\n"
                                      "__global__ void k(float *p) { *p = scale(p, 1.5f); }"),
    };
    kiln_module *module;
    kiln_program *program;
    assert_ok(kiln_module_link(parts, 2, KILN_MODULE_EXECUTABLE, &module));
    assert_ok(kiln_program_load(fixture.context, module, &program));
    float value = 4;
    kiln_buffer *buffer = make_buffer(&value, sizeof value);
    launch(find_kernel(program, "k"),
           (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(BUFFER(buffer)) });
    assert_ok(kiln_read(fixture.stream, buffer, 0, &value, sizeof value));
    cr_assert_eq(value, 6);
    kiln_module_release(module);
    kiln_module_release(parts[0]);
    kiln_module_release(parts[1]);
}

CUDA_TEST(ptx_files, mistakes_are_errors_at_their_lines)
{
    g_autofree char *deep = g_strnfill(KILN_MAX_PTX_DEPTH, '{');
    g_autofree char *wide = g_strnfill(KILN_MAX_PTX_STATEMENT_BYTES + 1, 'a');
    const struct {
        const char *text, *words;
    } mistakes[] = {
        { "wgmma.fence.sync.aligned;", "instruction 'wgmma.fence.sync.aligned'" },
        { ".reg .b32 r<4>; mov.b32 r4, 0;", "operand 'r4'" },
        { "bra nowhere; }", "'nowhere', which is no label" },
        { "call f;", "'f', which is not declared" },
        { ".local .align 3 .b8 x;", "alignment of 3" },
        { ".local .b64 x[4294967296][4294967296];", "more than 4294967296 bytes" },
        { ".global .b8 x[1] = {1, 2};", "2 first values" },
        { deep, "more than 64 deep" },
        { wide, "more than 1024 bytes" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *text = g_strconcat(HEADER ".entry k() {\n", mistakes[i].text, "\n}", NULL);
        cr_assert_eq(try_text(text), KILN_ERROR_BUILD, "%s", text);
        expect_holds(kiln_last_report()->text, "given.ptx:5:");
        expect_holds(kiln_last_report()->text, mistakes[i].words);
    }
}

/* In quadratic time, this takes minutes. */
Test(ptx_files, may_be_long, .timeout = 60)
{
    enum { STEPS = 12500 };
    g_autoptr(GString) text = g_string_new(
        HEADER ".entry k(.param .u64 p) {\n.reg .b64 a<1000000>;\n.reg .b32 r<1000000>;\n"
               "ld.param.u64 a0, [p];\n.reg .pred on;\nsetp.ne.u64 on, a0, 0;\n");
    for (unsigned i = 0; i < STEPS; i++)
        g_string_append_printf(
            text,
            "mov.u32 r%u, 0;\n@on ld.global.u32 r%u, [a%u];\nadd.s64 a%u, a%u, 4;\n"
            "st.global.u32 [a%u+64], r%u;\n",
            i, i, i, i + 1, i, i, i);
    assert_ok(try_text(g_string_append(text, "}")->str));
}

/* Drops a word, or puts another of the file's in its place. */
static void mutate(GString *text, GRand *random)
{
    size_t starts[2], lengths[2];
    for (int i = 0; i < 2; i++) {
        starts[i] = g_rand_int_range(random, 0, (int)text->len);
        starts[i] += strcspn(text->str + starts[i], " \t.");
        lengths[i] = text->str[starts[i]] ? 1 + strcspn(text->str + starts[i] + 1, " \n.,;") : 0;
    }
    g_autofree char *other =
        g_strndup(text->str + starts[1], g_rand_int_range(random, 0, 4) ? lengths[1] : 0);
    g_string_erase(text, (gssize)starts[0], (gssize)lengths[0]);
    g_string_insert(text, (gssize)starts[0], other);
}

/* KILN_PTX_FUZZ asks for more rounds. */
Test(ptx_files, damage_is_refused_or_gives_valid_code)
{
    g_autofree char *sample = NULL;
    cr_assert(g_file_get_contents(sample_path(), &sample, NULL, NULL));
    g_setenv("KILN_DEBUG", "verify", true);
    unsigned rounds = g_ascii_strtoull(g_getenv("KILN_PTX_FUZZ") ?: "60", NULL, 10);
    for (unsigned seed = 0; seed < rounds; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(sample);
        mutate(text, random);
        if (seed % 16 == 15)
            g_string_truncate(text, g_rand_int_range(random, 1, (int)text->len));
        kiln_code code = try_text(text->str);
        const char *said = code ? kiln_last_report()->text : "";
        cr_expect(!code || (code == KILN_ERROR_BUILD &&
                            (strstr(said, "does not support") || strstr(said, "never defined"))),
                  "seed %u: %s", seed, said);
    }
}
