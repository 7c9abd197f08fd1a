// The Needleman-Wunsch score of a pair of sequences for each group, by anti-diagonals.
#define LENGTH 64
#define GAP 2

__kernel void alignment(__global const uchar *left, __global const uchar *right,
                        __global int *scores)
{
    __local int score[LENGTH + 1][LENGTH + 1];
    int lid = get_local_id(0), first = get_group_id(0) * LENGTH;
    if (lid == 0)
        score[0][0] = 0;
    score[0][lid + 1] = score[lid + 1][0] = -GAP * (lid + 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int diagonal = 0; diagonal < 2 * LENGTH - 1; diagonal++) {
        int row = lid, column = diagonal - lid;
        if (column >= 0 && column < LENGTH) {
            int match = left[first + row] == right[first + column] ? 3 : -1;
            score[row + 1][column + 1] = max(score[row][column] + match,
                                             max(score[row][column + 1], score[row + 1][column]) - GAP);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lid == 0)
        scores[get_group_id(0)] = score[LENGTH][LENGTH];
}
