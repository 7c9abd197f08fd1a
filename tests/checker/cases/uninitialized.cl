#define BUFFERS global int *out, global const int *in

// launch: 1 x 8
// says: partial[6], in a shared array, is read before anything was written to it
kernel void sum_takes_in_the_unwritten_tail(BUFFERS)
{
    local int partial[8];
    int t = get_local_id(0);
    if (t < in[6])
        partial[t] = t;
    for (int stride = 4; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < stride)
            partial[t] += partial[t + stride]; // uninitialized
    }
    if (t == 0)
        out[0] = partial[0];
}

// launch: 2 x 4
kernel void only_the_first_block_writes(BUFFERS)
{
    local int cell[4];
    if (get_group_id(0) == 0)
        cell[get_local_id(0)] = 1;
    out[get_global_id(0)] = cell[get_local_id(0)]; // uninitialized
}

// launch: 1 x 8
// says: bins[0]
kernel void bins_are_not_cleared(BUFFERS)
{
    local int bins[2];
    atomic_inc(&bins[get_local_id(0) % 2]); // uninitialized
}

// launch: 1 x 2
// says: sum, a private variable, is read before
// says: the value goes into global memory here
kernel void accumulator_is_not_cleared(BUFFERS)
{
    float sum;
    for (int i = 0; i < in[3]; i++)
        sum += in[i]; // uninitialized
    out[get_local_id(0)] = sum;
}

// launch: 1 x 2
// says: unit (1, 0, 0)
// says: decides a branch
kernel void set_on_one_path_only(BUFFERS)
{
    int found;
    if (get_local_id(0) == 0)
        found = 1;
    if (found) // uninitialized
        out[get_local_id(0)] = 1;
}

// launch: 1 x 1
// says: window[2], in a private array
kernel void array_is_new_on_each_trip(BUFFERS)
{
    for (int trip = 0; trip < in[2]; trip++) {
        int window[3];
        window[2 - trip] = 1;
        out[trip] = window[2]; // uninitialized
    }
}

// launch: 1 x 1
// says: goes into an address
// says: goes into a divisor
kernel void index_and_divisor(BUFFERS)
{
    int index, divisor;
    out[index] = 1; // uninitialized
    int unused = 7 / divisor; // uninitialized
}

typedef struct {
    char tag;
    int value;
    short small;
} padded;

// launch: 1 x 4
kernel void padding_is_copied(BUFFERS)
{
    local padded staged[4];
    int t = get_local_id(0);
    padded own, copy;
    own.tag = 1;
    own.value = t;
    own.small = 2;
    copy = own;
    staged[t] = copy;
    barrier(CLK_LOCAL_MEM_FENCE);
    ((global padded *)out)[t] = staged[3 - t];
    ((global padded *)out)[4 + t] = own;
}

// launch: 1 x 1
// says: byte 4 of own
kernel void field_is_forgotten(BUFFERS)
{
    padded own, copy;
    own.tag = 1;
    copy = own;
    out[0] = copy.tag;
    out[1] = copy.value; // uninitialized
}

typedef struct {
    int low, high;
} pair;

// launch: 1 x 1
kernel void half_a_struct_goes_out(BUFFERS)
{
    pair range;
    range.low = 1;
    *(global pair *)out = range; // uninitialized
}

// launch: 1 x 1
kernel void lanes_are_apart(BUFFERS)
{
    int4 some;
    some.x = 1;
    some.z = 2;
    out[0] = (some * 3).z + some.x;
    int3 three;
    three.x = three.y = three.z = 4;
    ((global int3 *)out)[1] = three;
    int4 other;
    other.xyz = three;
    ((global int4 *)out)[2] = other; // uninitialized
}

// launch: 1 x 8
kernel void garbage_is_read_but_never_used(BUFFERS)
{
    local float cell[8];
    int t = get_local_id(0), bits;
    if (t < 4)
        cell[t] = t;
    barrier(CLK_LOCAL_MEM_FENCE);
    float twice = cell[t] * 2;
    bits = (bits & ~0xff) | t;
    out[t] = t < 4 ? (int)twice : bits & 0xff;
}

// launch: 1 x 1
kernel void built_ins_write_their_results(BUFFERS)
{
    float cosine, whole;
    int exponent;
    float sine = sincos(in[1] * 1e20f, &cosine), part = fract(in[2] * 0.3f, &whole);
    out[0] = sine + cosine + part + whole + frexp(part, &exponent) + exponent + pow(part, 1.5f);
}
