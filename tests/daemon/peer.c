#include "tests/daemon/peer.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define BASE_ADDRESS UINT64_C(0x200000000000)

static GSList *peers, *documents;
static uid_t acting_as = -1;

void start_daemon(void)
{
    const char *workers = g_getenv("KILN_TEST_WORKERS");
    START_DAEMON(workers ? "--workers" : NULL, workers);
}

void stop_daemon(void)
{
    for (GSList *link = peers; link; link = link->next)
        peer_hang_up(link->data);
    fixture_stop();
}

void peers_act_as(uid_t uid)
{
    if (geteuid() != 0)
        cr_skip_test("only root can act as other users");
    cr_assert(chmod(fixture.folder, 0711) == 0 && chmod(fixture.socket, 0666) == 0);
    acting_as = uid;
}

struct peer *peer_connect(void)
{
    struct peer *peer = g_new0(struct peer, 1);
    peers = g_slist_prepend(peers, peer);
    peer->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    g_strlcpy(address.sun_path, fixture.socket, sizeof address.sun_path);
    uid_t own = geteuid();
    cr_assert_eq(setreuid(-1, acting_as), 0);
    int r = connect(peer->fd, (struct sockaddr *)&address, sizeof address);
    cr_assert(seteuid(own) == 0 && r == 0, "cannot connect: %s", g_strerror(errno));
    return peer;
}

void peer_hang_up(struct peer *peer)
{
    if (peer->fd >= 0)
        close(peer->fd);
    peer->fd = -1;
}

bool peer_write(struct peer *peer, const void *bytes, size_t count)
{
    return send(peer->fd, bytes, count, MSG_NOSIGNAL) == (ssize_t)count;
}

bool peer_send(struct peer *peer, const Kiln__Request *request)
{
    static struct kiln_bytes out;
    struct kiln_failure failure;
    out.end = 0;
    if (kiln_frame_put(&out, &request->base, &failure))
        cr_assert_fail("%s", failure.sentence);
    return peer_write(peer, out.data, out.end);
}

static bool receive_bytes(struct peer *peer)
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof peer->descriptors)];
    struct msghdr message = {
        .msg_iov = &(struct iovec){ kiln_bytes_reserve(&peer->in, 65536), 65536 },
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = sizeof control,
    };
    ssize_t count = recvmsg(peer->fd, &message, MSG_CMSG_CLOEXEC);
    if (count <= 0)
        return false;
    peer->in.end += count;
    if (CMSG_FIRSTHDR(&message))
        memcpy(peer->descriptors, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof peer->descriptors);
    return true;
}

const Kiln__Reply *peer_receive(struct peer *peer)
{
    for (;;) {
        ProtobufCMessage *message;
        struct kiln_failure failure;
        if (kiln_frame_take(&peer->in, &kiln__reply__descriptor, &peer->arena, &message, &failure))
            cr_assert_fail("%s", failure.sentence);
        const Kiln__Reply *reply = (const Kiln__Reply *)message;
        if (reply && reply->kind_case != KILN__REPLY__KIND_OUTPUT)
            return reply;
        if (reply)
            peer->output_bytes += reply->output.len;
        else if (!receive_bytes(peer))
            return NULL;
    }
}

static const Kiln__Reply *receive_answer(struct peer *peer)
{
    const Kiln__Reply *reply = peer_receive(peer);
    if (!reply || reply->tag != peer->last_tag)
        cr_assert_fail("%s:\n%s", reply ? "a stray reply came" : "the daemon hung up",
                       fixture_daemon_log());
    return reply;
}

const Kiln__Reply *peer_ask(struct peer *peer, Kiln__Request *request)
{
    request->tag = ++peer->last_tag;
    peer_send(peer, request);
    return receive_answer(peer);
}

const Kiln__Reply *peer_do(struct peer *peer, Kiln__Request *request)
{
    const Kiln__Reply *reply = peer_ask(peer, request);
    if (reply->kind_case == KILN__REPLY__KIND_REFUSED)
        cr_assert_fail("refused: %s", reply->refused->sentence);
    return reply;
}

uint64_t peer_buffer(struct peer *peer, uint64_t size)
{
    return peer_do(peer, CREATE_BUFFER(.size = size))->buffer->id;
}

void peer_upload(struct peer *peer, uint64_t id, Kiln__Manifest *manifest)
{
    g_autofree char *image = NULL;
    size_t size;
    cr_assert(g_file_get_contents(NATIVE_LIBRARY, &image, &size, NULL));
    manifest->library_bytes = size;
    peer_do(peer, REQUEST(BEGIN_VARIANT,
                          .begin_variant = MESSAGE(BeginVariant, begin_variant, .id = id,
                                                   .manifest = manifest, .image_bytes = size)));
    for (size_t sent = 0; sent < size; sent += 4096) {
        ProtobufCBinaryData data = { MIN(size - sent, 4096), (uint8_t *)image + sent };
        peer_send(peer, REQUEST(VARIANT_CHUNK, .variant_chunk = MESSAGE(VariantChunk, variant_chunk,
                                                                        .id = id, .data = data)));
    }
}

