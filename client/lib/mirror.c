#include "client/lib/mirror.h"

#include "client/lib/copy.h"
#include "client/lib/merge.h"
#include "client/lib/move.h"
#include "client/lib/pages.h"
#include "proto/huge_pages.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    /* What is compared and copied at a time, so that the second copy comes from the cache. */
    STEP_BYTES = 16 << 10,
    SAMPLES = 32,
    SAMPLE_BYTES = 256,
    /* A write to a watched page costs as much as comparing it about eight times. */
    FAULT_COST = 8,
    MIN_WATCHED_BYTES = 256 << 10,
    /* To compare this much takes about as long as to start a watch. */
    MIN_PATIENCE_BYTES = 4 << 20,
    MAX_PATIENCE_PUSHES = 64,
};

kiln_code kiln_mirror_create(kiln_context *context, void *host, uint64_t size, kiln_buffer **ret)
{
    KILN_AUTO_FREE struct kiln_mirror *mirror = malloc(sizeof *mirror);
    if (!mirror)
        return kiln_report_no_memory();
    *mirror = (struct kiln_mirror){ .host = host, .patience_bytes = MIN_PATIENCE_BYTES };
    kiln_code code = kiln_buffer_create_dirty(context, size, ret);
    if (!code)
        kiln_allocation_of(*ret)->mirror = KILN_STEAL(mirror);
    return code;
}

kiln_code kiln_buffer_wrap(kiln_context *context, void *host, uint64_t size, kiln_buffer **ret)
{
    KILN_REQUIRE(context);
    KILN_REQUIRE(host);
    KILN_REQUIRE(ret);
    kiln_buffer *buffer = NULL;
    kiln_code code = kiln_mirror_create(context, host, size, &buffer);
    if (code)
        return code;
    if (!kiln_aliases_enter(kiln_allocation_of(buffer))) {
        kiln_buffer_free(buffer);
        return kiln_report_no_memory();
    }
    *ret = buffer;
    return KILN_OK;
}

