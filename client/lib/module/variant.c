/* A kernel's native code. */
#include "client/lib/module/compiler.h"
#include "client/lib/module/handle.h"
#include "client/lib/report.h"
#include "proto/cpu.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_BLOCK_UNITS = 256 };

static kiln_code ask(kiln_module *module, size_t index, const Kiln__VariantKey *key,
                     Kiln__CompileReply **ret, bool *ret_crashed)
{
    Kiln__VariantJob job = KILN__VARIANT_JOB__INIT;
    job.kernel = index;
    job.key = (Kiln__VariantKey *)key;
    Kiln__CompileRequest request = KILN__COMPILE_REQUEST__INIT;
    request.job_case = KILN__COMPILE_REQUEST__JOB_VARIANT;
    request.variant = &job;
    XXH128_hash_t cache_key;
    if (!kiln_cache_key(&request.base, module->digest, &cache_key))
        return kiln_report_no_memory();
    job.module = module->message;
    return kiln_ask_compiler(&request, cache_key, ret, ret_crashed);
}

/* A kernel that brings the vectoriser down is one more that simd cannot take. */
static kiln_code build(kiln_module *module, size_t index, const Kiln__VariantKey *key,
                       Kiln__CompileReply **ret, const char **ret_explanation)
{
    bool crashed = false;
    kiln_code code = ask(module, index, key, ret, &crashed);
    if (!code)
        *ret_explanation = (*ret)->text;
    if (!crashed || key->engine != KILN__ENGINE__ENGINE_DEFAULT || getenv("KILN_DEBUG"))
        return code;
    Kiln__VariantKey plain = *key;
    plain.engine = KILN__ENGINE__ENGINE_FIBERS;
    *ret_explanation = "note: simd cannot run it: the compiler crashed, which is a bug in Kiln\n";
    return ask(module, index, &plain, ret, &crashed);
}

kiln_code kiln_module_variant(kiln_module *module, size_t kernel_index, const Kiln__VariantKey *key,
                              Kiln__Variant **ret)
{
    KILN_AUTO(kiln_reply) Kiln__CompileReply *reply = NULL;
    kiln_code code = build(module, kernel_index, key, &reply, &(const char *){ NULL });
    if (!code)
        *ret = KILN_STEAL(reply->variant);
    return code;
}

static kiln_code choose_block(const kiln_signature *kernel, uint32_t block[3])
{
    static const uint32_t usual[] = { DEFAULT_BLOCK_UNITS, 1, 1 };
    if (!block[0] && !block[1] && !block[2])
        memcpy(block, kernel->required_block ? kernel->required_block : usual, sizeof usual);
    double units = (double)block[0] * block[1] * block[2];
    if (units == 0 || units > KILN_MAX_UNITS_PER_BLOCK)
        return kiln_report_fail(units == 0 ? KILN_ERROR_INVALID : KILN_ERROR_LIMIT,
                                "a block has from 1 to %d units, not %" PRIu32 " by %" PRIu32
                                " by %" PRIu32,
                                KILN_MAX_UNITS_PER_BLOCK, block[0], block[1], block[2]);
    return KILN_OK;
}

/* One allocation holds the result, the variant's bytes and the explanation. */
static kiln_code hand_over(const Kiln__Variant *message, const char *explanation,
                           kiln_variant **ret)
{
    size_t size = kiln__variant__get_packed_size(message), text_size = strlen(explanation) + 1;
    kiln_variant *variant = malloc(sizeof *variant + size + text_size);
    if (!variant)
        return kiln_report_no_memory();
    uint8_t *bytes = (uint8_t *)(variant + 1);
    *variant = (kiln_variant){ .engine = (kiln_engine)message->manifest->key->engine,
                               .explanation = memcpy(bytes + size, explanation, text_size),
                               .bytes = bytes,
                               .byte_count = kiln__variant__pack(message, bytes) };
    *ret = variant;
    return KILN_OK;
}

kiln_code kiln_module_build_variant(kiln_module *module, size_t kernel_index,
                                    const kiln_variant_options *options, kiln_variant **ret)
{
    KILN_REQUIRE(module);
    KILN_REQUIRE(ret);
    kiln_variant_options given = { 0 };
    kiln_code code = options
                         ? kiln_copy_options(&given, sizeof given, options, "kiln_variant_options")
                         : KILN_OK;
    if (code)
        return code;
    if (module->info.kind != KILN_MODULE_EXECUTABLE)
        return kiln_report_fail(KILN_ERROR_INVALID, "a module must be linked before it has code");
    if (kernel_index >= module->info.kernel_count)
        return kiln_report_fail(KILN_ERROR_INVALID,
                                "the module has %zu kernels, and none at index %zu",
                                module->info.kernel_count, kernel_index);
    if ((unsigned)given.engine > KILN_ENGINE_FIBERS)
        return kiln_report_fail(KILN_ERROR_INVALID, "%d is not an engine", given.engine);
    if ((code = choose_block(module->info.kernels[kernel_index], given.block)))
        return code;

    Kiln__VariantKey key = KILN__VARIANT_KEY__INIT;
    key.engine = (Kiln__Engine)given.engine;
    key.n_block = 3;
    key.block = given.block;
    key.cpu = (char *)kiln_cpu_name();
    KILN_AUTO(kiln_reply) Kiln__CompileReply *reply = NULL;
    const char *explanation = NULL;
    code = build(module, kernel_index, &key, &reply, &explanation);
    return code ? code : hand_over(reply->variant, explanation, ret);
}
