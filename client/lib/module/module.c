/* A module's life, and its description in the types of kiln.h. */
#include "client/lib/module/format.h"
#include "client/lib/module/handle.h"
#include "client/lib/report.h"
#include "proto/cleanup.h"
#include "proto/signature.h"

#include <string.h>

KILN_DEFINE_AUTO(kiln_module, kiln_module, kiln_module_release)

/* One allocation holds the signature and its parameters. */
static kiln_signature *describe_kernel(const Kiln__Signature *kernel)
{
    size_t count = kiln_declared_parameters(kernel);
    kiln_signature *signature =
        malloc(sizeof *signature + count * (sizeof(kiln_parameter) + sizeof(kiln_parameter *)));
    if (!signature)
        return NULL;
    kiln_parameter *parameters = (kiln_parameter *)(signature + 1);
    const kiln_parameter **pointers = (const kiln_parameter **)(parameters + count);
    for (size_t i = 0; i < count; i++) {
        const Kiln__ParameterType *type = kernel->types[i];
        pointers[i] = &parameters[i];
        parameters[i] = (kiln_parameter){
            .name = kernel->parameters[i]->name,
            .type_name = type->name,
            .kind = type->image        ? KILN_PARAMETER_IMAGE
                    : type->is_sampler ? KILN_PARAMETER_SAMPLER
                                       : (kiln_parameter_kind)kernel->parameters[i]->kind,
            .size = kernel->parameters[i]->size,
            .scalar = (kiln_scalar)type->scalar,
            .lanes = type->lanes,
            .element_size = type->size,
            .qualifiers = type->qualifiers,
            .image_type = (kiln_image_type)type->image,
            .offset = kernel->parameters[i]->offset,
        };
    }
    *signature = (kiln_signature){
        .name = kernel->name,
        .symbol = kernel->symbol,
        .attributes = kernel->attributes,
        .parameters = pointers,
        .parameter_count = count,
        .required_block = kernel->n_required_block ? kernel->required_block : NULL,
        .required_cluster = kernel->n_required_cluster ? kernel->required_cluster : NULL,
        .max_units_per_block = kernel->max_units_per_block,
        .widest_barrier = (kiln_level)kernel->widest_barrier,
        .shared_bytes = kernel->shared_bytes,
        .private_bytes = kernel->private_bytes,
        .uniform_blocks = kernel->uniform_blocks,
        .required_sub_group = kernel->required_sub_group,
    };
    return signature;
}

kiln_code kiln_module_adopt(Kiln__Module *message, const char *log, kiln_module **ret)
{
    KILN_AUTO(kiln_module) kiln_module *module = malloc(sizeof *module);
    if (!module) {
        kiln__module__free_unpacked(message, NULL);
        return kiln_report_no_memory();
    }
    const kiln_signature **kernels = calloc(message->n_kernels + 1, sizeof *kernels);
    *module = (kiln_module){ .references = 1, .message = message };
    kiln_module_info *info = &module->info;
    *info = (kiln_module_info){ .language = (kiln_language)message->language,
                                .kind = (kiln_module_kind)message->kind,
                                .kernels = kernels,
                                .globals_bytes = message->globals_bytes,
                                .log = strdup(log),
                                .named_symbols = (const char *const *)message->named_symbols,
                                .named_symbol_count = message->n_named_symbols };
    info->bytes = kiln_module_encode(message, &info->byte_count);
    kiln_header *mended = calloc(message->n_mended + 1, sizeof *mended);
    info->mended = mended;
    if (!kernels || !info->log || !info->bytes || !mended)
        return kiln_report_no_memory();
    for (size_t i = 0; i < message->n_mended; i++)
        mended[info->mended_count++] =
            (kiln_header){ message->mended[i]->name, (char *)message->mended[i]->text.data };
    for (; info->kernel_count < message->n_kernels; info->kernel_count++)
        if (!(kernels[info->kernel_count] = describe_kernel(message->kernels[info->kernel_count])))
            return kiln_report_no_memory();
    module->digest = XXH3_128bits(info->bytes, info->byte_count);
    *ret = KILN_STEAL(module);
    return KILN_OK;
}

kiln_code kiln_module_open(const void *bytes, size_t byte_count, kiln_module **ret)
{
    KILN_REQUIRE(bytes);
    KILN_REQUIRE(ret);
    Kiln__Module *message;
    struct kiln_failure failure;
    if (kiln_module_decode(bytes, byte_count, &message, &failure))
        return kiln_report_failure(&failure);
    return kiln_module_adopt(message, "", ret);
}

const kiln_module_info *kiln_module_describe(const kiln_module *module)
{
    return module ? &module->info : NULL;
}

const Kiln__Module *kiln_module_message(const kiln_module *module)
{
    return module->message;
}

void kiln_module_retain(kiln_module *module)
{
    module->references++;
}

void kiln_module_release(kiln_module *module)
{
    if (!module || --module->references > 0)
        return;
    for (size_t i = 0; i < module->info.kernel_count; i++)
        free((void *)module->info.kernels[i]);
    free((void *)module->info.kernels);
    free((void *)module->info.mended);
    free((void *)module->info.log);
    free((void *)module->info.bytes);
    kiln__module__free_unpacked(module->message, NULL);
    free(module);
}
