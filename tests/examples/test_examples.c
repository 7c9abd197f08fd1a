/* Each example, built and run as its opening comment says. */
#include "tests/kctl/shell.h"

static void start(void)
{
    fixture_start();
    g_setenv("EXAMPLES", source_path("examples"), TRUE);
    g_setenv("PREFIX", installed_path(""), TRUE);
    g_setenv("OPENBLAS_NUM_THREADS", "1", TRUE);
}

TestSuite(examples, .init = start, .fini = fixture_stop, .timeout = 300);

static void build_example(const char *compiler, const char *source)
{
    output_of("%s " SANITIZER_FLAGS " \"$EXAMPLES/%s\" -o example -I\"$PREFIX/include\" "
              "-L\"$PREFIX/" LIBRARY_FOLDER "\" -lkiln",
              compiler, source);
}

static void expect_first_launch(const char *output)
{
    cr_expect(g_pattern_match_simple("The last element is 8192. The read gave no data but the error"
                                     " 'limit': *2048*1024* Commands skipped: 1 "
                                     "The last element is 16384.",
                                     output),
              "%s", output);
}

Test(examples, first_launch_drains_its_error_also_through_a_byte_relay)
{
    build_example("cc", "first-launch/first-launch.c");
    expect_first_launch(output_of("./example"));
    expect_first_launch(
        output_of("/usr/bin/python3 '%s' ./example", source_path("tests/examples/relay.py")));
}

Test(examples, the_protocol_client_squares_its_numbers_also_through_a_byte_relay)
{
    static const char *const client =
        "sh -c '\"$EXAMPLES/protocol/client.py\" $KILN_SOCKET variant'";
    output_of("protoc --proto_path=\"$PREFIX/share/kiln\" --python_out=. kiln.proto && "
              "kctl build \"$EXAMPLES/protocol/square.cl\" --block 64 --variant variant");
    g_setenv("PYTHONPATH", fixture.folder, TRUE);
    cr_expect_str_eq(output_of("%s", client), "0 1 4 9 16 ... 65025");
    cr_expect_str_eq(
        output_of("/usr/bin/python3 '%s' %s", source_path("tests/examples/relay.py"), client),
        "0 1 4 9 16 ... 65025");
}

Test(examples, pyopencl_agrees_with_numpy)
{
    /* A sanitized driver loads only into a process that began with the sanitizer's library. */
    const char *preload =
        *SANITIZER_FLAGS ? "$(cc -print-file-name=libasan.so):libstdc++.so.6" : "";
    expect_holds(output_of("LD_PRELOAD=%s ASAN_OPTIONS=detect_leaks=0 "
                           "OCL_ICD_VENDORS=\"$PREFIX/" LIBRARY_FOLDER "/libkiln-opencl.so\" "
                           "\"$EXAMPLES/pyopencl/row_sums.py\"",
                           preload),
                 "agree with NumPy");
}

Test(examples, numba_passes_its_tests_and_without_a_barrier_is_told_its_python_lines)
{
    if (!g_getenv("KILN_TEST_PYTEST"))
        cr_skip_test("KILN_TEST_PYTEST names no pytest that has the example's requirements");
    output_of("cp \"$EXAMPLES\"/numba-pytest/*.py .");
    expect_holds(output_of("kctl cuda -- \"$KILN_TEST_PYTEST\" -q"), "2 passed");

    const char *barrier = output_of("sed -n '/Take this out/=' histogram.py");
    g_autofree char *place =
        g_strdup_printf("/histogram.py line %ld ", strtol(barrier, NULL, 10) + 1);
    output_of("sed -i '%ss/cuda.syncthreads()//' histogram.py", barrier);
    expect_failure(shell("kctl check -- \"$KILN_TEST_PYTEST\" -q -k one_byte"), 1,
                   "race in histogram::count_bytes", place);
}

Test(examples, the_stencil_gives_numpys_result_on_one_rank_and_on_four)
{
    static const char *const mpirun = "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root "
                                      "--oversubscribe --mca btl self,vader --mca pml ob1";
    build_example("mpicc", "mpi-stencil/stencil.c");
    const char *alone = output_of("%s -n 1 ./example", mpirun);
    cr_expect_str_eq(output_of("%s -n 4 ./example", mpirun), alone);

    g_autofree char *reference =
        g_strdup_printf("y, x = np.indices((250, 256))\n"
                        "heat = (y // 32 + x // 32) %% 2 * 100.0\n"
                        "for _ in range(200):\n"
                        "    h = np.pad(heat, 1)\n"
                        "    heat = (h[:-2, 1:-1] + h[2:, 1:-1] + h[1:-1, :-2] + h[1:-1, 2:]) / 4\n"
                        "np.testing.assert_allclose(%s, (heat * heat).mean(), 1e-5)",
                        strrchr(alone, ' '));
    run_numpy(reference);
}

Test(examples, blur_gives_numpys_gaussian_of_a_png_or_a_jpeg)
{
    run_numpy("from PIL import Image\n"
              "pixels = np.random.default_rng(0).integers(0, 256, (45, 70, 3), np.uint8)\n"
              "pixels[10:30, 20:50] = 255, 0, 30\n"
              "Image.fromarray(pixels).save('été 1.png')\n"
              "Image.fromarray(pixels).save('photo.jpg')");
    expect_holds(output_of("kiln-blur 'été 1.png'"), "ms on the simd engine");
    expect_holds(output_of("kiln-blur photo.jpg out.png"), "Wrote out.png");
    run_numpy(
        "from PIL import Image\n"
        "weights = np.exp(-2 * np.linspace(-1, 1, 17) ** 2)\n"
        "def blur(line):\n"
        "    return np.convolve(np.pad(line, 8, 'edge'), weights / weights.sum(), 'valid')\n"
        "for source, result in ('été 1.png', 'été 1-blurred.png'), ('photo.jpg', 'out.png'):\n"
        "    rows = np.apply_along_axis(blur, 1, np.asarray(Image.open(source), float))\n"
        "    error = np.asarray(Image.open(result))[..., :3] - np.apply_along_axis(blur, 0, rows)\n"
        "    assert abs(error).max() < 1, (source, abs(error).max())");
    expect_failure(shell("echo text >not.png; kiln-blur not.png"), 1, "not.png");
    expect_failure(shell("head -c -500 photo.jpg >cut.jpg; kiln-blur cut.jpg"), 1, "cut short");
    expect_failure(shell("head -c -500 'été 1.png' >cut.png; kiln-blur cut.png"), 1, "cut.png");
}
