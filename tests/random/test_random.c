#include "tests/random/trial.h"
#include "tests/support/fixture.h"

enum { QUICK_KERNELS = 24, CHECKED_KERNELS = 8, FIRST_STEERED_SEED = 221, STEERED_KERNELS = 40 };

TestSuite(random_kernels, .init = fixture_start, .fini = fixture_stop, .timeout = 500);

static void expect_no_failure(struct trial *trial, const struct kernel *kernel,
                              const char *complaint)
{
    cr_expect_fail("%s\nTo see the kernel: random-kernels %u --shrink%s", complaint,
                   kernel->recipe.seed,
                   trial->check    ? " --check"
                   : trial->steers ? ""
                                   : " --plain");
}

static struct trial new_trial(void)
{
    g_setenv("KILN_DEBUG", "", true); /* Verifies the code after each pass. */
    return (struct trial){ fixture.context, fixture.stream, DEFAULT_SIZE,
                           .on_failure = expect_no_failure };
}

Test(random_kernels, give_the_same_on_simd_as_on_fibers)
{
    struct trial trial = new_trial();
    cr_assert(trial_run(&trial, 1, QUICK_KERNELS), "%s", kiln_last_report()->text);
    cr_assert_eq(trial.compared, QUICK_KERNELS);
    cr_assert_geq(100 * trial.on_simd, 95 * trial.compared, "only %u of %u ran on simd",
                  trial.on_simd, trial.compared);
}

Test(random_kernels, give_the_same_with_the_choices_of_the_tuner)
{
    struct trial trial = new_trial();
    trial.steers = true;
    cr_assert(trial_run(&trial, FIRST_STEERED_SEED, STEERED_KERNELS), "%s",
              kiln_last_report()->text);
    const unsigned *opencl = trial.changed_opencl, *cuda = trial.changed_cuda;
    unsigned changing = 0;
    for (unsigned i = 0; i < CHOICES; i++)
        changing += opencl[i] + cuda[i] > 0;
    cr_assert_gt(opencl[SIMD_ACROSS_BLOCKS] + cuda[SIMD_ACROSS_BLOCKS], 0);
    cr_assert_geq(changing, CHOICES / 2, "only %u choices changed any code", changing);
}

Test(random_kernels, give_the_checker_nothing_to_find)
{
    struct trial trial = new_trial();
    trial.check = true;
    cr_assert(trial_run(&trial, 1, CHECKED_KERNELS), "%s", kiln_last_report()->text);
    cr_assert_gt(trial.compared, 0);
}

static char *leave_zeros(const struct kernel *kernel G_GNUC_UNUSED,
                         const uint32_t *input G_GNUC_UNUSED, struct result *result G_GNUC_UNUSED)
{
    return NULL;
}

Test(random_kernels, show_up_a_runtime_that_runs_nothing)
{
    struct trial trial = { fixture.context, fixture.stream, DEFAULT_SIZE, .peer = leave_zeros };
    cr_assert(trial_run(&trial, 1, 3), "%s", kiln_last_report()->text);
    cr_assert_gt(trial.compared, 0);
    cr_assert_eq(trial.failed, trial.compared);
}

Test(generator, makes_the_same_kernel_of_the_same_seed, .timeout = 60)
{
    for (uint32_t seed = 0; seed < 200; seed++) {
        g_autoptr(kernel_t) first = kernel_generate((struct recipe){ seed, DEFAULT_SIZE });
        g_autoptr(kernel_t) again = kernel_generate((struct recipe){ seed, DEFAULT_SIZE });
        cr_assert_str_eq(first->source, again->source, "seed %u", seed);
    }
}

Test(generator, draws_every_choice_in_both_languages, .timeout = 60)
{
    uint32_t opencl = 0, cuda = 0;
    for (uint32_t seed = 0; seed < 200; seed++) {
        g_autoptr(kernel_t) kernel = kernel_generate((struct recipe){ seed, DEFAULT_SIZE });
        g_autofree char *drawn = choices_draw(kernel);
        g_auto(GStrv) words = g_strsplit(drawn, ",", -1);
        for (unsigned i = 0; i < CHOICES; i++)
            if (g_strv_contains((const char *const *)words, choice_words[i]))
                *(kernel->language == KILN_LANGUAGE_CUDA ? &cuda : &opencl) |= 1U << i;
    }
    for (unsigned i = 0; i < CHOICES; i++)
        cr_expect((opencl & cuda) >> i & 1, "%s", choice_words[i]);
}
