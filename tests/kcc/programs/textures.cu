/* Arrays, textures and surfaces. A case whose name starts with "fault" ends in one. */
#include "texture_model.h"

#include <climits>
#include <cuda.h>
#include <dlfcn.h>
#include <future>
#include <sys/socket.h>

enum { POINTS = 256, MODES = 16 };

/* Sampling ------------------------------------------------------------------------------------- */

/* Every address mode on each axis, with each filter and kind of coordinates. */
static cudaTextureDesc mode(int number)
{
    cudaTextureDesc how = {};
    for (int axis = 0; axis < 3; axis++)
        how.addressMode[axis] = cudaTextureAddressMode((number + axis) % 4);
    how.filterMode = cudaTextureFilterMode(number / 4 % 2);
    how.normalizedCoords = number / 8;
    how.borderColor[0] = -7;
    return how;
}

template <int dimensions, bool layered> __device__ float fetch(cudaTextureObject_t texture, float3 at)
{
    if (dimensions == 1)
        return layered ? tex1DLayered<float>(texture, at.x, at.z) : tex1D<float>(texture, at.x);
    if (dimensions == 2)
        return layered ? tex2DLayered<float>(texture, at.x, at.y, at.z) : tex2D<float>(texture, at.x, at.y);
    return tex3D<float>(texture, at.x, at.y, at.z);
}

/* Neighbouring threads read different textures, of more forms than get code of their own. Then
 * some are each an argument. */
template <int dimensions, bool layered> static void check_modes(std::initializer_list<int> as_arguments)
{
    bool is_solid = layered || dimensions == 3;
    Model model(7, dimensions > 1 ? 5 : 1, is_solid ? 3 : 1);
    cudaArray_t array = array_of(model.values.data(), { 7, dimensions > 1 ? 5u : 0, is_solid ? 3u : 0 }, layered ? cudaArrayLayered : 0);
    auto *textures = managed<cudaTextureObject_t>(MODES);
    for (int i = 0; i < MODES; i++)
        textures[i] = texture_of(resource_of(array), mode(i));
    float3 *at = managed<float3>(MODES * POINTS);
    float *got = managed<float>(MODES * POINTS);
    for (int i = 0; i < MODES * POINTS; i++) {
        cudaTextureDesc how = mode(i % MODES);
        at[i] = { model.random_coordinate(how, 0), dimensions > 1 ? model.random_coordinate(how, 1) : 0,
                  layered ? rand() % 5 - 1 : is_solid ? model.random_coordinate(how, 2) : 0 };
    }
    auto check = [&](int i) {
        double z = layered ? std::clamp<double>(at[i].z, 0, 2) : at[i].z;
        CHECK(near(got[i], model.sample(mode(i % MODES), dimensions, { at[i].x, at[i].y, z })));
        got[i] = NAN;
    };
    run(MODES * POINTS, [=] __device__(int i) { got[i] = fetch<dimensions, layered>(textures[i % MODES], at[i]); });
    for (int i = 0; i < MODES * POINTS; i++)
        check(i);
    for (int number : as_arguments) {
        cudaTextureObject_t texture = textures[number];
        run(POINTS, [=] __device__(int i) {
            got[i * MODES + number] = fetch<dimensions, layered>(texture, at[i * MODES + number]);
        });
        for (int i = 0; i < POINTS; i++)
            check(i * MODES + number);
    }
}

CASE(lines_and_their_layers)
{
    check_modes<1, false>({ 12 });
    check_modes<1, true>({ 14 });
}

CASE(planes_and_their_layers)
{
    check_modes<2, false>({ 2, 7, 9, 15 });
    check_modes<2, true>({ 13 });
}

CASE(volumes)
{
    check_modes<3, false>({ 14 });
}

