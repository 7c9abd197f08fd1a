/* The vectoriser's passes, in their order. docs/vectoriser.md says what each does. */
#include "runtime/compiler/simd/plan.h"

/* It has one of `run`, `attempt` and `llvm`. */
struct pass {
    const char *name;
    void (*run)(struct simd_plan *plan);
    int (*attempt)(struct simd_plan *plan,
                   struct kiln_failure *failure);  /* May refuse the kernel. */
    const char *llvm;                              /* A pipeline. */
    bool (*applies)(const struct simd_plan *plan); /* NULL: always. */
    bool is_optional;                              /* It only gains speed. */
    bool sets_up; /* A later pass that runs alone needs what it adds to the plan. */
};

static bool has_lanes(const struct simd_plan *plan)
{
    return plan->layout.lanes > 1;
}

static bool waits_only_at_barriers(const struct simd_plan *plan)
{
    return plan->has_barriers && !plan->has_warp_operations && !plan->polls;
}

static bool needs_whole_warps(const struct simd_plan *plan)
{
    return plan->needs_whole_warps;
}

static bool lacks_mask_registers(const struct simd_plan *plan)
{
    return has_lanes(plan) && !plan->target.has_mask_registers;
}

static void begin(struct simd_plan *plan)
{
    /* Sinking work into a branch would put it under a mask. */
    simd_set_llvm_option("-instcombine-code-sinking=false");
    simd_survey(plan);
}

static int replace_arguments(struct simd_plan *plan, struct kiln_failure *failure)
{
    simd_survey(plan);
    return simd_replace_arguments(plan, failure);
}

static void choose_layout(struct simd_plan *plan)
{
    simd_survey(plan);
    simd_choose_layout(plan);
}

static int check_operations(struct simd_plan *plan, struct kiln_failure *failure)
{
    int code = simd_check_operations(plan, failure);
    if (!code)
        simd_survey(plan);
    return code;
}

static void find_shapes(struct simd_plan *plan)
{
    simd_find_shapes(plan);
    FOR_EACH (struct simd_phase *, phase, plan->phases)
        FOR_EACH_IN_FUNCTION (instruction, phase->function)
            plan->size++;
}

static void find_guards(struct simd_plan *plan)
{
    FOR_EACH (struct simd_phase *, phase, plan->phases)
        simd_find_guards(plan, phase);
}

static void choose_parts(struct simd_plan *plan)
{
    FOR_EACH (struct simd_phase *, phase, plan->phases) {
        simd_choose_parts(plan, phase);
        simd_explain_phase(plan, phase);
    }
}

static void emit(struct simd_plan *plan)
{
    /* To save registers, LLVM's scheduler finishes one part's chain before it starts the next. With
     * 32 of them it has the room not to. */
    struct simd_choices *choices = plan->task->choices;
    if (simd_chooses(choices, SIMD_QUICK) ||
        (plan->target.registers > 16) == simd_chooses(choices, SIMD_OTHER_ORDER))
        simd_set_llvm_option("-enable-misched=false");
    simd_set_llvm_option("-pre-RA-sched=source");
    simd_replace_kernel(plan);
}

static const struct pass passes[] = {
    { "survey", begin, .sets_up = true },
    { "cleanup", .llvm = "function(sroa,early-cse," SIMD_COMBINE ",simplifycfg)" },
    { "once", .attempt = simd_outline_once },
    { "arguments", .attempt = replace_arguments },
    { "layout", choose_layout, .sets_up = true },
    { "ids", simd_lower_ids },
    { "spaces", simd_tag_spaces, .is_optional = true },
    { "scalar", .llvm = SIMD_SIMPLIFY },
    { "stages", .attempt = simd_unroll_stages, .is_optional = true },
    { "checks", .attempt = check_operations },
    { "updates", .attempt = simd_outline_updates, .is_optional = true },
    { "narrow", simd_narrow_indices, .is_optional = true },
    { "width", simd_fit_width, .is_optional = true },
    { "switches", .attempt = simd_flatten_switches, .applies = has_lanes, .is_optional = true },
    { "privates", .attempt = simd_place_privates, .sets_up = true },
    { "copies", simd_expand_copies, .applies = has_lanes, .is_optional = true },
    { "rows", .attempt = simd_unroll_rows, .applies = has_lanes, .is_optional = true },
    { "merge", .attempt = simd_merge_accesses, .applies = has_lanes, .is_optional = true },
    { "scalarize", .attempt = simd_scalarize, .applies = has_lanes },
    { "split", .llvm = "function(instsimplify,adce)", .applies = has_lanes },

    { "traps", simd_separate_traps, .is_optional = true },
    { "joins", simd_separate_joins, .applies = needs_whole_warps, .is_optional = true },
    { "loop-heads", simd_cut_loop_heads, .applies = waits_only_at_barriers, .is_optional = true },
    { "polls", .attempt = simd_hold_polls, .sets_up = true },
    { "phases", .attempt = simd_cut_phases, .sets_up = true },
    /* These keep the names of a phase's last blocks. */
    { "canonical", .llvm = "function(mem2reg,lower-switch,fix-irreducible,loop-simplify,lcssa)",
      .sets_up = true },
    { "shapes", find_shapes, .sets_up = true },
    { "one-lane", .attempt = simd_choose_scalar_code, .is_optional = true },
    { "convergence", .attempt = simd_check_convergence, .sets_up = true },
    { "guards", find_guards, .is_optional = true },
    { "parts", choose_parts, .sets_up = true },

    { "emit", emit },
    { "vector",
      .llvm = "always-inline,globaldce,function(simplifycfg,sroa,adce,early-cse," SIMD_COMBINE
              ",simplifycfg,loop-mssa(licm),early-cse<memssa>," SIMD_COMBINE ",simplifycfg)" },
    { "helpers", .attempt = simd_optimise_helpers, .is_optional = true },
    { "permutes", simd_lower_permutes },
    { "lines", simd_locate_accesses },
    { "masks", simd_widen_masks, .applies = lacks_mask_registers, .is_optional = true },
    { "dead", .llvm = "function(adce)" },
};

