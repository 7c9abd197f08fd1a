/* The limits that libkiln cannot reach, or not cheaply: each at its value and just past it. */
#include "tests/daemon/peer.h"

#include <inttypes.h>
#include <sys/resource.h>

TestSuite(limits, .init = start_daemon, .fini = stop_daemon, .timeout = 120);

static const Kiln__Outcome *run(struct peer *peer, Kiln__Command *command)
{
    peer_submit(peer, STREAM, command);
    return peer_drain(peer, STREAM);
}

static const Kiln__Outcome *run_variant(struct peer *peer, uint64_t id)
{
    struct native_launch launch;
    return run(peer, native_launch(&launch, id, peer->buffer, NATIVE_ADD, 1));
}

static void assert_names_limit(const Kiln__Outcome *outcome, uint64_t limit)
{
    g_autofree char *number = g_strdup_printf(" of %" PRIu64, limit);
    assert_outcome(outcome, KILN__CODE__LIMIT, number);
}

static void begin_variant(struct peer *peer, uint64_t id, uint64_t library_bytes, uint64_t bytes)
{
    Kiln__BeginVariant *begin = MESSAGE(BeginVariant, begin_variant, .id = id, .image_bytes = bytes,
                                        .manifest = native_manifest(library_bytes));
    peer_send(peer, REQUEST(BEGIN_VARIANT, .begin_variant = begin));
}

Test(limits, bytes_of_a_variant)
{
    struct peer *peer = peer_open();
    g_autofree char *library = NULL;
    size_t library_bytes;
    cr_assert(g_file_get_contents(NATIVE_LIBRARY, &library, &library_bytes, NULL));
    g_autofree uint8_t *image = g_malloc0(KILN_MAX_VARIANT_BYTES);
    memcpy(image, library, library_bytes);

    begin_variant(peer, 2, KILN_MAX_VARIANT_BYTES, KILN_MAX_VARIANT_BYTES);
    for (size_t sent = 0; sent < KILN_MAX_VARIANT_BYTES; sent += KILN_MAX_CHUNK_BYTES) {
        Kiln__VariantChunk *chunk = MESSAGE(VariantChunk, variant_chunk, .id = 2,
                                            .data = { KILN_MAX_CHUNK_BYTES, image + sent });
        peer_send(peer, REQUEST(VARIANT_CHUNK, .variant_chunk = chunk));
    }
    cr_assert(!run_variant(peer, 2)->failed && *peer->word == 1);
    begin_variant(peer, 3, library_bytes, KILN_MAX_VARIANT_BYTES + 1);
    assert_names_limit(run_variant(peer, 3), KILN_MAX_VARIANT_BYTES);
}

Test(limits, variants_in_a_context)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    uint64_t limit = MIN(KILN_MAX_VARIANTS, files.rlim_max / 4);
    struct peer *peer = peer_open();
    for (uint64_t id = NATIVE + 1; id < limit; id++)
        begin_variant(peer, id, 1, 1);
    peer_upload(peer, limit, native_manifest(0));
    peer_upload(peer, limit + 1, native_manifest(0));
    cr_assert_not(run_variant(peer, limit)->failed);
    assert_names_limit(run_variant(peer, limit + 1), limit);
}

/* Such a grid cannot be run to its end, so the kernel shows that it started by a fault. */
static const Kiln__Outcome *run_grid(struct peer *peer, const uint64_t grid[3])
{
    struct native_launch launch;
    native_launch(&launch, NATIVE, peer->buffer, NATIVE_FAULT, 0);
    memcpy(launch.grid, grid, sizeof launch.grid);
    launch.launch.n_grid = 3;
    launch.launch.n_block = 0;
    return run(peer, &launch.command);
}

Test(limits, units_in_a_grid)
{
    struct peer *peer = peer_open();
    const uint64_t most[] = { 1532540863, 859764727, 7 };
    cr_assert_eq(most[0] * most[1] * most[2], KILN_MAX_UNITS_PER_GRID);
    assert_outcome(run_grid(peer, most), KILN__CODE__MEMORY_FAULT, "");
    assert_names_limit(run_grid(peer, EXTENTS(1 << 21, 1 << 21, 1 << 21)), KILN_MAX_UNITS_PER_GRID);
}

Test(limits, events_in_a_context)
{
    struct peer *peer = peer_open();
    struct kiln_bytes frames = { 0 };
    struct kiln_failure failure;
    int code = 0;
    for (uint64_t id = 1; id < KILN_MAX_EVENTS; id++)
        code |= kiln_frame_put(&frames, &REQUEST(CREATE_USER_EVENT, .create_user_event = id)->base,
                               &failure);
    cr_assert(code == 0 && peer_write(peer, frames.data, frames.end));
    kiln_bytes_done(&frames);
    peer_do(peer, REQUEST(CREATE_USER_EVENT, .create_user_event = KILN_MAX_EVENTS));
    assert_names_limit(run(peer, COMMAND(RECORD_EVENT, .record_event = KILN_MAX_EVENTS + 1)),
                       KILN_MAX_EVENTS);
}

Test(limits, accesses_of_a_command)
{
    struct peer *peer = peer_open();
    Kiln__Access *access = MESSAGE(
        Access, access, .region = REGION(.buffer = peer->buffer, .row_pitch = 2), .extent = ROW(1));
    Kiln__Access *accesses[KILN_MAX_ACCESSES + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(accesses); i++)
        accesses[i] = access;
    Kiln__Command *mark =
        COMMAND(MARK, .mark = true, .accesses = accesses, .n_accesses = KILN_MAX_ACCESSES);
    cr_assert_not(run(peer, mark)->failed);
    mark->n_accesses++;
    assert_names_limit(run(peer, mark), KILN_MAX_ACCESSES);

    access->extent->rows = mark->n_accesses = 2;
    cr_assert_not(run(peer, mark)->failed);
    mark->n_accesses++;
    assert_outcome(run(peer, mark), KILN__CODE__INVALID, "rectangles");
}

Test(limits, bytes_of_a_pattern_and_of_a_write)
{
    static uint8_t data[KILN_MAX_CHUNK_BYTES + 1];
    struct peer *peer = peer_open();
    uint64_t buffer = peer_buffer(peer, sizeof data);
    Kiln__Fill *fill =
        MESSAGE(Fill, fill, .to = REGION(.buffer = buffer), .extent = ROW(KILN_MAX_PATTERN_BYTES),
                .pattern = { KILN_MAX_PATTERN_BYTES, data });
    cr_assert_not(run(peer, COMMAND(FILL, .fill = fill))->failed);
    fill->extent->row_bytes = ++fill->pattern.len;
    assert_names_limit(run(peer, COMMAND(FILL, .fill = fill)), KILN_MAX_PATTERN_BYTES);

    Kiln__Write *write =
        MESSAGE(Write, write, .buffer = buffer, .data = { KILN_MAX_CHUNK_BYTES, data });
    cr_assert_not(run(peer, COMMAND(WRITE, .write = write))->failed);
    write->data.len++;
    assert_names_limit(run(peer, COMMAND(WRITE, .write = write)), KILN_MAX_CHUNK_BYTES);
}
