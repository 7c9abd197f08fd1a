#include "proto/cpu.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)

#include <sys/platform/x86.h>

/* The levels are those of the x86-64 psABI. "Active" means that the system saves the registers. */
#define HAS(feature) CPU_FEATURE_ACTIVE(feature)

static const char *detect(void)
{
    bool v2 = HAS(CMPXCHG16B) && HAS(LAHF64_SAHF64) && HAS(POPCNT) && HAS(SSE3) && HAS(SSE4_1) &&
              HAS(SSE4_2) && HAS(SSSE3);
    bool v3 = v2 && HAS(AVX) && HAS(AVX2) && HAS(BMI1) && HAS(BMI2) && HAS(F16C) && HAS(FMA) &&
              HAS(LZCNT) && HAS(MOVBE);
    /* For AVX512VL, glibc's macro shifts into the sign bit. */
    if (v3 && HAS(AVX512F) && HAS(AVX512BW) && HAS(AVX512CD) && HAS(AVX512DQ) &&
        __builtin_cpu_supports("avx512vl"))
        return "x86-64-v4";
    if (v3)
        return "x86-64-v3";
    if (v2)
        return HAS(AVX) ? "x86-64-v2,+avx" : "x86-64-v2";
    return "x86-64";
}

#elif defined(__aarch64__)

#include <sys/auxv.h>

static const char *detect(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ATOMICS ? "generic,+neon,+lse" : "generic,+neon";
}

#else
#error "Kiln runs on x86-64 and AArch64"
#endif

const char *kiln_cpu_name(void)
{
    const char *chosen = secure_getenv("KILN_CPU");
    return chosen && *chosen ? chosen : detect();
}

unsigned kiln_cpu_vector_bytes(const char *name)
{
    if (strstr(name, "x86-64-v4"))
        return 64;
    return strstr(name, "x86-64-v3") || strstr(name, "+avx") ? 32 : 16;
}
