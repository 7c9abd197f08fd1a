/* Uses the device before and after main(). The test compiles it more than once into one program,
 * with OWN as a name for this copy and OTHER as that of another, and counts the lines. */
#include <stdio.h>
#include <stdlib.h>

/* Each fills its last page. */
namespace OWN {
__managed__ int first[1024], second[2048] = { 5 };
__constant__ int step;

__global__ void advance(int *begin, int *end)
{
    first[0] += step;
    *begin = end - begin;
}

void use()
{
    int three = 3, before = first[0];
    bool right = cudaMemcpyToSymbol(step, &three, sizeof three) == cudaSuccess;
    advance<<<1, 1>>>(first + 1, first + 1024);
    advance<<<1, 1>>>(second + 1, second + 2048);
    right &= cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess;
    right &= first[0] == before + 6 && first[1] == 1023 && second[0] == 5 && second[1] == 2047;
    puts(right ? "right" : "wrong");
}
}

namespace OTHER {
void use();
}

namespace {
struct user {
    user()
    {
        OWN::use(), OTHER::use();
        atexit(OWN::use);
    }
    ~user() { OWN::use(), OTHER::use(); }
} early __attribute__((init_priority(101)));
}

static __attribute__((destructor)) void use_last()
{
    OWN::use(), OTHER::use();
}
