#define BUFFERS global int *out, global const int *in

// launch: 4 x 64
// says: the write of out[250] touches bytes 1000 to 1003 of a buffer of 1000 bytes (250 elements)
// says: block (3, 0, 0), unit (58, 0, 0); 6 times
kernel void past_the_end_of_a_buffer(BUFFERS)
{
    out[get_global_id(0)] = 1; // out-of-bounds
}

// launch: 1 x 4
// says: the read of in[-1] touches bytes -4 to -1
kernel void before_the_start_of_a_buffer(BUFFERS)
{
    int t = get_local_id(0);
    out[t] = in[t - 1]; // out-of-bounds
}

// launch: 1 x 1
kernel void to_the_byte(BUFFERS)
{
    global uchar *bytes = (global uchar *)out;
    bytes[999] = 1;
    bytes[1000] = 1; // out-of-bounds
    out[0] = vload4(0, bytes + 996).x;
    out[1] = vload4(0, bytes + 997).x; // out-of-bounds
    atomic_inc(out + 250); // out-of-bounds
}

// launch: 1 x 1
kernel void far_enough_to_land_in_another_buffer(BUFFERS)
{
    out[in - out] = 1; // out-of-bounds
}

// launch: 1 x 4
// says: the write of first[2][0] touches bytes 32 to 35 of a shared array of 32 bytes
kernel void into_the_next_shared_array(BUFFERS)
{
    local int first[2][4], second[8];
    int t = get_local_id(0);
    second[t] = 1;
    first[in[2]][t] = 2; // out-of-bounds
    out[t] = second[t];
}

// launch: 1 x 8 shared 28
// says: scratch[7]
kernel void past_a_local_parameter(BUFFERS, local int *scratch)
{
    scratch[get_local_id(0)] = 1; // out-of-bounds
}

// launch: 1 x 2
// says: the write of window[4] touches bytes 16 to 19 of a private array of 16 bytes
kernel void past_a_private_array(BUFFERS)
{
    int window[4];
    for (int i = 0; i <= in[4]; i++)
        window[i] = i; // out-of-bounds
    int last = 4;
    out[get_local_id(0)] = window[last]; // out-of-bounds
}

constant int weights[3] = { 1, 2, 1 };

// launch: 1 x 4
// says: weights[3]
kernel void past_a_constant_table(BUFFERS)
{
    out[get_local_id(0)] = weights[get_local_id(0)]; // out-of-bounds
}

// launch: 1 x 4
kernel void through_a_chosen_pointer(BUFFERS)
{
    local int first[4], second[4];
    local int *row = in[1] ? second : first;
    row[(int)get_local_id(0) - 1] = 1; // out-of-bounds
}

// launch: 1 x 1
// says: is misaligned: its address must be a multiple of 4
// says: a multiple of 16
kernel void misaligned(BUFFERS)
{
    *(global int *)((global char *)out + in[2]) = 1; // out-of-bounds
    out[8] = (*(global const int4 *)(in + 1)).x; // out-of-bounds
}

// launch: 1 x 8
kernel void pointers_may_leave_and_come_back(BUFFERS)
{
    local int cell[8];
    local int *from_one = cell - 1;
    global const int *end = in + 4096;
    int t = get_local_id(0);
    from_one[t + 1] = end[-1 - t];
    out[t] = t < 7 ? cell[t] : 0;
}
