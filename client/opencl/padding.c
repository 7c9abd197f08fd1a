/* OpenCV and pyopencl's pool round a buffer's size up, and write only the part in use. A launch
 * counts as reading all of its arguments, so marks on the rest would fail it for ever. */
#include "client/opencl/driver.h"

/* OpenCV rounds up to this, and both take a pooled buffer that is up to an eighth larger. */
enum { GRAIN_BYTES = 4096, SLACK_SHARE = 8 };

void mem_note_use(cl_mem mem, size_t end)
{
    cl_mem whole = mem->parent ?: mem;
    size_t used = whole->used_bytes;
    end += mem->origin;
    while (used < end && !atomic_compare_exchange_weak(&whole->used_bytes, &used, end))
        continue;
}

static bool is_padding(cl_mem mem, size_t start)
{
    size_t bytes = mem->size - start;
    return !mem->parent && !(mem->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) &&
           start == mem->used_bytes && bytes > 0 &&
           (bytes <= mem->size / SLACK_SHARE ||
            (mem->size % GRAIN_BYTES == 0 && bytes < GRAIN_BYTES));
}

kiln_code mem_prepare_write(kiln_stream *stream, cl_mem mem, size_t end)
{
    mem_note_use(mem, end);
    if (!mem->object.context->has_reported || !is_padding(mem, end))
        return KILN_OK;
    return kiln_access(stream, mem->buffer, end, mem->size - end, KILN_ACCESS_PADDING, false);
}
