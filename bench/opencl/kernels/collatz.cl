// How many steps of the Collatz sequence lead from each number to one.
__kernel void collatz(__global ushort *steps, int count)
{
    int i = get_global_id(0);
    if (i >= count)
        return;
    ushort taken = 0;
    for (ulong n = i + 1; n != 1; taken++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[i] = taken;
}
