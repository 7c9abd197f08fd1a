"""A Numba kernel, written as for a GPU."""

import numpy as np
from numba import cuda, int32
from numpy.typing import NDArray

BINS = 256


@cuda.jit  # type: ignore[untyped-decorator]
def count_bytes(data: NDArray[np.uint8], counts: NDArray[np.int32]) -> None:
    """Each block of BINS threads counts in shared memory, and then adds to the totals."""
    own = cuda.shared.array(BINS, int32)
    thread = cuda.threadIdx.x
    own[thread] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), data.size, cuda.gridsize(1)):
        cuda.atomic.add(own, data[i], 1)
    cuda.syncthreads()  # Take this out, and `kctl check -- pytest` names the two lines that race.
    cuda.atomic.add(counts, thread, own[thread])


def histogram(data: NDArray[np.uint8]) -> NDArray[np.int32]:
    counts = cuda.to_device(np.zeros(BINS, np.int32))
    count_bytes[256, BINS](cuda.to_device(data), counts)
    return np.asarray(counts.copy_to_host())
