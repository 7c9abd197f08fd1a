/* Declared only so that a use is an error which names the feature. */
#pragma once

#include "cuda_fp16.h"

namespace nvcuda
{
namespace wmma
{

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

template <class _Use, int _Rows, int _Columns, int _Depth, class _Element, class _Layout = void>
struct __KILN_UNSUPPORTED("tensor cores") fragment {
};

#define __KILN_TENSOR_FUNCTION(name)                                                               \
    template <class... _Arguments>                                                                 \
    __device__ void name(_Arguments &&...) __KILN_UNSUPPORTED("tensor cores");
__KILN_TENSOR_FUNCTION(fill_fragment)
__KILN_TENSOR_FUNCTION(load_matrix_sync)
__KILN_TENSOR_FUNCTION(store_matrix_sync)
__KILN_TENSOR_FUNCTION(mma_sync)
#undef __KILN_TENSOR_FUNCTION

} // namespace wmma
} // namespace nvcuda