static void *map(int fd, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    cr_assert_neq(memory, MAP_FAILED);
    return memory;
}

struct peer *peer_open(void)
{
    struct peer *peer = peer_connect();
    peer->workers = peer_do(peer, HELLO)->device->workers;
    Kiln__OpenContext *open =
        MESSAGE(OpenContext, open_context, .address = BASE_ADDRESS, .descriptors = true);
    peer->context = peer_do(peer, REQUEST(OPEN_CONTEXT, .open_context = open))->done->context;
    peer_do(peer, REQUEST(OPEN_STREAM, .open_stream = STREAM));
    const Kiln__Buffer *buffer = peer_do(peer, CREATE_BUFFER(.size = 64))->buffer;
    cr_assert_eq(buffer->address, BASE_ADDRESS);
    peer->buffer = buffer->id;
    peer->word = map(peer->descriptors[0], sizeof *peer->word);
    peer->progress = map(peer->descriptors[1], sizeof *peer->progress);
    peer_upload(peer, NATIVE, native_manifest(0));
    return peer;
}

void peer_submit(struct peer *peer, uint32_t stream, Kiln__Command *command)
{
    if (!peer_send(peer, SUBMIT(stream, command)))
        cr_assert_fail("the daemon hung up:\n%s", fixture_daemon_log());
}

void peer_launch(struct peer *peer, uint32_t stream, enum native_action action, uint32_t value)
{
    struct native_launch launch;
    peer_submit(peer, stream, native_launch(&launch, NATIVE, peer->buffer, action, value));
}

const Kiln__Outcome *peer_drain(struct peer *peer, uint32_t stream)
{
    peer_submit(peer, stream, COMMAND(DRAIN, .drain = ++peer->last_tag));
    const Kiln__Reply *reply = receive_answer(peer);
    cr_assert_eq(reply->kind_case, KILN__REPLY__KIND_OUTCOME);
    return reply->outcome;
}

void assert_works(struct peer *peer)
{
    uint32_t before = *peer->word;
    peer_launch(peer, STREAM, NATIVE_ADD, 1000);
    const Kiln__Outcome *outcome = peer_drain(peer, STREAM);
    cr_assert_not(outcome->failed, "%s", outcome->failed ? outcome->errors[0]->sentence : "");
    cr_assert_eq(*peer->word, before + 1000);
}

json_t *peer_inspect(struct peer *peer, Kiln__Inspect__Topic topic, uint64_t duration_ns)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const Kiln__Reply *reply =
        peer_do(peer, REQUEST(INSPECT, .inspect = MESSAGE(Inspect, inspect, .topic = topic,
                                                          .duration_ns = duration_ns)));
    for (; reply->kind_case == KILN__REPLY__KIND_DATA; reply = receive_answer(peer))
        g_string_append_len(text, (const char *)reply->data.data, reply->data.len);
    json_t *document = json_loads(text->str, JSON_REJECT_DUPLICATES, NULL);
    cr_assert_not_null(document, "not JSON: %s", text->str);
    documents = g_slist_prepend(documents, document);
    return document;
}

json_t *json_at(json_t *root, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    json_t *part = root;
    for (char **step = steps; *step; step++)
        part = json_is_array(part) ? json_array_get(part, g_ascii_strtoull(*step, NULL, 10))
                                   : json_object_get(part, *step);
    if (!part)
        cr_assert_fail("no %s in %s", path, json_dumps(root, 0));
    return part;
}

int64_t status_number(struct peer *peer, const char *path)
{
    json_t *part = json_at(peer_inspect(peer, KILN__INSPECT__TOPIC__STATUS, 0), path);
    return json_is_array(part) ? (int64_t)json_array_size(part) : json_integer_value(part);
}

const char *status_text(struct peer *peer, const char *path)
{
    return json_string_value(json_at(peer_inspect(peer, KILN__INSPECT__TOPIC__STATUS, 0), path))
               ?: "";
}

void assert_error(const Kiln__Error *error, Kiln__Code code, const char *part)
{
    cr_assert_not_null(error, "no error says '%s'", part);
    cr_assert(error->code == code && strstr(error->sentence, part),
              "wanted code %d and '%s', got %d and '%s'", code, part, error->code, error->sentence);
}

void assert_outcome(const Kiln__Outcome *outcome, Kiln__Code code, const char *part)
{
    cr_assert(outcome->failed && outcome->n_errors == 1, "%zu errors, not one with '%s'",
              outcome->n_errors, part);
    assert_error(outcome->errors[0], code, part);
}

void assert_refused(const Kiln__Reply *reply, Kiln__Code code, const char *part)
{
    bool refused = reply && reply->kind_case == KILN__REPLY__KIND_REFUSED;
    assert_error(refused ? reply->refused : NULL, code, part);
}
