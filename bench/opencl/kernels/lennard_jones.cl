// The force on each atom from those in its neighbour list that lie within a cut-off.
__kernel void lennard_jones(__global const float4 *position, __global const int *neighbours,
                            __global float4 *force, int atoms, int listed, float cutoff_squared)
{
    int i = get_global_id(0);
    float4 here = position[i];
    float3 total = 0;
    for (int k = 0; k < listed; k++) {
        float3 d = here.xyz - position[neighbours[k * atoms + i]].xyz;
        float r2 = dot(d, d);
        if (r2 < cutoff_squared) {
            float inverse2 = 1.0f / (r2 + 1.0f), inverse6 = inverse2 * inverse2 * inverse2;
            total += d * (inverse2 * inverse6 * (48 * inverse6 - 24));
        }
    }
    force[i] = (float4)(total, 0);
}
