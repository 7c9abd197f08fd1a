const unsigned ALL = 0xffffffff;

// launch: 128 of 64
// launch: 40 of 40
// never: cannot run
KERNEL(shuffles_and_votes)
{
    unsigned v = in[gid];
    for (int distance = 16; distance > 0; distance /= 2)
        v += __shfl_xor_sync(ALL, v, distance);
    out[gid] = v + __shfl_sync(ALL, in[gid], n) + __shfl_sync(ALL, in[gid], in[gid] % 8) +
               __ballot_sync(ALL, in[gid] & 1) + __match_any_sync(ALL, in[gid] % 3);
}

// launch: 64 of 64
// never: cannot run
KERNEL(each_side_names_its_lanes)
{
    unsigned v = in[gid], odd = __ballot_sync(ALL, v & 1);
    if (v & 1)
        v = __reduce_add_sync(odd, v);
    else
        v = __reduce_max_sync(~odd, v);
    if (lid % 32 < 16)
        v += __shfl_down_sync(0xffff, v, 1, 16);
    out[gid] = __shfl_up_sync(ALL, v, 1);
}

// launch: 64 of 64
// never: cannot run
KERNEL(named_lanes_have_returned)
{
    if (gid >= 9 * n)
        return;
    out[gid] = __shfl_down_sync(ALL, in[gid], 4) + __ballot_sync(ALL, 1);
}

// Units reach one trap by two edges, and none of them does.
// launch: 64 of 32
KERNEL(assertions_that_hold)
{
    for (int i = 0; i < n; i++) {
        assert(in[gid] != 0 && in[gid + i + 1] != 0);
        out[gid] += in[i];
    }
}

// launch: 60 of 12
// never: gather
KERNEL(short_blocks_share_vectors)
{
    out[gid] = in[gid] + blockIdx.x;
}

// A warp takes its lanes' work in turn. All that it branches on was sent to every lane.
// launch: 128 of 64
// never: cannot run
KERNEL(branches_on_broadcasts)
{
    unsigned v = in[gid], sum = 0;
    for (unsigned left = __ballot_sync(ALL, v & 1); left; left &= left - 1) {
        unsigned work = __shfl_sync(ALL, v, __ffs(left) - 1);
        if (work & 2) {
            sum = __shfl_sync(ALL, sum + v, 3);
            if (lid % 32 == 1)
                out[gid] += work;
            continue;
        }
        if (sum & 4)
            sum += __shfl_sync(ALL, v, 7);
    }
    out[gid] += sum;
}

// The source is absent from some warps, whose lanes each get their own value.
// launch: 128 of 64
// launch: 40 of 40
KERNEL(broadcasts_from_absent_lanes)
{
    out[gid] = __shfl_sync(ALL, in[gid], 20);
    if (in[gid] & 1)
        return;
    out[gid] += __shfl_sync(ALL, in[gid], 5);
    __syncthreads();
    out[gid] += __shfl_sync(ALL, in[gid], 6);
}
