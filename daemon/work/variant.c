#include "daemon/work/variant.h"

#include "daemon/base/text.h"
#include "daemon/server.h"
#include "daemon/work/manifest.h"
#include "daemon/work/orders.h"
#include "proto/launch.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { MAX_KERNEL_BYTES = 512 };

struct variant *variant_look_up(const struct context *context, uint64_t id)
{
    return g_hash_table_lookup(context->variants, &id);
}

static void set_charge(struct variant *variant, size_t bytes)
{
    context_account(variant->context)->used.queue_bytes += bytes - variant->charge;
    variant->charge = bytes;
}

static void release_image(struct variant *variant)
{
    if (variant->image < 0)
        return;
    if (variant->received_bytes > KILN_MIB)
        close_in_background(&variant->context->server->loop, variant->image);
    else
        close(variant->image);
    variant->image = -1;
    context_account(variant->context)->variants--;
}

static void refuse(struct variant *variant, const struct kiln_failure *failure)
{
    release_image(variant);
    variant->refusal = g_memdup2(failure, sizeof *failure);
    set_charge(variant, variant->charge + sizeof *failure);
}

static int check_room(const struct context *context, uint64_t image_bytes, size_t bytes,
                      struct kiln_failure *failure)
{
    const struct account *account = context_account(context);
    if (image_bytes > KILN_MAX_VARIANT_BYTES)
        return KILN_FAIL(failure, LIMIT,
                         "a variant of %" PRIu64 " bytes is over the limit of %" PRIu64,
                         image_bytes, KILN_MAX_VARIANT_BYTES);
    if (g_hash_table_size(context->variants) > KILN_MAX_VARIANTS)
        return KILN_FAIL(failure, LIMIT, "one more variant is over the limit of %d in a context",
                         KILN_MAX_VARIANTS);
    if (account->variants >= context->server->max_variants)
        return KILN_FAIL(failure, LIMIT,
                         "one more variant is over the user's quota of %" PRIu64
                         ", which follows from kilnd's limit on open files",
                         context->server->max_variants);
    return account_check_queue(account, bytes, "a variant", failure);
}

static int admit(struct variant *variant, const Kiln__BeginVariant *request,
                 struct kiln_failure *failure)
{
    if (manifest_check(request->manifest, request->image_bytes, failure))
        return failure->code;
    size_t bytes = manifest_size(request->manifest) + request->image_bytes;
    if (check_room(variant->context, request->image_bytes, bytes, failure))
        return failure->code;
    variant->manifest = kiln_message_copy(&request->manifest->base);
    if (!variant->manifest)
        return KILN_FAIL(failure, BUILD, "the variant's manifest is damaged: a field is malformed");
    set_charge(variant, variant->charge + manifest_size(variant->manifest));
    variant->image = memfd_create("kiln-variant", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (variant->image < 0)
        return KILN_FAIL(failure, SYSTEM, "kilnd cannot keep a variant: %m");
    context_account(variant->context)->variants++;
    variant->payload_bytes = kiln_payload_bytes(variant->manifest);
    variant->image_bytes = request->image_bytes;
    set_charge(variant, variant->charge + request->image_bytes);
    return 0;
}

int variant_begin(struct context *context, const Kiln__BeginVariant *request,
                  struct kiln_failure *failure)
{
    if (request->id == 0 || variant_look_up(context, request->id))
        return KILN_FAIL(failure, INVALID, "%" PRIu64 " is not a new id for a variant",
                         request->id);
    if (account_check_reserve(context_account(context), failure))
        return failure->code;

    g_autofree char *kernel =
        text_line(request->manifest ? request->manifest->kernel : "", MAX_KERNEL_BYTES);
    struct variant *variant = g_rc_box_new(struct variant);
    *variant = (struct variant){
        .id = request->id,
        .serial = ++context->last_variant,
        .context = context,
        .kernel = g_ref_string_new(kernel),
        .image = -1,
    };
    set_charge(variant, sizeof *variant + MAX_KERNEL_BYTES);
    g_hash_table_insert(context->variants, &variant->id, variant);
    if (admit(variant, request, failure))
        refuse(variant, failure);
    return 0;
}

static int store(struct variant *variant, const ProtobufCBinaryData *data,
                 struct kiln_failure *failure)
{
    const int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE | F_SEAL_SEAL;
    variant->received_bytes += data->len;
    errno = ENOSPC; /* For a short write. */
    if (write(variant->image, data->data, data->len) != (ssize_t)data->len ||
        (variant->received_bytes == variant->image_bytes &&
         fcntl(variant->image, F_ADD_SEALS, seals) < 0))
        return KILN_FAIL(failure, SYSTEM, "kilnd cannot keep a variant of %" PRIu64 " bytes: %m",
                         variant->image_bytes);
    return 0;
}

static int refuse_unknown(uint64_t id, struct kiln_failure *failure)
{
    return KILN_FAIL(failure, INVALID, "variant %" PRIu64 " does not exist", id);
}

int variant_append(struct context *context, const Kiln__VariantChunk *chunk,
                   struct kiln_failure *failure)
{
    struct variant *variant = variant_look_up(context, chunk->id);
    if (!variant)
        return refuse_unknown(chunk->id, failure);
    if (variant->refusal || chunk->data.len == 0)
        return 0;
    if (chunk->data.len > variant->image_bytes - variant->received_bytes)
        return KILN_FAIL(failure, INVALID,
                         "a chunk of %zu bytes goes past the variant's %" PRIu64 " bytes",
                         chunk->data.len, variant->image_bytes);
    if (store(variant, &chunk->data, failure))
        refuse(variant, failure);
    return 0;
}

int variant_drop(struct context *context, uint64_t id, struct kiln_failure *failure)
{
    return g_hash_table_remove(context->variants, &id) ? 0 : refuse_unknown(id, failure);
}

int variant_acquire(const struct context *context, uint64_t id, struct variant **ret,
                    struct kiln_failure *failure)
{
    struct variant *variant = variant_look_up(context, id);
    if (!variant)
        return refuse_unknown(id, failure);
    *ret = g_rc_box_acquire(variant);
    if (variant->refusal) {
        *failure = *variant->refusal;
        return failure->code;
    }
    if (variant->received_bytes < variant->image_bytes)
        return KILN_FAIL(failure, INVALID,
                         "only %" PRIu64 " of the variant's %" PRIu64 " bytes have arrived",
                         variant->received_bytes, variant->image_bytes);
    return 0;
}

static void clear_variant(void *data)
{
    struct variant *variant = data;
    if (variant->context->executor)
        executor_unload(variant->context->executor, variant);
    release_image(variant);
    set_charge(variant, 0);
    kiln__manifest__free_unpacked(variant->manifest, NULL);
    g_ref_string_release(variant->kernel);
    g_free(variant->refusal);
}

void variant_unref(void *variant)
{
    if (variant)
        g_rc_box_release_full(variant, clear_variant);
}
