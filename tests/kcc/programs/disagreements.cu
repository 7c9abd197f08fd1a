/* It must not compile. Each comment with an arrow is a part of one error. */
#ifdef __CUDA_ARCH__
#define EITHER(host, device) device
#else
#define EITHER(host, device) host
#endif

template <class T> __global__ void take(T) {}

struct shifted { // -> 'count' of 'shifted' is at byte 4 on the host and 0 on the device
    EITHER(int extra;, )
    int count;
};

struct element { // -> 'element' has 8 bytes on the host and 4 on the device
    int count;
    EITHER(int extra;, )
};

struct retyped { // -> 'int' on the host is 'float' on the device
    EITHER(int, float) value;
};

struct precise { // -> 'long double' has 16 bytes on the host and 8 on the device
    long double value;
};

struct bits { // -> the bit-field 'low' of 'bits'
    int low : EITHER(3, 4);
};

enum mode { EITHER(hidden, ignored = -1), shown }; // -> 'shown' of 'mode' is 1 on the host and 0

#ifndef __CUDA_ARCH__
#pragma pack(1)
#endif
struct packed { // -> 'value' of 'packed' is at byte 1 on the host and 8 on the device
    char tag;
    double value;
};
#pragma pack()

__managed__ int table[EITHER(4, 8)]; // -> the variable 'table': an array has 16 bytes
__constant__ shifted settings;       // -> the variable 'settings'

void launch(int a, int b)
{
    take<<<1, 1>>>(shifted());
    take<<<1, 1>>>((element **)nullptr);
    take<<<1, 1>>>(retyped());
    take<<<1, 1>>>(precise());
    take<<<1, 1>>>(bits());
    take<<<1, 1>>>(shown);
    take<<<1, 1>>>(packed());
    take<<<1, 1>>>([=] __device__ { return EITHER(a, b); });         // -> captures 'b' only on
    take<<<1, 1>>>([=] __device__ { return EITHER(a + b, b + a); }); // -> 'b' of the lambda at
    cudaMemcpyToSymbol(settings, &a, sizeof a);
}

void launch_on_the_host_only()
{
    EITHER((take<<<1, 1>>>([] __device__ {})), ); // -> disagree on which kernel
    take<<<1, 1>>>([] __device__ {});
}
