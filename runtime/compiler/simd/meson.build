simd_sources = files('simd.c')