/* The guide's own example, and coordinates that are no place at all. */
CASE(weights_have_eight_bits)
{
    const float values[] = { 0, 256, 1024, 4096 };
    cudaTextureDesc how = { { cudaAddressModeClamp }, cudaFilterModeLinear };
    cudaTextureObject_t texture = texture_of(resource_of(array_of(values, { 4, 1 })), how);
    const float given[] = { 0.501f, 0.503f, 0.75f, 2.49805f, -INFINITY, INFINITY, 1e30f, NAN };
    const float expected[] = { 0, 1, 64, 1024, 0, 4096, 4096, 0 };
    float *x = managed<float>(8);
    memcpy(x, given, sizeof given);
    run(8, [=] __device__(int i) { x[i] = tex1D<float>(texture, x[i]); });
    CHECK(memcmp(x, expected, sizeof expected) == 0);
}

CASE(gathers)
{
    uchar2 values[3][4];
    for (int i = 0; i < 12; i++)
        values[i / 4][i % 4] = make_uchar2(i, 100 + i);
    auto texture = texture_of(resource_of(array_of(values[0], { 4, 3 }, cudaArrayTextureGather)));
    uchar4 *got = managed<uchar4>(3);
    run(3, [=] __device__(int i) { tex2Dgather(&got[i], texture, i < 2 ? 1.2f : 2.49805f, 1.6f, i == 1); });
    const uchar4 expected[] = { { 8, 9, 5, 4 }, { 108, 109, 105, 104 }, { 10, 11, 7, 6 } };
    CHECK(memcmp(got, expected, sizeof expected) == 0);
}

/* Formats -------------------------------------------------------------------------------------- */

