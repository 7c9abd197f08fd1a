// One level of a breadth-first search: each vertex of the frontier marks its unvisited neighbours.
__kernel void bfs_step(__global const int *edge_start, __global const int *edge,
                       __global const uchar *depth, __global uchar *reached, int level,
                       int vertices)
{
    int v = get_global_id(0);
    if (v < vertices && depth[v] == level) {
        for (int e = edge_start[v]; e < edge_start[v + 1]; e++) {
            int neighbour = edge[e];
            if (depth[neighbour] > level)
                reached[neighbour] = 1;
        }
    }
}
