global int bias = 400;
global int *global bias_at = &bias;

kernel void mirror(global int *out)
{
    local int squares[4];
    int i = get_local_id(0);
    squares[i] = (int)pown((float)i, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = *bias_at + 100 * (3 - i) + squares[3 - i];
}

#define CHECK(condition) verdict = (condition) ? verdict : -__LINE__

int space_of(int *p)
{
    return !!to_global(p) + 10 * !!to_local(p) + 100 * !!to_private(p);
}

/* Each unit of two blocks of four writes 1, or minus the line of a check that failed. */
kernel void language(global int *out)
{
    local int shared;
    int verdict = 1, unit = get_local_id(0), id = get_global_id(0);
    CHECK(id == 4 * get_group_id(0) + unit && get_local_linear_id() == unit);
    CHECK(get_global_size(0) == 8 && get_global_offset(0) == 0 && get_work_dim() == 1);
    CHECK(get_local_size(0) == 4 && get_enqueued_local_size(0) == 4 && get_num_groups(0) == 2);
    int own, *pointers[] = { out, &shared, &own }, spaces[] = { 1, 10, 100 };
    CHECK(space_of(pointers[unit % 3]) == spaces[unit % 3]);
    CHECK(work_group_scan_inclusive_add(unit) == unit * (unit + 1) / 2);
    CHECK(sub_group_reduce_max(unit) == 3);
    CHECK(fabs(sin(0x1p40f + out[id]) + 0.40570501f) < 1e-6f); /* It stays a call. */
    atomic_store((global atomic_int *)&out[id], verdict);
}

typedef struct {
    char tag;
    double value;
} record;

kernel void arguments(char c, float3 v, record r, local short *l, constant long *k)
{
    l[1] = -300;
    printf("%d %v3hlg %g %hd %ld %s\n", c, v, r.value, l[1], k[1], "text");
}
