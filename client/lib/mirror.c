#include "client/lib/mirror.h"

#include "client/lib/copy.h"
#include "client/lib/merge.h"
#include "client/lib/move.h"

#include <string.h>
#include <sys/mman.h>

kiln_code kiln_buffer_wrap(kiln_context *context, void *host, uint64_t size, kiln_buffer **ret)
{
    KILN_REQUIRE(context);
    KILN_REQUIRE(host);
    KILN_REQUIRE(ret);
    kiln_buffer *buffer;
    kiln_code code = kiln_buffer_create(context, size, &buffer);
    if (code)
        return code;
    struct kiln_mirror *mirror = malloc(sizeof *mirror);
    void *twin = mirror ? mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                        : MAP_FAILED;
    if (twin == MAP_FAILED) {
        free(mirror);
        kiln_buffer_free(buffer);
        return kiln_report_no_memory();
    }
    (void)madvise(twin, size, MADV_HUGEPAGE);
    *mirror = (struct kiln_mirror){ .host = host, .twin = twin };
    kiln_allocation_of(buffer)->mirror = mirror;
    *ret = buffer;
    return KILN_OK;
}

void kiln_mirror_free(struct kiln_mirror *mirror, uint64_t size)
{
    if (mirror)
        munmap(mirror->twin, size + 1);
    free(mirror);
}

static kiln_code upload(struct kiln_allocation *to, uint64_t offset, uint8_t *from, uint64_t size)
{
    struct kiln_copy copy = { { to, .offset = offset }, { .host = from }, { size, 1, 1 } };
    return kiln_copy_now(to->context, &copy);
}

static kiln_code download(uint8_t *to, struct kiln_allocation *from, uint64_t offset, uint64_t size)
{
    struct kiln_copy copy = { { .host = to }, { from, .offset = offset }, { size, 1, 1 } };
    return kiln_copy_now(from->context, &copy);
}

static kiln_code upload_changes(const struct kiln_mirrored *range)
{
    struct kiln_allocation *allocation = range->allocation;
    uint8_t *host = allocation->mirror->host, *twin = allocation->mirror->twin;
    kiln_code code = KILN_OK;
    for (uint64_t at = range->offset, end = at + range->size; at < end && !code; at++) {
        uint64_t start = at;
        for (; at < end && twin[at] != host[at]; at++)
            twin[at] = host[at];
        if (at > start)
            code = upload(allocation, start, twin + start, at - start);
    }
    return code;
}

/* A kernel has written, or still writes, what the program has not been given yet. */
static kiln_code push_changes(const struct kiln_mirrored *range)
{
    struct kiln_allocation *allocation = range->allocation;
    if (!allocation->context->device.shares_memory)
        return upload_changes(range);
    kiln_merge_changes((uint8_t *)allocation->address + range->offset,
                       allocation->mirror->twin + range->offset, kiln_mirrored_start(range),
                       range->size, &allocation->context->device);
    return KILN_OK;
}

static kiln_code push_all(const struct kiln_mirrored *range)
{
    struct kiln_allocation *allocation = range->allocation;
    struct kiln_mirror *mirror = allocation->mirror;
    kiln_code code = KILN_OK;
    if (range->writes && !mirror->has_twin && mirror->has_pushed && range->size < allocation->size)
        code = download(mirror->twin, allocation, 0, allocation->size);
    mirror->has_twin |= range->writes;
    mirror->has_pushed = true;

    /* The program's memory is read only once, since it may be changing. */
    uint8_t *source = kiln_mirrored_start(range);
    if (mirror->has_twin) {
        kiln_move_bytes(mirror->twin + range->offset, source, range->size,
                        &allocation->context->device);
        source = mirror->twin + range->offset;
    }
    return code ?: upload(allocation, range->offset, source, range->size);
}

kiln_code kiln_mirror_push(const struct kiln_mirrored *range)
{
    struct kiln_mirror *mirror = range->allocation->mirror;
    KILN_LOCKED(&mirror->lock);
    kiln_code code = mirror->writers > 0 ? push_changes(range) : push_all(range);
    mirror->writers += range->writes;
    return code;
}

kiln_code kiln_mirror_pull(const struct kiln_mirrored *range)
{
    struct kiln_allocation *allocation = range->allocation;
    struct kiln_mirror *mirror = allocation->mirror;
    KILN_LOCKED(&mirror->lock);
    mirror->writers--;
    const uint8_t *source = (uint8_t *)allocation->address + range->offset;
    KILN_AUTO_FREE uint8_t *fetched = NULL;
    if (!allocation->context->device.shares_memory) {
        if (!(source = fetched = malloc(range->size + 1)))
            return kiln_report_no_memory();
        kiln_code code = download(fetched, allocation, range->offset, range->size);
        if (code)
            return code;
    }
    kiln_merge_changes(kiln_mirrored_start(range), mirror->twin + range->offset, source,
                       range->size, &allocation->context->device);
    return KILN_OK;
}
