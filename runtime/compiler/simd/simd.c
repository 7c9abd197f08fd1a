/* Sets up a plan for the CPU, and has passes.c work on it. */
#include "proto/cpu.h"
#include "runtime/compiler/simd/plan.h"

#include <string.h>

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
    if (simd_run_passes(&plan, failure))
        return failure->code;
    *ret_scratch_bytes = plan.scratch_bytes;
    return 0;
}
