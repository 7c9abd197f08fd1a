// The cheapest way down a grid of costs. A group takes all the rows of a strip, whose valid part
// shrinks by a column on each side with each row.
#define STRIP 256

__kernel void shortest_path(__global const int *cost, __global int *totals, int columns, int rows)
{
    __local int above[STRIP];
    int lid = get_local_id(0), halo = rows - 1;
    int x = get_group_id(0) * (STRIP - 2 * halo) - halo + lid;
    bool inside = x >= 0 && x < columns;
    int total = inside ? cost[x] : INT_MAX;

    for (int row = 1; row < rows; row++) {
        above[lid] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (inside && lid >= row && lid < STRIP - row)
            total = min(min(above[lid - 1], above[lid]), above[lid + 1]) + cost[row * columns + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (inside && lid >= halo && lid < STRIP - halo)
        totals[x] = total;
}
