kernel void add(global uint *data, uint amount)
{
    data[get_global_id(0)] += amount;
}

kernel void reverse(global uint *data, local uint *staged)
{
    staged[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = staged[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void store(global uint *to, uint index)
{
    to[index] = 7;
}

/* Says in flags[1] that it runs, and ends once flags[0] is set. */
kernel void await_flag(volatile global uint *flags)
{
    flags[1] = 1;
    while (!flags[0])
        ;
}

kernel void say(uint number)
{
    printf("%u\n", number);
}