template <class T> static cudaTextureObject_t one_texel(T value, bool normalizes = false, bool is_srgb = false, cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
{
    T *memory = managed<T>(1);
    *memory = value;
    cudaTextureDesc how = {};
    how.readMode = cudaTextureReadMode(normalizes);
    how.sRGB = is_srgb;
    return texture_of(resource_of(memory, format, sizeof value), how);
}

template <class T> static void check_same(T value)
{
    cudaTextureObject_t texture = one_texel(value);
    T *got = managed<T>(3), zero = {};
    run(3, [=] __device__(int i) { got[i] = tex1Dfetch<T>(texture, i - 1); });
    CHECK(!memcmp(&got[0], &zero, sizeof zero) && !memcmp(&got[1], &value, sizeof value) && !memcmp(&got[2], &zero, sizeof zero));
}

CASE(formats)
{
    check_same(make_char2(-128, 127));
    check_same(make_ushort4(0, 1, 40000, 65535));
    check_same(make_int4(INT_MIN, 0x7fa00001, -1, 5));
    check_same(make_float1(-1e-40f));

    struct { cudaTextureObject_t of[7]; } all = { {
        one_texel(make_uchar4(0, 51, 255, 102), true),
        one_texel(make_short2(-32768, 32767), true),
        one_texel(make_uchar4(10, 188, 255, 188), true, true),
        one_texel(make_ushort2(0x3c00, 0xc100), false, false, cudaCreateChannelDescHalf2()),
        one_texel(make_char1(-127), false, false, cudaCreateChannelDesc<cudaChannelFormatKindSignedNormalized8X1>()),
        one_texel(2.5f, true),
        one_texel(make_int2(0x3f800000, 0x40000000)),
    } };
    const float expected[7][4] = { { 0, 0.2f, 1, 0.4f }, { -1, 1, 0, 1 }, { 0.00303527f, 0.50288646f, 1, 188 / 255.0f }, { 1, -2.5f, 0, 1 }, { -1, 0, 0, 1 }, { 2.5f, 0, 0, 1 }, { 1, 2, 0, 0 } };
    float4 *got = managed<float4>(7);
    run(7, [=] __device__(int i) { got[i] = tex1Dfetch<float4>(all.of[i], 0); });
    for (int i = 0; i < 7 * 4; i++)
        CHECK(near(((float *)got)[i], expected[i / 4][i % 4]));
}

CASE(pitched_memory_with_a_border_of_integers)
{
    cudaResourceDesc resource = { cudaResourceTypePitch2D };
    int2 *memory = managed<int2>(64), *got = managed<int2>(2);
    memory[2 * 8 + 1] = make_int2(3, 4);
    resource.res.pitch2D = { memory, cudaCreateChannelDesc<int2>(), 2, 3, 64 };
    cudaTextureDesc how = { { cudaAddressModeBorder, cudaAddressModeBorder } };
    const int border[4] = { -5, 6 };
    memcpy(how.borderColor, border, sizeof border);
    cudaTextureObject_t texture = texture_of(resource, how);
    run(2, [=] __device__(int i) { got[i] = tex2D<int2>(texture, 1 + i, 2); });
    CHECK(got[0].x == 3 && got[0].y == 4 && got[1].x == -5 && got[1].y == 6);
}

/* Cubes and levels ----------------------------------------------------------------------------- */

/* The inverse of the guide's table. `s` and `t` run from -1 to 1. */
__host__ __device__ float3 direction(int face, float s, float t)
{
    const float3 all[] = { { 1, -t, -s }, { -1, -t, s }, { s, 1, t }, { s, -1, -t }, { s, -t, 1 }, { -s, -t, -1 } };
    return all[face];
}

CASE(cubes)
{
    Model model(4, 4, 12);
    cudaTextureDesc how = mode(13);
    auto one = texture_of(resource_of(array_of(model.values.data(), { 4, 4, 6 }, cudaArrayCubemap)), how);
    auto two = texture_of(resource_of(array_of(model.values.data(), { 4, 4, 12 }, cudaArrayCubemap | cudaArrayLayered)), how);
    float2 *got = managed<float2>(6 * 64);
    run(6 * 64, [=] __device__(int i) {
        float3 d = direction(i / 64, i % 8 / 4.0f - 0.875f, i / 8 % 8 / 4.0f - 0.875f);
        got[i] = { texCubemap<float>(one, 2 * d.x, 2 * d.y, 2 * d.z), texCubemapLayered<float>(two, d.x, d.y, d.z, 1 + i % 2) };
    });
    for (int i = 0; i < 6 * 64; i++) {
        double u = (i % 8 + 0.5) / 8, v = (i / 8 % 8 + 0.5) / 8, face = i / 64;
        CHECK(near(got[i].x, model.sample(how, 2, { u, v, face })));
        CHECK(near(got[i].y, model.sample(how, 2, { u, v, face + 6 })));
    }
}

/* Each texel holds the place of its centre, so a blend over an edge lies halfway to the next face's,
 * and one at a corner in the middle of three. */
CASE(seamless_cubes)
{
    float4 centres[6 * 4];
    for (int i = 0; i < 6 * 4; i++) {
        float3 d = direction(i / 4, i % 2 - 0.5f, i / 2 % 2 - 0.5f);
        centres[i] = { d.x, d.y, d.z, 0 };
    }
    cudaTextureDesc how = mode(12);
    how.seamlessCubemap = 1;
    auto texture = texture_of(resource_of(array_of(centres, { 2, 2, 6 }, cudaArrayCubemap)), how);
    const float steps[] = { -1, -0.5f, 0.5f, 1 };
    float3 *at = managed<float3>(96);
    float4 *got = managed<float4>(96);
    for (int i = 0; i < 96; i++)
        at[i] = direction(i / 16, steps[i % 4] * 0.9999f, steps[i / 4 % 4] * 0.9999f);
    run(96, [=] __device__(int i) { got[i] = texCubemap<float4>(texture, at[i].x, at[i].y, at[i].z); });
    for (int i = 0; i < 96; i++) {
        int faces = (fabs(at[i].x) > 0.9) + (fabs(at[i].y) > 0.9) + (fabs(at[i].z) > 0.9);
        auto mean = [=](float x) { return copysign(fabs(x) > 0.9 ? 0.5 + 0.5 / faces : 0.5, x); };
        CHECK(near(got[i].x, mean(at[i].x)) && near(got[i].y, mean(at[i].y)) && near(got[i].z, mean(at[i].z)));
    }
}

/* Every texel of a level is ten times its number, and one more in each layer or face. */
static cudaMipmappedArray_t numbered_levels(cudaExtent extent, unsigned flags, unsigned count)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMipmappedArray_t mipmap;
    cudaArray_t array;
    OK(cudaMallocMipmappedArray(&mipmap, &format, extent, 99, flags));
    FAILS(cudaGetMipmappedArrayLevel(&array, mipmap, count), cudaErrorInvalidValue);
    for (unsigned level = 0; level < count; level++) {
        OK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
        OK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
        size_t area = extent.width * std::max<size_t>(extent.height, 1);
        std::vector<float> values(area * std::max<size_t>(extent.depth, 1));
        for (size_t i = 0; i < values.size(); i++)
            values[i] = 10 * level + (flags ? i / area : 0);
        upload(array, values.data(), sizeof(float));
    }
    return mipmap;
}

