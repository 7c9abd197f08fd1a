// Casts a ray through each pixel, and gives the distance to the nearest sphere that it enters.
__kernel void ray_spheres(__constant float4 *spheres, __global float *depth, int count)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    float3 ray = normalize((float3)(x - width / 2, y - (int)get_global_size(1) / 2, width));
    float nearest = 100;
    for (int i = 0; i < count; i++) {
        float along = dot(ray, spheres[i].xyz);
        float3 aside = spheres[i].xyz - along * ray;
        float inside = spheres[i].w * spheres[i].w - dot(aside, aside);
        if (inside <= 0)
            continue;
        // The distance fades to the background at the rim, so that rounding cannot flip a pixel.
        float weight = min(inside, 1.0f);
        nearest = fmin(nearest, mix(100.0f, along - sqrt(inside), weight));
    }
    depth[y * width + x] = nearest;
}
