/* The vectoriser's pipeline. plan.h lists the passes; each file says what it does. */
#include "runtime/compiler/simd/plan.h"

#include "proto/cpu.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <string.h>

#define COMBINE "instcombine<no-verify-fixpoint>"

static const char first_cleanup[] = "function(sroa,early-cse," COMBINE ",simplifycfg)";
/* Nothing here may widen an index or make a library call of a loop: either would hide shapes. */
static const char scalar_passes[] =
    "ipsccp,function(" COMBINE ",simplifycfg,loop-mssa(loop-rotate,licm),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,sroa,early-cse<memssa>," COMBINE
    ",simplifycfg,adce)";
/* These keep the names of a phase's last blocks. */
static const char canonical_phases[] =
    "function(mem2reg,lower-switch,fix-irreducible,loop-simplify,lcssa)";
static const char vector_passes[] =
    "globaldce,function(simplifycfg,sroa,adce,early-cse," COMBINE ",simplifycfg,loop-mssa(licm),"
    "early-cse<memssa>," COMBINE ",simplifycfg)";

static int run(const struct simd_plan *plan, const char *name, const char *passes,
               struct kiln_failure *failure)
{
    if (kiln_run_passes(plan->module, plan->task->machine, passes, failure))
        return failure->code;
    return kiln_after_pass(plan->module, name, failure);
}

/* Such options hold for the whole process, which builds just this variant. */
static void set_llvm_option(const char *option)
{
    LLVMParseCommandLineOptions(2, (const char *[]){ "kiln-compile", option }, NULL);
}

static int prepare_kernel(struct simd_plan *plan, struct kiln_failure *failure)
{
    /* Sinking work into a branch would put it under a mask. */
    set_llvm_option("-instcombine-code-sinking=false");
    simd_survey(plan);
    if (run(plan, "simd-cleanup", first_cleanup, failure) || simd_outline_once(plan, failure))
        return failure->code;
    simd_survey(plan);
    simd_choose_layout(plan);
    simd_lower_ids(plan);
    simd_mark_arguments(plan);
    simd_tag_spaces(plan);
    if (run(plan, "simd-scalar", scalar_passes, failure) || simd_check_operations(plan, failure))
        return failure->code;
    simd_survey(plan);
    simd_narrow_indices(plan);
    simd_fit_width(plan);
    simd_place_privates(plan);
    if (plan->layout.lanes == 1)
        return 0;
    simd_expand_copies(plan);
    if (run(plan, "simd-merge", "function(load-store-vectorizer)", failure) ||
        simd_scalarize(plan, failure))
        return failure->code;
    return run(plan, "simd-split", "function(instsimplify,adce)", failure);
}

static int plan_phases(struct simd_plan *plan, struct kiln_failure *failure)
{
    simd_separate_traps(plan);
    if (plan->has_barriers && !plan->has_warp_operations)
        simd_cut_loop_heads(plan);
    if (simd_cut_phases(plan, failure) || run(plan, "simd-phases", canonical_phases, failure))
        return failure->code;
    simd_find_shapes(plan);
    FOR_EACH (struct simd_phase *, phase, plan->phases)
        FOR_EACH_IN_FUNCTION (instruction, phase->function)
            plan->size++;
    if (simd_prefers_one_lane(plan)) {
        simd_set_lanes(&plan->layout, 1);
        simd_find_shapes(plan);
    }
    if (simd_check_convergence(plan, failure))
        return failure->code;
    FOR_EACH (struct simd_phase *, phase, plan->phases) {
        simd_find_guards(plan, phase);
        simd_choose_parts(plan, phase);
        simd_explain_phase(plan, phase);
    }
    return 0;
}

static void drop_scalar_code(const struct simd_plan *plan)
{
    LLVMSetSubprogram(plan->task->kernel, NULL);
    LLVMSetLinkage(plan->task->kernel, LLVMInternalLinkage);
}

/* Helpers, and a block of one unit, are ordinary code that gains from all that LLVM can do. */
static int optimise_scalar_code(const struct simd_plan *plan, LLVMValueRef entry,
                                struct kiln_failure *failure)
{
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    FOR_EACH_FUNCTION (function, plan->module)
        if (function != entry && !LLVMIsDeclaration(function))
            g_ptr_array_add(helpers, function);
    if (!helpers->len && plan->layout.lanes > 1)
        return 0;