CASE(levels)
{
    cudaTextureDesc how = mode(13);
    how.addressMode[2] = cudaAddressModeClamp;
    how.maxMipmapLevelClamp = 99;
    cudaResourceDesc flat = resource_of(numbered_levels({ 16, 5 }, 0, 5));
    how.addressMode[1] = cudaAddressModeClamp;
    auto nearest = texture_of(flat, how);
    how.mipmapFilterMode = cudaFilterModeLinear;
    auto blended = texture_of(flat, how);
    auto volume = texture_of(resource_of(numbered_levels({ 2, 2, 8 }, 0, 4)), how);
    auto cube = texture_of(resource_of(numbered_levels({ 8, 8, 6 }, cudaArrayCubemap, 4)), how);
    cudaResourceViewDesc view = { cudaResViewFormatNone, 8, 0, 4, 1, 2, 2, 3 };
    auto part = texture_of(resource_of(numbered_levels({ 8, 0, 4 }, cudaArrayLayered, 4)), how, &view);
    how.mipmapLevelBias = 1, how.minMipmapLevelClamp = 0.5f, how.maxMipmapLevelClamp = 2.5f;
    auto biased = texture_of(flat, how);

    auto *got = managed<float[7]>(32);
    run(32, [=] __device__(int i) {
        float level = i / 4.0f - 1.125f, step = exp2f(level);
        got[i][0] = tex2DLod<float>(nearest, 0.3f, 0.6f, level);
        got[i][1] = tex2DLod<float>(blended, 0.3f, 0.6f, level);
        got[i][2] = tex2DLod<float>(biased, 0.3f, 0.6f, level);
        got[i][3] = tex2DGrad<float>(blended, 0.3f, 0.6f, { step / 64, 0 }, { 0.6f * step / 16, 0.8f * step / 5 });
        got[i][4] = tex3DGrad<float>(volume, 0.3f, 0.6f, 0.1f, { 0, 0, step / 8 }, {});
        got[i][5] = texCubemapGrad<float>(cube, 0, -2, 0, { 0, 5, step / 2 }, {});
        got[i][6] = tex1DLayeredLod<float>(part, 0.3f, i % 3, level);
    });
    for (int i = 0; i < 32; i++) {
        double level = i / 4.0 - 1.125;
        auto within = [=](double last) { return 10 * std::clamp(level, 0.0, last); };
        const double expected[] = { 10 * round(within(4) / 10), within(4), 10 * std::clamp(level + 1, 0.5, 2.5), within(4), within(3), within(3) + 3, 10 + within(1) + 2 + (i % 3 > 0) };
        for (int k = 0; k < 7; k++)
            CHECK(near(got[i][k], expected[k]));
    }
}

/* Surfaces ------------------------------------------------------------------------------------- */