void kiln_mirror_free(struct kiln_mirror *mirror)
{
    if (!mirror)
        return;
    kiln_watch_stop(&mirror->watch);
    free(mirror->twin);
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

/* It comes from malloc(), which keeps the pages of one for the next. */
static kiln_code make_twin(struct kiln_mirror *mirror, uint64_t size, uint64_t offset)
{
    mirror->twin_start = mirror->twin_end = offset;
    if (!(mirror->twin = malloc(size + 1)))
        return kiln_report_no_memory();
    if (size >= 2 * KILN_HUGE_PAGE_BYTES) {
        uint64_t head = -(uintptr_t)mirror->twin % KILN_HUGE_PAGE_BYTES;
        (void)madvise(mirror->twin + head, (size - head) & -KILN_HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    }
    return KILN_OK;
}

static bool has_twin_for(const struct kiln_mirrored *range)
{
    const struct kiln_mirror *mirror = range->allocation->mirror;
    return mirror->twin && range->offset >= mirror->twin_start &&
           range->offset + range->size <= mirror->twin_end;
}

static kiln_code fill_twin(struct kiln_allocation *allocation, uint64_t start, uint64_t end)
{
    return start < end ? download(allocation->mirror->twin + start, allocation, start, end - start)
                       : KILN_OK;
}

/* Takes the range into the part in use. If it is about to be `rewritten`, only what lies between
 * the two needs the buffer's content. */
static kiln_code extend_twin(const struct kiln_mirrored *range, bool rewritten)
{
    struct kiln_allocation *allocation = range->allocation;
    struct kiln_mirror *mirror = allocation->mirror;
    uint64_t start = range->offset, end = start + range->size;
    kiln_code code = mirror->twin ? KILN_OK : make_twin(mirror, allocation->size, start);
    code = code ?: fill_twin(allocation, rewritten ? end : start, mirror->twin_start)
                ?: fill_twin(allocation, mirror->twin_end, rewritten ? start : end);
    if (code)
        return code;
    mirror->twin_start = MIN(mirror->twin_start, start);
    mirror->twin_end = MAX(mirror->twin_end, end);
    return KILN_OK;
}

static kiln_code push_over_socket(const struct kiln_mirrored *range)
{
    struct kiln_mirror *mirror = range->allocation->mirror;
    if (mirror->writers > 0)
        return upload_changes(range);
    uint8_t *source = kiln_mirrored_start(range);
    if (mirror->twin)
        source = memcpy(mirror->twin + range->offset, source, range->size);
    return upload(range->allocation, range->offset, source, range->size);
}

struct push {
    const uint8_t *host;
    uint8_t *twin, *buffer;
    bool compares;
};

/* The program's memory is copied only once, since it may be changing. */
static void push_piece(void *data, size_t start, size_t bytes)
{
    const struct push *push = data;
    for (size_t end = start + bytes; start < end; start += bytes) {
        bytes = MIN(end - start, STEP_BYTES);
        const uint8_t *source = push->host + start;
        if (push->compares && memcmp(source, push->buffer + start, bytes) == 0)
            continue;
        if (push->twin)
            source = memcpy(push->twin + start, source, bytes);
        memcpy(push->buffer + start, source, bytes);
    }
}

static void push_stretch(struct kiln_allocation *allocation, const uint8_t *host, size_t bytes,
                         bool compares)
{
    struct kiln_mirror *mirror = allocation->mirror;
    const kiln_device *device = &allocation->context->device;
    uint64_t offset = host - mirror->host;
    struct push push = { host, mirror->twin ? mirror->twin + offset : NULL,
                         (uint8_t *)allocation->address + offset, compares };
    /* A kernel has written, or still writes, what the program has not been given yet. */
    if (mirror->writers > 0)
        kiln_merge_changes(push.buffer, push.twin, host, bytes, device);
    else if (push.twin || compares)
        kiln_share_bytes(push_piece, &push, bytes, device);
    else
        kiln_move_bytes(push.buffer, host, bytes, device);
}

static void push_changes(void *data, uint8_t *host, size_t bytes)
{
    struct kiln_allocation *allocation = data;
    allocation->mirror->looked_bytes += bytes;
    push_stretch(allocation, host, bytes, true);
}

static bool seems_unchanged(const struct kiln_mirrored *range)
{
    const uint8_t *buffer = (uint8_t *)range->allocation->address + range->offset;
    int changed = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t at = range->size / SAMPLES * i;
        changed += memcmp(kiln_mirrored_start(range) + at, buffer + at, SAMPLE_BYTES) != 0;
    }
    return changed < SAMPLES / FAULT_COST;
}

/* A page that has been written stays so, and is compared at each push. A program that keeps
 * rewriting its memory thus pays for few faults, and for fewer as the patience grows. */
static bool restarts_watch(const struct kiln_mirrored *range, bool whole)
{
    struct kiln_mirror *mirror = range->allocation->mirror;
    uint64_t due = mirror->watch.start ? 0 : range->size;
    if (range->size < MIN_WATCHED_BYTES || mirror->writers > 0 || mirror->pulls_much ||
        mirror->looked_bytes + due < mirror->patience_bytes)
        return false;
    /* What the first launch only reads is often a table that the next reads too. */
    if (whole ? range->writes : !seems_unchanged(range))
        return false;
    mirror->looked_bytes = 0;
    mirror->patience_bytes =
        MIN(2 * MAX(mirror->patience_bytes, range->size), MAX_PATIENCE_PUSHES * range->size);
    kiln_watch_restart(&mirror->watch, kiln_mirrored_start(range), range->size);
    return true;
}

/* With `whole`, no byte of the range may be left out. */
static void push_in_place(const struct kiln_mirrored *range, bool whole)
{
    struct kiln_allocation *allocation = range->allocation;
    uint8_t *host = kiln_mirrored_start(range);
    kiln_pages_expect(allocation, range->size);
    if (restarts_watch(range, whole) || whole)
        push_stretch(allocation, host, range->size, !whole);
    else
        kiln_watch_visit(&allocation->mirror->watch, host, range->size, push_changes, allocation);
}

kiln_code kiln_mirror_push(const struct kiln_mirrored *range)
{
    struct kiln_mirror *mirror = range->allocation->mirror;
    KILN_LOCKED(&mirror->lock);
    bool extends = (mirror->twin || mirror->writers > 0 || range->writes) && !has_twin_for(range);
    bool whole = mirror->writers == 0 && (extends || !mirror->has_pushed);
    kiln_code code = extends ? extend_twin(range, whole) : KILN_OK;
    if (!code && range->allocation->context->device.shares_memory)
        push_in_place(range, whole);
    else if (!code)
        code = push_over_socket(range);
    mirror->has_pushed = true;
    mirror->writers += range->writes;
    return code;
}

kiln_code kiln_mirror_pull(const struct kiln_mirrored *range)
{
    struct kiln_allocation *allocation = range->allocation;
    struct kiln_mirror *mirror = allocation->mirror;
    KILN_LOCKED(&mirror->lock);
    mirror->writers--;
    /* Its push failed, and said so. */
    if (!has_twin_for(range))
        return KILN_OK;
    const uint8_t *source = (uint8_t *)allocation->address + range->offset;
    KILN_AUTO_FREE uint8_t *fetched = NULL;
    if (!allocation->context->device.shares_memory) {
        if (!(source = fetched = malloc(range->size + 1)))
            return kiln_report_no_memory();
        kiln_code code = download(fetched, allocation, range->offset, range->size);
        if (code)
            return code;
    }
    size_t changed = kiln_merge_changes(kiln_mirrored_start(range), mirror->twin + range->offset,
                                        source, range->size, &allocation->context->device);
    mirror->pulls_much = changed > allocation->size / FAULT_COST;
    return KILN_OK;
}