    /* An internal function could lose its first parameter, which operations will need. */
    FOR_EACH (LLVMValueRef, helper, helpers)
        LLVMSetLinkage(helper, LLVMExternalLinkage);
    if (plan->layout.lanes > 1)
        kiln_add_attribute(entry, LLVMAttributeFunctionIndex, "optnone", 0);
    int code = run(plan, "simd-helpers", "default<O2>", failure);
    kiln_remove_attribute(entry, LLVMAttributeFunctionIndex, "optnone");
    FOR_EACH (LLVMValueRef, helper, helpers)
        LLVMSetLinkage(helper, LLVMInternalLinkage);
    return code;
}

/* For a level, rather than a model, LLVM assumes that gathers and wide vectors are slow. */
static void trust_vector_instructions(const struct simd_plan *plan, LLVMValueRef entry)
{
    if (!plan->has_gather)
        return;
    char *features = LLVMGetTargetMachineFeatureString(plan->task->machine);
    g_autofree char *with_gather =
        g_strconcat(features, *features ? "," : "", "+fast-gather", NULL);
    LLVMDisposeMessage(features);
    g_autofree char *bits = g_strdup_printf("%u", 8 * plan->register_bytes);
    kiln_set_text_attribute(entry, "target-features", with_gather);
    kiln_set_text_attribute(entry, "min-legal-vector-width", bits);
    kiln_set_text_attribute(entry, "prefer-vector-width", bits);
}

/* A load that LLVM has hoisted has lost its line, which a fault must name. */
static void locate_accesses(LLVMValueRef entry)
{
    FOR_EACH_IN_FUNCTION (load, entry) {
        LLVMValueRef user = load;
        for (unsigned i = 0; i < 4 && !LLVMGetDebugLocLine(user) && LLVMGetFirstUse(user); i++)
            user = LLVMGetUser(LLVMGetFirstUse(user));
        if (LLVMIsALoadInst(load) && user != load)
            LLVMInstructionSetDebugLoc(load, LLVMInstructionGetDebugLoc(user));
    }
}

static int build_entry(struct simd_plan *plan, struct kiln_failure *failure)
{
    /* To save registers, LLVM would finish one part's chain before it starts the next. */
    set_llvm_option("-enable-misched=false");
    set_llvm_option("-pre-RA-sched=source");
    LLVMValueRef entry = simd_emit_entry(plan);
    trust_vector_instructions(plan, entry);
    drop_scalar_code(plan);
    if (kiln_after_pass(plan->module, "simd-emit", failure) ||
        run(plan, "simd-vector", vector_passes, failure) ||
        optimise_scalar_code(plan, entry, failure))
        return failure->code;
    simd_lower_permutes(plan, entry);
    locate_accesses(entry);
    if (!plan->has_mask_registers && plan->layout.lanes > 1)
        simd_widen_masks(entry);
    return run(plan, "simd-masks", "function(adce)", failure);
}

static void phase_free(void *data)
{
    struct simd_phase *phase = data;
    g_ptr_array_unref(phase->exits);
    flow_free(phase->flow);
    g_free(phase);
}

int kiln_simd_vectorize(const struct kiln_simd_task *task, uint64_t *ret_scratch_bytes,
                        struct kiln_failure *failure)
{
    g_autoptr(GArray) privates = g_array_new(false, false, sizeof(struct simd_private));
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct simd_slot));
    g_autoptr(GPtrArray) phases = g_ptr_array_new_with_free_func(phase_free);
    g_autoptr(GHashTable) shapes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LLVMModuleRef module = LLVMGetGlobalParent(task->kernel);
    unsigned register_bytes = kiln_cpu_vector_bytes(task->key->cpu);
    bool is_x86 = g_str_has_prefix(task->key->cpu, "x86");
    struct simd_plan plan = {
        .task = task,
        .module = module,
        .context = LLVMGetModuleContext(module),
        .register_bytes = register_bytes,
        .registers = is_x86 && register_bytes < 64 ? 16 : 32,
        .step_bytes = MIN(register_bytes, 32),
        .has_mask_registers = is_x86 && register_bytes == 64,
        .has_gather = is_x86 && strcmp(task->key->cpu, "x86-64-v3") >= 0,
        .privates = privates,
        .slots = slots,
        .phases = phases,
        .shapes = shapes,
        .notes = notes,
    };
    if (prepare_kernel(&plan, failure) || plan_phases(&plan, failure) ||
        build_entry(&plan, failure))
        return failure->code;
    *ret_scratch_bytes = plan.scratch_bytes;
    return 0;
}