static int run(const struct pass *pass, struct simd_plan *plan, struct kiln_failure *failure)
{
    if (pass->llvm)
        return kiln_run_passes(plan->module, plan->task->machine, pass->llvm, failure);
    if (pass->attempt)
        return pass->attempt(plan, failure);
    pass->run(plan);
    return 0;
}

/* Unless it is skipped or does not apply. */
static int run_and_verify(const struct pass *pass, struct simd_plan *plan,
                          struct kiln_failure *failure)
{
    g_autofree char *name = g_strconcat("simd-", pass->name, NULL);
    if (kiln_skipping(name) && !pass->is_optional)
        return KILN_FAIL(failure, BUILD, "the pass %s cannot be skipped", name);
    if ((pass->is_optional && (kiln_skipping(name) || kiln_skipping("optional"))) ||
        (pass->applies && !pass->applies(plan)))
        return 0;
    if (run(pass, plan, failure) || kiln_after_pass(plan->module, name, failure))
        return failure->code;
    if (kiln_debugging(name)) {
        g_autoptr(GString) text = g_string_new(NULL);
        simd_describe_plan(plan, text);
        g_printerr("%s", text->str);
    }
    return 0;
}

static const struct pass *pass_named(const char *name)
{
    for (const struct pass *pass = passes; pass < passes + G_N_ELEMENTS(passes); pass++)
        if (g_str_equal(pass->name, name))
            return pass;
    return NULL;
}

static bool has_kernel_type(const struct simd_plan *plan)
{
    LLVMTypeRef pointer = LLVMPointerTypeInContext(plan->context, KILN_SPACE_GENERIC);
    LLVMTypeRef parameters[KERNEL_PARAMETERS] = { pointer, pointer, pointer };
    return LLVMGlobalGetValueType(plan->task->kernel) ==
           LLVMFunctionType(LLVMVoidTypeInContext(plan->context), parameters, KERNEL_PARAMETERS,
                            false);
}

int simd_run_alone(struct simd_plan *plan, const char *name, struct kiln_failure *failure)
{
    const struct pass *wanted = pass_named(name);
    if (!wanted)
        return KILN_FAIL(failure, BUILD, "the vectoriser has no pass '%s'", name);
    if (wanted > pass_named("emit")) {
        plan->entry = plan->task->kernel;
        plan->layout.lanes = plan->target.register_bytes / sizeof(float);
        return run_and_verify(wanted, plan, failure);
    }
    if (!has_kernel_type(plan))
        return KILN_FAIL(failure, BUILD, "a kernel is void (ptr unit, ptr shared, ptr arguments)");
    for (const struct pass *pass = passes; pass < wanted; pass++)
        if (pass->sets_up)
            KILN_TRY(run_and_verify(pass, plan, failure));
    return run_and_verify(wanted, plan, failure);
}

int simd_run_passes(struct simd_plan *plan, struct kiln_failure *failure)
{
    for (const struct pass *pass = passes; pass < passes + G_N_ELEMENTS(passes); pass++)
        KILN_TRY(run_and_verify(pass, plan, failure));
    const struct simd_choices *choices = plan->task->choices;
    g_autofree char *words = simd_choice_words(choices->taken & choices->asked);
    if (kiln_debugging("choices"))
        g_printerr("; Choices that changed the code: %s\n", words);
    return 0;
}
