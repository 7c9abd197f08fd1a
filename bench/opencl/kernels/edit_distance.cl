// The Levenshtein distance from one word to each of many, with a private row of the table.
#define LONGEST 24

__kernel void edit_distance(__constant uchar *query, __global const uchar *words,
                            __global const int *lengths, __global int *distances)
{
    int id = get_global_id(0), row[LONGEST + 1];
    for (int j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (int i = 0; i < lengths[id]; i++) {
        uchar letter = words[id * LONGEST + i];
        int diagonal = row[0]++;
        for (int j = 1; j <= LONGEST; j++) {
            int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = above;
        }
    }
    distances[id] = row[LONGEST];
}
