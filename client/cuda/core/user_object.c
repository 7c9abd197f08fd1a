#include "client/cuda/core/user_object.h"

#include <limits.h>

/* Launches let go of it on a library thread, without the session's lock. */
struct destructor {
    _Atomic size_t waits_for;
    cudaHostFn_t function;
    void *data;
};

struct CUuserObject_st {
    struct handle handle;
    struct destructor *destructor;
    uint64_t own_count; /* The program's references. */
    size_t holdings;
};

struct holding {
    struct holding *next;
    CUuserObject object;
    uint64_t count;
};

static void *run_destructor(void *data)
{
    struct destructor *destructor = data;
    destructor->function(destructor->data);
    free(destructor);
    return NULL;
}

/* A destructor may wait for a lock of the program's, such as Python's, so no stream waits for it.
 */
static kiln_code let_go(void *data, bool skipped)
{
    (void)skipped;
    struct destructor *destructor = data;
    if (--destructor->waits_for == 0 && kiln_run_in_background("destructor", run_destructor, data))
        free(destructor);
    return KILN_OK;
}

static const struct handle_kind kind = { "user object", sizeof(struct CUuserObject_st), NULL,
                                         cudaErrorInvalidValue };

static void end_if_unused(CUuserObject object)
{
    if (object->own_count || object->holdings)
        return;
    let_go(object->destructor, false);
    handle_destroy(object);
}

static cudaError_t check_count(unsigned count, uint64_t most)
{
    return REQUIRE_NUMBER(count, count > 0 && count <= most);
}

cudaError_t user_object_create(void *data, cudaHostFn_t destroy, unsigned count, unsigned flags,
                               CUuserObject *ret)
{
    enum { NO_DESTRUCTOR_SYNC = 1 };
    cudaError_t error = REQUIRE_POINTER(destroy) ?: check_count(count, INT_MAX) ?: REQUIRE_NUMBER(flags, flags == NO_DESTRUCTOR_SYNC) ?: handle_new(&kind, NULL, ret);
    if (error)
        return error;
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor) {
        handle_destroy(*ret);
        return refuse_for_lack_of_memory();
    }
    *destructor = (struct destructor){ 1, destroy, data };
    (*ret)->destructor = destructor;
    (*ret)->own_count = count;
    return cudaSuccess;
}

cudaError_t user_object_retain(CUuserObject object, unsigned count)
{
    return handle_check(object, &kind) ?: check_count(count, INT_MAX) ?: (object->own_count += count, cudaSuccess);
}

cudaError_t user_object_release(CUuserObject object, unsigned count)
{
    cudaError_t error = handle_check(object, &kind) ?: check_count(count, object->own_count);
    if (!error) {
        object->own_count -= count;
        end_if_unused(object);
    }
    return error;
}

static struct holding **place_of(struct holding **list, CUuserObject object)
{
    while (*list && (*list)->object != object)
        list = &(*list)->next;
    return list;
}

static cudaError_t insert(struct holding **place, CUuserObject object, uint64_t count)
{
    struct holding *holding = malloc(sizeof *holding);
    if (!holding)
        return refuse_for_lack_of_memory();
    *holding = (struct holding){ *place, object, count };
    *place = holding;
    object->holdings++;
    return cudaSuccess;
}

static void drop(struct holding **place)
{
    struct holding *holding = *place;
    *place = holding->next;
    holding->object->holdings--;
    end_if_unused(holding->object);
    free(holding);
}

cudaError_t holdings_add(struct holding **list, CUuserObject object, unsigned count, bool moves)
{
    struct holding **place = place_of(list, object);
    cudaError_t error = handle_check(object, &kind) ?: check_count(count, moves ? object->own_count : INT_MAX) ?: *place ? cudaSuccess : insert(place, object, 0);
    if (!error) {
        (*place)->count += count;
        object->own_count -= moves ? count : 0;
    }
    return error;
}

cudaError_t holdings_remove(struct holding **list, CUuserObject object, unsigned count)
{
    struct holding **place = place_of(list, object);
    cudaError_t error = REQUIRE(*place, "the graph has no reference to that object")
                            ?: check_count(count, (*place)->count);
    if (!error && ((*place)->count -= count) == 0)
        drop(place);
    return error;
}

cudaError_t holdings_copy(const struct holding *from, struct holding **to)
{
    cudaError_t error = cudaSuccess;
    for (; from && !error; from = from->next)
        error = insert(to, from->object, from->count);
    return error;
}

void holdings_clear(struct holding **list)
{
    while (*list)
        drop(list);
}

static kiln_code let_all_go(void *data, bool skipped)
{
    for (struct destructor **each = data; *each; each++)
        let_go(*each, skipped);
    free(data);
    return KILN_OK;
}

cudaError_t holdings_outlast(const struct holding *list, cudaStream_t stream)
{
    size_t count = 0;
    for (const struct holding *each = list; each; each = each->next)
        count++;
    if (count == 0)
        return cudaSuccess;
    struct destructor **waiting = calloc(count + 1, sizeof *waiting);
    if (!waiting)
        return refuse_for_lack_of_memory();
    for (struct destructor **next = waiting; list; list = list->next, next++)
        (*next = list->object->destructor)->waits_for++;
    kiln_code code = kiln_host_step(stream->queue, let_all_go, waiting);
    if (code)
        let_all_go(waiting, true);
    return session_check(code);
}
