#define BUFFERS int *out, const int *in

// launch: 1 x 8 shared 28
// says: the write of dynamic[7] touches bytes 28 to 31 of a shared array of 28 bytes
__global__ void past_dynamic_shared_memory(BUFFERS)
{
    extern __shared__ int dynamic[];
    dynamic[threadIdx.x] = 1; // out-of-bounds
}

__device__ int table[4], counter;

// launch: 5 x 1
// says: table[4]
// says: of counter by unit
__global__ void module_variables(BUFFERS)
{
    table[blockIdx.x] = 1; // out-of-bounds
    counter++; // race
}

// launch: 1 x 2
// says: of cell[1] by unit (1, 0, 0)
// says: of a shared array of 8 bytes
__global__ void pointers_come_from_memory(BUFFERS)
{
    __shared__ int cell[2];
    int own[2] = { 1, 2 };
    int *starts[] = { cell, own, out }, *ends[] = { cell + 2, own + 2, out + 250 };
    for (int i = 0; i < 3; i++)
        ends[in[i]][-1] = threadIdx.x; // race
    starts[in[0]][2] = 1; // out-of-bounds
}

// launch: 1 x 1
// says: of a private array of 16 bytes
__device__ void count_down(int *into, int n)
{
    int own[2] = { n, n };
    into[n] = own[n % 2]; // out-of-bounds
    if (n > 0)
        count_down(into, n - 1);
}

__global__ void recursion_overruns_its_caller(BUFFERS)
{
    int numbers[4];
    count_down(numbers, in[4]);
    out[0] = numbers[0] + numbers[3];
}

// launch: 1 x 2
__global__ void copies_and_fills(BUFFERS)
{
    memset(out + threadIdx.x, threadIdx.x, in[5]); // race
    memcpy(out + 10 + 8 * threadIdx.x, in + 4090, in[32]); // out-of-bounds
    char text[8];
    memcpy(text, in, 3);
    out[100 + threadIdx.x] = text[2];
    out[100 + threadIdx.x] = text[3]; // uninitialized
}

// launch: 1 x 1
__global__ void member_of_a_vector_is_forgotten(BUFFERS)
{
    float4 sum;
    sum.x = sum.y = sum.z = 1;
    *(float4 *)out = sum; // uninitialized
}

struct flags {
    unsigned ready : 1, count : 5;
    double weight;
};

__device__ flags make_flags(int count)
{
    flags made;
    made.ready = 1;
    made.count = count;
    made.weight = 2;
    return made;
}

// launch: 2 x 2
__global__ void bit_fields_lambdas_and_the_heap(BUFFERS)
{
    int i = blockIdx.x * 2 + threadIdx.x;
    flags made = make_flags(in[3]);
    auto twice = [&](int x) { return 2 * x + made.count; };
    int *own = (int *)malloc(8);
    own[1] = twice(made.ready);
    out[i] = own[1];
    free(own);
    ((flags *)out)[4 + i] = made;
}
