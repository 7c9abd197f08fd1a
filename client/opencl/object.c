/* Reference counts, and the forms in which entry points hand results back. */
#include "client/opencl/driver.h"

unsigned generation;
_Thread_local bool in_callback, in_library;

void *object_new(size_t size, enum kind kind, cl_context context, void (*destroy)(void *self))
{
    struct object *object = calloc(1, size);
    if (object)
        *object = (struct object){ &dispatch_table, kind, generation, 1, retain(context), destroy };
    return object;
}

void object_free(void *self)
{
    cl_context context = ((struct object *)self)->context;
    free(self);
    release(context);
}

void *retain(void *self)
{
    struct object *object = self;
    if (object)
        atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
    return self;
}

void release(void *self)
{
    struct object *object = self;
    if (!object || atomic_fetch_sub(&object->references, 1) != 1)
        return;
    object->kind = 0;
    object->destroy(self);
}

cl_int retain_handle(void *handle, enum kind kind, cl_int invalid)
{
    if (!is_valid(handle, kind))
        return invalid;
    retain(handle);
    return CL_SUCCESS;
}

cl_int release_handle(void *handle, enum kind kind, cl_int invalid)
{
    const struct object *object = handle;
    if (!object || object->kind != kind)
        return invalid;
    /* A forked child may let go of what it inherited, but that is the parent's to destroy. */
    if (object->generation == generation && !in_library)
        release(handle);
    return CL_SUCCESS;
}

void *created(void *handle, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = handle ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return handle;
}

void *refused(cl_int status, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = status;
    return NULL;
}

cl_int destructor_add(cl_context context, struct destructor **list, struct destructor destructor)
{
    struct destructor *copy = malloc(sizeof *copy);
    if (!copy)
        return CL_OUT_OF_HOST_MEMORY;
    *copy = destructor;
    LOCK(&context->lock);
    LL_PREPEND(*list, copy);
    return CL_SUCCESS;
}

cl_int answer_bytes(struct query query, const void *bytes, size_t size)
{
    if (query.value && query.size < size)
        return CL_INVALID_VALUE;
    if (query.value && size)
        memcpy(query.value, bytes, size);
    if (query.size_ret)
        *query.size_ret = size;
    return CL_SUCCESS;
}

cl_int answer_text(struct query query, const char *text)
{
    return text ? answer_bytes(query, text, strlen(text) + 1) : answer_bytes(query, "", 1);
}