CASE(surfaces)
{
    int values[6][5][5] = {}, *got = managed<int>(16);
    cudaArray_t array = array_of(values[0][0], { 5, 5, 6 }, cudaArraySurfaceLoadStore);
    auto volume = surface_of(array), cube = surface_of(array_of(values[0][0], { 5, 5, 6 }, cudaArrayCubemap));
    auto plane = surface_of(array_of(values[0][0], { 5, 5 }));
    auto lines = surface_of(array_of(values[0][0], { 5, 0, 2 }, cudaArrayLayered));
    run(8 * 8 * 8, [=] __device__(int i) {
        surf3Dwrite(i, volume, (i % 8 - 1) * 4, i / 8 % 8 - 1, i / 64 - 1, cudaBoundaryModeZero);
    });
    cudaMemcpy3DParms copy = { array, {}, {}, nullptr, {}, { values, 20, 5, 5 }, { 5, 5, 6 }, cudaMemcpyDeviceToHost };
    OK(cudaMemcpy3D(&copy));
    for (int i = 0; i < 150; i++)
        CHECK(values[i / 25][i / 5 % 5][i % 5] == (i / 25 + 1) * 64 + (i / 5 % 5 + 1) * 8 + i % 5 + 1);

    run(1, [=] __device__(int) {
        surf2Dwrite(make_int4(1, 2, 3, 0x04050607), plane, 0, 2);
        surf2Dwrite(make_uchar2(0xfe, 0xff), plane, 99 * 2, -3, cudaBoundaryModeClamp);
        surfCubemapwrite(1.5, cube, 8, 4, 5);
        surf1DLayeredwrite((char)-9, lines, 19, 1);
    });
    run(1, [=] __device__(int) {
        got[0] = surf2Dread<int2>(plane, 8, 2).x;
        got[1] = surf2Dread<unsigned char>(plane, 13, 2);
        surf2Dread(&got[2], plane, 16, 0);
        got[3] = surf2Dread<int2>(plane, 16, 0, cudaBoundaryModeZero).x;
        got[4] = surf3Dread<int>(volume, -4, 9, 2, cudaBoundaryModeClamp);
        got[5] = 2 * surf2DLayeredread<double>(cube, 8, 4, 5);
        got[6] = surf1DLayeredread<short>(lines, 18, 1);
    });
    const int expected[] = { 3, 6, (int)0xfffe0000, 0, 3 * 64 + 5 * 8 + 1, 3, -9 * 256 };
    CHECK(memcmp(got, expected, sizeof expected) == 0);
}

/* The host ------------------------------------------------------------------------------------- */

CASE(copies)
{
    short rows[3][6], back[3][6] = {}, *memory = managed<short>(18);
    for (int i = 0; i < 18; i++)
        rows[i / 6][i % 6] = i;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
    cudaArray_t wide, narrow;
    OK(cudaMallocArray(&wide, &format, 5, 4));
    OK(cudaMallocArray(&narrow, &format, 3, 7));
    OK(cudaMemcpyToArray(wide, 4, 0, rows, sizeof rows, cudaMemcpyHostToDevice));
    OK(cudaMemcpyArrayToArray(narrow, 2, 0, wide, 4, 0, sizeof rows));
    OK(cudaMemcpyFromArray(back, narrow, 2, 0, sizeof back, cudaMemcpyDeviceToHost));
    CHECK(memcmp(back, rows, sizeof rows) == 0);
    OK(cudaMemcpy2DFromArray(back, 12, wide, 2, 1, 4, 2, cudaMemcpyDeviceToHost));
    CHECK(back[0][0] == 4 && back[0][1] == 5 && back[0][2] == 2 && back[1][0] == 9);

    OK(cudaMemcpy2DFromArray(back, 0, wide, 2, 2, 4, 1, cudaMemcpyDeviceToHost));
    CHECK(back[0][0] == 9 && back[0][1] == 10);

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    auto texture = texture_of(resource_of(narrow));
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMemcpy2DToArrayAsync(narrow, 2, 5, memory, 12, 4, 2, cudaMemcpyDefault, stream));
    each_thread<<<1, 1, 0, stream>>>([=] __device__(int) { memory[7] = 1 + tex2D<short>(texture, 2, 6); });
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&replay, graph));
    for (int i = 0; i < 3; i++)
        OK(cudaGraphLaunch(replay, stream));
    OK(cudaMemcpy2DArrayToArray(wide, 0, 0, narrow, 4, 6, 2, 1));
    OK(cudaMemcpyFromArray(back, wide, 0, 0, 2, cudaMemcpyDeviceToHost));
    CHECK(memory[7] == 3 && back[0][0] == 2);

    FAILS(cudaMemcpyToArray(wide, 6, 0, rows, sizeof rows, cudaMemcpyDefault), cudaErrorInvalidValue);
    FAILS(cudaMemcpy2DToArray(wide, 2, 0, rows, 12, 10, 1, cudaMemcpyDefault), cudaErrorInvalidValue);
    FAILS(cudaMemcpy2DToArray(wide, 0, 2, rows, 12, 2, 3, cudaMemcpyDefault), cudaErrorInvalidValue);
    FAILS(cudaMemcpy2DToArray(wide, 1, 0, rows, 12, 2, 1, cudaMemcpyDefault), cudaErrorInvalidValue);
    OK(cudaFreeArray(narrow));
    FAILS(cudaGraphLaunch(replay, stream), cudaErrorInvalidResourceHandle);
}

