/* malloc() and free() in device code. A module that calls them gets a heap among its globals.
 * Sizes are rounded up to a power of two, and each size has a lock-free list of freed chunks. */

static constexpr unsigned size_classes = 23;

/* Also the unit of sizes and places. It stands before the memory that malloc() returns. */
struct alignas(16) chunk {
    unsigned long long *home; /* Its size's list: another module may be the one to free it. */
    unsigned place;           /* In the heap, from 1; 0 ends a list. */
    unsigned next;
};

static constexpr unsigned heap_chunks = 1u << (size_classes - 1);

static __device__ chunk heap[heap_chunks];
static __device__ unsigned used;
/* The first chunk's place, and above it a count of changes, which exposes a stale view. */
static __device__ unsigned long long lists[size_classes];

static __device__ bool replace_first(unsigned long long *list, unsigned long long *seen,
                                     unsigned place)
{
    return __atomic_compare_exchange_n(list, seen, ((*seen >> 32) + 1) << 32 | place, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

static __device__ chunk *reuse(unsigned long long *list)
{
    unsigned long long seen = __atomic_load_n(list, __ATOMIC_ACQUIRE);
    while ((unsigned)seen != 0) {
        chunk *first = &heap[(unsigned)seen - 1];
        if (replace_first(list, &seen, __atomic_load_n(&first->next, __ATOMIC_RELAXED)))
            return first;
    }
    return nullptr;
}

__device__ void *malloc(size_t bytes)
{
    if (bytes > sizeof heap - sizeof(chunk))
        return nullptr;
    unsigned size_class = 32 - __clz((bytes + sizeof(chunk) - 1) / sizeof(chunk));
    if (chunk *freed = reuse(&lists[size_class]))
        return freed + 1;

    unsigned size = 1u << size_class;
    unsigned start = __kiln::atomic_update(
        &used, [=](unsigned old) { return old + size <= heap_chunks ? old + size : old; });
    if (start + size > heap_chunks)
        return nullptr;
    heap[start] = { &lists[size_class], start + 1, 0 };
    return &heap[start + 1];
}

__device__ void free(void *memory)
{
    if (!memory)
        return;
    chunk *freed = (chunk *)memory - 1;
    unsigned long long seen = __atomic_load_n(freed->home, __ATOMIC_RELAXED);
    do
        __atomic_store_n(&freed->next, (unsigned)seen, __ATOMIC_RELAXED);
    while (!replace_first(freed->home, &seen, freed->place));
}

__device__ void *operator new(size_t bytes)
{
    return malloc(bytes);
}

__device__ void *operator new[](size_t bytes)
{
    return malloc(bytes);
}

__device__ void operator delete(void *memory) noexcept
{
    free(memory);
}

__device__ void operator delete[](void *memory) noexcept
{
    free(memory);
}

__device__ void operator delete(void *memory, size_t) noexcept
{
    free(memory);
}

__device__ void operator delete[](void *memory, size_t) noexcept
{
    free(memory);
}
