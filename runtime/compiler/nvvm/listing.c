/* People read a kernel's PTX, and Numba looks in it for the functions that it must link with. So
 * the log can hold the PTX that LLVM makes of the module. That is never run. */
#include "config.h"
#include "runtime/compiler/nvvm/nvvm.h"

#include <string.h>

int nvvm_start_listing(struct kiln_build *build, const Kiln__SourceTask *task, LLVMModuleRef module,
                       struct kiln_tool *ret)
{
    /* This LLVM knows no later one. */
    uint64_t architecture = MIN(g_ascii_strtoull(nvvm_option(task, "-arch=sm_"), NULL, 10), 90);
    g_autofree char *target = g_strdup_printf("-march=sm_%u", (unsigned)architecture ?: 90);
    ProtobufCBinaryData bitcode = kiln_write_bitcode(module);
    char *path;
    KILN_TRY(kiln_memory_file(bitcode.data, bitcode.len, &path, &build->failure));
    bool fuses = !g_str_equal(nvvm_option(task, "--fmad="), "false");
    const char *words[] = { KILN_CLANG,
                            "--no-default-config",
                            "-fno-crash-diagnostics",
                            "--cuda-path=/nonexistent",
                            "--target=nvptx64-nvidia-cuda",
                            target,
                            "--cuda-feature=+ptx80",
                            fuses ? "-ffp-contract=fast" : "-ffp-contract=off",
                            "-O2",
                            "-w",
                            "-S",
                            "-o-",
                            "-xir",
                            path,
                            NULL };
    return kiln_start_tool(words, ret, &build->failure);
}

void nvvm_finish_listing(struct kiln_build *build, const struct kiln_tool *tool)
{
    g_autoptr(GString) said = g_string_new(NULL);
    g_autoptr(GBytes) output = NULL;
    /* Kiln takes code that LLVM cannot make PTX of. */
    if (kiln_finish_tool(tool, said, &output, &(struct kiln_failure){ 0 })) {
        g_string_append(build->log, "// LLVM cannot list this module as PTX.\n");
        return;
    }
    g_autofree char *text = g_strndup(g_bytes_get_data(output, NULL), g_bytes_get_size(output));
    /* The caller writes these, once for all its modules. */
    const char *head = text ? strstr(text, "\n.address_size") : NULL;
    const char *rest = head ? strchr(head + 1, '\n') : NULL;
    g_string_append(build->log, rest ?: "");
}