CASE(what_is_wrong_is_refused)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>(), three = cudaCreateChannelDesc<float3>();
    cudaDeviceProp device;
    cudaArray_t array;
    OK(cudaGetDeviceProperties(&device, 0));
    FAILS(cudaMallocArray(&array, &three, 4), cudaErrorInvalidChannelDescriptor);
    FAILS(cudaMallocArray(&array, &format, 0), cudaErrorInvalidValue);
    FAILS(cudaMallocArray(&array, &format, 1, device.maxTexture2D[1] + 1), cudaErrorInvalidValue);
    FAILS(cudaMalloc3DArray(&array, &format, { 4, 0, 4 }), cudaErrorInvalidValue);
    FAILS(cudaMalloc3DArray(&array, &format, { 4, 3, 6 }, cudaArrayCubemap), cudaErrorInvalidValue);
    FAILS(cudaMallocArray(&array, &format, 4, 4, cudaArraySparse), cudaErrorNotSupported);
    OK(cudaMallocArray(&array, &format, 1, device.maxTexture2D[1]));

    cudaResourceDesc resource = resource_of(array), beyond = resource_of(managed<int>(4), format, 20);
    cudaTextureDesc linear = mode(4), kept;
    cudaTextureObject_t texture;
    FAILS(cudaCreateTextureObject(&texture, &resource, &linear, nullptr), cudaErrorInvalidFilterSetting);
    kept = mode(0);
    OK(cudaCreateTextureObject(&texture, &beyond, &kept, nullptr));
    FAILS(cudaCreateSurfaceObject(&texture, &beyond), cudaErrorInvalidValue);
    texture = texture_of(resource, mode(3));
    OK(cudaGetTextureObjectTextureDesc(&kept, texture));
    CHECK(kept.addressMode[0] == cudaAddressModeBorder && kept.borderColor[0] == -7);
    FAILS(cudaDestroySurfaceObject(texture), cudaErrorInvalidValue);
    OK(cudaFreeArray(array));
    FAILS(cudaFreeArray(array), cudaErrorInvalidResourceHandle);
    OK(cudaDestroyTextureObject(texture));
    FAILS(cudaDestroyTextureObject(texture), cudaErrorInvalidValue);
}

CASE(nothing_is_left_behind)
{
    size_t before, after;
    OK(cudaMemGetInfo(&before, nullptr));
    OK(cudaFreeMipmappedArray(numbered_levels({ 64, 64 }, 0, 7)));
    OK(cudaMemGetInfo(&after, nullptr));
    CHECK(after == before);
    cudaMipmappedArray_t mipmap = numbered_levels({ 4 }, 0, 3);
    cudaTextureObject_t texture = texture_of(resource_of(mipmap));
    OK(cudaDeviceReset());
    OK(cudaMemGetInfo(&after, nullptr));
    CHECK(after == before);
    FAILS(cudaDestroyTextureObject(texture), cudaErrorInvalidValue);
    FAILS(cudaFreeMipmappedArray(mipmap), cudaErrorInvalidResourceHandle);
}

