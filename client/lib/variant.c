#include "client/lib/module.h"
#include "client/lib/program.h"

#include <string.h>
#include <sys/param.h>

static bool covers(const struct kiln_code_key *have, const struct kiln_code_key *need)
{
    if (have->engine != need->engine || have->checked != need->checked)
        return false;
    if (have->block[0] == 0)
        return true;
    return memcmp(have->block, need->block, sizeof have->block) == 0 &&
           have->partial_blocks >= need->partial_blocks && have->wide_range == need->wide_range;
}

const struct kiln_loaded_variant *kiln_kernel_find_variant(kiln_kernel *kernel,
                                                           const struct kiln_code_key *key)
{
    const struct kiln_loaded_variant *variant = kernel->variants;
    while (variant && !covers(&variant->key, key))
        variant = variant->next;
    return variant;
}

static void upload(kiln_context *context, uint64_t id, const Kiln__Variant *variant)
{
    Kiln__BeginVariant begin = KILN__BEGIN_VARIANT__INIT;
    begin.id = id;
    begin.manifest = variant->manifest;
    begin.image_bytes = variant->image.len;
    kiln_outbox_post(&context->channel, KILN_REQUEST(BEGIN_VARIANT, begin_variant, &begin));

    Kiln__VariantChunk chunk = KILN__VARIANT_CHUNK__INIT;
    chunk.id = id;
    for (size_t sent = 0; sent < variant->image.len; sent += chunk.data.len) {
        chunk.data.data = variant->image.data + sent;
        chunk.data.len = MIN(variant->image.len - sent, KILN_MAX_CHUNK_BYTES);
        kiln_outbox_post(&context->channel, KILN_REQUEST(VARIANT_CHUNK, variant_chunk, &chunk));
    }
}

static kiln_code build(kiln_kernel *kernel, struct kiln_loaded_variant *loaded)
{
    kiln_context *context = kernel->program->context;
    Kiln__VariantKey key = KILN__VARIANT_KEY__INIT;
    key.engine = (Kiln__Engine)loaded->key.engine;
    key.n_block = loaded->key.block[0] ? 3 : 0;
    key.block = loaded->key.block;
    key.partial_blocks = loaded->key.partial_blocks;
    key.wide_range = loaded->key.wide_range;
    key.checked = loaded->key.checked;
    key.cpu = context->hardware->cpu;

    Kiln__Variant *variant;
    kiln_code code = kiln_module_variant(kernel->program->module, kernel->index, &key, &variant);
    if (code)
        return code;
    /* A request that outgrew its frame would cost the whole context. */
    size_t manifest_bytes = kiln__manifest__get_packed_size(variant->manifest);
    if (manifest_bytes > KILN_MAX_CHUNK_BYTES) {
        code = kiln_report_fail(KILN_ERROR_LIMIT,
                                "the kernel's names and parameters take %zu bytes, over the limit "
                                "of %zu",
                                manifest_bytes, (size_t)KILN_MAX_CHUNK_BYTES);
    } else {
        loaded->id = ++context->last_id;
        upload(context, loaded->id, variant);
        loaded->manifest = KILN_STEAL(variant->manifest);
        if (loaded->manifest->key->n_block == 0)
            memset(loaded->key.block, 0, sizeof loaded->key.block);
    }
    kiln__variant__free_unpacked(variant, NULL);
    return code;
}

/* A kernel's own fault is remembered, so that a loop of launches runs one compiler. A lack of
 * memory or a missing program may pass. */
static bool is_lasting(kiln_code code)
{
    return code == KILN_ERROR_BUILD || code == KILN_ERROR_UNSUPPORTED || code == KILN_ERROR_LIMIT;
}

static kiln_code add_variant(kiln_kernel *kernel, const struct kiln_code_key *key,
                             const struct kiln_loaded_variant **ret)
{
    KILN_LOCKED(&kernel->build_lock);
    if ((*ret = kiln_kernel_find_variant(kernel, key)))
        return KILN_OK;
    KILN_AUTO_FREE struct kiln_loaded_variant *loaded =
        calloc(1, sizeof *loaded + KILN_DIRECT_QUEUES * sizeof(struct kiln_precedent));
    if (!loaded)
        return kiln_report_no_memory();
    loaded->precedents = (struct kiln_precedent *)(loaded + 1);
    loaded->key = *key;
    loaded->error = build(kernel, loaded);
    if (loaded->error && (!is_lasting(loaded->error) ||
                          !(loaded->sentence = strdup(kiln_last_report()->errors[0]->sentence))))
        return loaded->error;
    loaded->next = kernel->variants;
    *ret = kernel->variants = KILN_STEAL(loaded);
    return KILN_OK;
}

kiln_code kiln_kernel_variant(kiln_kernel *kernel, const struct kiln_code_key *key,
                              const struct kiln_loaded_variant **ret)
{
    const struct kiln_loaded_variant *variant = kiln_kernel_find_variant(kernel, key);
    kiln_code code = variant ? KILN_OK : add_variant(kernel, key, &variant);
    if (code)
        return code;
    if (variant->error)
        return kiln_report_fail(variant->error, "%s", variant->sentence);
    *ret = variant;
    return KILN_OK;
}

void kiln_kernel_drop_variants(kiln_kernel *kernel)
{
    for (struct kiln_loaded_variant *variant; (variant = kernel->variants);) {
        kernel->variants = variant->next;
        if (variant->id)
            kiln_outbox_post(&kernel->program->context->channel,
                             KILN_REQUEST(DROP_VARIANT, drop_variant, variant->id));
        kiln__manifest__free_unpacked(variant->manifest, NULL);
        free(variant->sentence);
        free(variant);
    }
}
