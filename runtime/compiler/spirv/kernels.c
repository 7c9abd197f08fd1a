/* Signatures. SPIR-V's debug information is optional, and is about the source's parameters, which a
 * SYCL compiler replaces. So their types come from the names that the translator gives them. */
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/location.h"
#include "runtime/compiler/spirv/spirv.h"

#include <string.h>

/* From a name such as "float4*". */
static void describe_element(Kiln__ParameterType *type)
{
    static const struct {
        const char *name;
        unsigned bytes;
    } scalars[] = {
        [KILN__SCALAR__SCALAR_BOOL] = { "bool", 1 },
        [KILN__SCALAR__SCALAR_INT8] = { "char", 1 },
        [KILN__SCALAR__SCALAR_UINT8] = { "uchar", 1 },
        [KILN__SCALAR__SCALAR_INT16] = { "short", 2 },
        [KILN__SCALAR__SCALAR_UINT16] = { "ushort", 2 },
        [KILN__SCALAR__SCALAR_INT32] = { "int", 4 },
        [KILN__SCALAR__SCALAR_UINT32] = { "uint", 4 },
        [KILN__SCALAR__SCALAR_INT64] = { "long", 8 },
        [KILN__SCALAR__SCALAR_UINT64] = { "ulong", 8 },
        [KILN__SCALAR__SCALAR_FLOAT16] = { "half", 2 },
        [KILN__SCALAR__SCALAR_FLOAT32] = { "float", 4 },
        [KILN__SCALAR__SCALAR_FLOAT64] = { "double", 8 },
    };
    if (!g_regex_match_simple("^[a-z]+(2|3|4|8|16)?\\*?$", type->name, G_REGEX_RAW, 0))
        return;
    size_t length = strcspn(type->name, "12348*");
    g_autofree char *name = g_strndup(type->name, length);
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
        if (g_strcmp0(scalars[i].name, name) != 0)
            continue;
        type->scalar = i;
        type->lanes = strtoul(type->name + length, NULL, 10) ?: 1;
        type->size = scalars[i].bytes * (type->lanes == 3 ? 4 : type->lanes);
    }
}

/* DPC++ names a kernel as C++ does the name of its type. */
#define SYCL_KERNEL_PREFIX "_ZTS"

static char *readable_name(const char *symbol)
{
    GString *name = g_string_new(NULL);
    g_autofree char *written = kiln_written_name(symbol);
    g_string_replace(g_string_append(name, written), "typeinfo name for ", "", 1);
    g_string_replace(name, "sycl::_V1::", "sycl::", 0);
    return g_string_free(name, false);
}

void kiln_describe_spirv_kernels(LLVMModuleRef module, bool uniform_blocks, Kiln__Module *message)
{
    FOR_EACH_FUNCTION (function, module)
        if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv)
            kiln_annotate(function, "kernel", 1);
    kiln_read_signatures(module, message);
    for (size_t k = 0; k < message->n_kernels; k++) {
        Kiln__Signature *signature = message->kernels[k];
        signature->name = readable_name(signature->symbol);
        /* SYCL wants a partial block refused, and leaves that to the driver. */
        signature->uniform_blocks =
            uniform_blocks || g_str_has_prefix(signature->symbol, SYCL_KERNEL_PREFIX);
        for (size_t i = 0; i < signature->n_parameters; i++) {
            describe_element(signature->types[i]);
            if (!*signature->parameters[i]->name)
                signature->parameters[i]->name = g_strdup_printf("arg%zu", i);
        }
    }
}