/* It is not yet there when the launch is submitted, and is destroyed before that has been waited for. */
CASE(a_texture_serves_the_launches_before_its_end)
{
    float *sums = managed<float>(4096);
    auto *late = managed<cudaTextureObject_t>(1);
    static volatile bool is_made;
    OK(cudaLaunchHostFunc(0, [](void *) { while (!is_made); }, nullptr));
    each_thread<<<128, 32>>>([=] __device__(int i) { sums[i] = tex1Dfetch<float>(*late, 0); });
    cudaTextureObject_t texture = *late = one_texel(3.0f);
    is_made = true;
    OK(cudaDestroyTextureObject(texture));
    OK(cudaDeviceSynchronize());
    CHECK(sums[0] == 3 && sums[4095] == 3);
}

CASE(the_driver_api)
{
    OK(cudaFree(nullptr));
    const unsigned char bytes[2][8] = { { 0, 0, 51, 102 }, { 0, 0, 0, 0, 255, 204 } };
    CUDA_ARRAY_DESCRIPTOR shape = { 3, 2, CU_AD_FORMAT_UNSIGNED_INT8, 2 };
    CUDA_ARRAY3D_DESCRIPTOR solid;
    CUDA_RESOURCE_DESC resource = { CU_RESOURCE_TYPE_ARRAY }, kept;
    CUarray &array = resource.res.array.hArray;
    CHECK(!cuArrayCreate(&array, &shape) && !cuArray3DGetDescriptor(&solid, array));
    CHECK(solid.Width == 3 && solid.Depth == 0 && solid.Format == shape.Format && solid.NumChannels == 2);
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = bytes, copy.srcPitch = 8;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.dstArray = array;
    copy.srcXInBytes = copy.dstXInBytes = 2, copy.WidthInBytes = 4, copy.Height = 2;
    CHECK(!cuMemcpy2D(&copy) && !cuMemcpyHtoA(array, 0, "\x07\x08", 2));

    CUDA_TEXTURE_DESC how = {}, same;
    CUtexObject real, whole;
    CUsurfObject surface;
    CHECK(!cuTexObjectCreate(&real, &resource, &how, nullptr));
    how.flags = CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES;
    CUDA_RESOURCE_VIEW_DESC view = { CU_RES_VIEW_FORMAT_UINT_1X16, 3, 2 };
    CHECK(!cuTexObjectCreate(&whole, &resource, &how, &view) && !cuSurfObjectCreate(&surface, &resource));
    float4 got = compute<float4>([=] __device__ {
        return make_float4(tex2D<float2>(real, 1, 0).y, tex2D<float>(real, 2, 1), tex2D<unsigned short>(whole, 1.9f, 0.9f), surf2Dread<char>(surface, 1, 0));
    });
    CHECK(near(got.x, 0.4) && got.y == 1 && got.z == 204 * 256 + 255 && got.w == 8);
    CHECK(!cuTexObjectGetTextureDesc(&same, whole) && memcmp(&same, &how, sizeof how) == 0);
    CHECK(!cuSurfObjectGetResourceDesc(&kept, surface) && kept.res.array.hArray == array);
    CHECK(!cuTexObjectDestroy(whole) && !cuSurfObjectDestroy(surface) && !cuArrayDestroy(array));
    CHECK(cuMemcpy2D(&copy) == CUDA_ERROR_INVALID_HANDLE);

    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = { (CUdeviceptr)managed<float>(64), CU_AD_FORMAT_HALF, 4, 2, 3, 32 };
    CHECK(!cuTexObjectCreate(&real, &resource, &how, nullptr) && !cuTexObjectGetResourceDesc(&kept, real));
    CHECK(memcmp(&kept.res.pitch2D, &resource.res.pitch2D, sizeof kept.res.pitch2D) == 0);

    CUmipmappedArray mipmap;
    solid = { 8, 4, 2, CU_AD_FORMAT_SNORM_INT16X2, 2, CUDA_ARRAY3D_LAYERED };
    CHECK(!cuMipmappedArrayCreate(&mipmap, &solid, 3) && !cuMipmappedArrayGetLevel(&array, mipmap, 2));
    CHECK(!cuArray3DGetDescriptor(&solid, array) && cuArrayDestroy(array) == CUDA_ERROR_INVALID_VALUE);
    CHECK(solid.Width == 2 && solid.Height == 1 && solid.Depth == 2 && solid.Format == CU_AD_FORMAT_SNORM_INT16X2);
    CHECK(!cuMipmappedArrayDestroy(mipmap));
}

