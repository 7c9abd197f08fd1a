/* Declared only so that a use is an error which names the feature. */
#pragma once

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

#define __KILN_SAMPLER(name, feature)                                                              \
    template <class _Texel = float, class... _Arguments>                                           \
    __device__ _Texel name(_Arguments...) __KILN_UNSUPPORTED(feature);
__KILN_SAMPLER(tex1Dfetch, "textures")
__KILN_SAMPLER(tex1D, "textures")
__KILN_SAMPLER(tex2D, "textures")
__KILN_SAMPLER(tex3D, "textures")
__KILN_SAMPLER(tex1DLod, "textures")
__KILN_SAMPLER(tex2DLod, "textures")
__KILN_SAMPLER(tex3DLod, "textures")
__KILN_SAMPLER(tex1DLayered, "textures")
__KILN_SAMPLER(tex2DLayered, "textures")
__KILN_SAMPLER(tex2Dgather, "textures")
__KILN_SAMPLER(texCubemap, "textures")
__KILN_SAMPLER(surf1Dread, "textures and surfaces")
__KILN_SAMPLER(surf2Dread, "textures and surfaces")
__KILN_SAMPLER(surf3Dread, "textures and surfaces")
__KILN_SAMPLER(surf1Dwrite, "textures and surfaces")
__KILN_SAMPLER(surf2Dwrite, "textures and surfaces")
__KILN_SAMPLER(surf3Dwrite, "textures and surfaces")
#undef __KILN_SAMPLER
