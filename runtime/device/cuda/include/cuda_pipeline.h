/* The pipeline primitives. A copy is complete when it returns, so there is nothing to wait for. */
#pragma once

__KILN_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes,
                                           size_t zeroed_bytes = 0)
{
    __builtin_memcpy(to, from, bytes - zeroed_bytes);
    __builtin_memset((char *)to + bytes - zeroed_bytes, 0, zeroed_bytes);
}

__KILN_DEVICE void __pipeline_commit()
{
}

__KILN_DEVICE void __pipeline_wait_prior(size_t)
{
}