/* Faults --------------------------------------------------------------------------------------- */

__global__ void fetch_float(cudaTextureObject_t texture, float *out)
{
    *out = tex1Dfetch<float>(texture, 0);
}

static void check_fetch_faults(cudaTextureObject_t texture)
{
    fetch_float<<<1, 1>>>(texture, managed<float>(1));
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

CASE(fault_of_a_destroyed_texture) // -> has been destroyed
{
    cudaTextureObject_t texture = one_texel(1.0f);
    fetch_float<<<1, 1>>>(texture, managed<float>(1));
    OK(cudaDestroyTextureObject(texture));
    one_texel(2.0f);
    check_fetch_faults(texture);
}

CASE(fault_of_freed_memory) // -> or its memory freed
{
    float *memory;
    OK(cudaMallocAsync(&memory, 4, 0));
    cudaTextureObject_t texture = texture_of(resource_of(memory, cudaCreateChannelDesc<float>(), 4));
    OK(cudaFreeAsync(memory, 0));
    check_fetch_faults(texture);
}

CASE(fault_of_a_number) // -> 0x5 is no texture or surface
{
    check_fetch_faults(5);
}

CASE(fault_of_a_read_mode) // -> give integers was read as floats
{
    check_fetch_faults(one_texel<short>(1));
}

static cudaSurfaceObject_t small_surface()
{
    const float values[6] = {};
    return surface_of(array_of(values, { 3, 2 }));
}

CASE(fault_of_a_kind) // -> a 2D surface was used as a texture on linear memory
{
    check_fetch_faults(small_surface());
}

__global__ void store_float(cudaSurfaceObject_t surface, int step)
{
    surf2Dwrite(1.0f, surface, threadIdx.x * step, 1);
}

CASE(fault_outside_a_surface) // -> reached byte 12, and its last is 11
{
    store_float<<<1, 4>>>(small_surface(), 4);
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

CASE(fault_within_an_element) // -> counts bytes, and 1 is no multiple of the 4
{
    store_float<<<1, 2>>>(small_surface(), 1);
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

/* Only the checker minds. */
CASE(racing_stores)
{
    const int values[2] = {};
    cudaArray_t array = array_of(values, { 2 });
    cudaSurfaceObject_t surface = surface_of(array);
    cudaTextureObject_t texture = texture_of(resource_of(array));
    run(2, [=] __device__(int i) { surf1Dwrite(1 + tex1D<int>(texture, 1 - i), surface, 4 * i); });
}

static bool watches_builds;
static int watched_builds;

/* A build begins by looking for a compiler that is already running. */
extern "C" int connect(int socket, const sockaddr *address, socklen_t size)
{
    if (watches_builds) {
        auto other_thread = std::async(std::launch::async, [] { managed<int>(1); });
        CHECK(other_thread.wait_for(std::chrono::seconds(20)) == std::future_status::ready);
        watched_builds++;
    }
    return ((decltype(connect) *)dlsym(RTLD_NEXT, "connect"))(socket, address, size);
}

__global__ void fetch_first(cudaTextureObject_t texture, float *out)
{
    *out = tex1D<float>(texture, 0.5f);
}

CASE(other_threads_go_on_while_a_new_form_is_built)
{
    char folder[] = "cache-XXXXXX", path[PATH_MAX];
    setenv("XDG_CACHE_HOME", realpath(mkdtemp(folder), path), true);
    Model model(7, 1, 1);
    cudaArray_t array = array_of(model.values.data(), { 7, 0, 0 }, 0);
    float *out = managed<float>(1);
    for (int number : { 1, 5 }) {
        fetch_first<<<1, 1>>>(texture_of(resource_of(array), mode(number)), out);
        OK(cudaDeviceSynchronize());
        CHECK(near(*out, model.values[0]));
        watches_builds = true;
    }
    CHECK(watched_builds > 0);
}
