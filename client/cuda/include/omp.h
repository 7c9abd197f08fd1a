/* GCC always has this header, so programs include it freely; clang's is in a package of its own.
 * Without that package, these are the calls that programs make, which any OpenMP library has. */
#pragma once

#if __has_include_next(<omp.h>)
#include_next <omp.h>
#else
#ifdef __cplusplus
extern "C" {
#endif
void omp_set_num_threads(int count);
void omp_set_dynamic(int allowed);
void omp_set_nested(int allowed);
int omp_get_num_threads(void);
int omp_get_max_threads(void);
int omp_get_thread_num(void);
int omp_get_num_procs(void);
int omp_in_parallel(void);
double omp_get_wtime(void);
double omp_get_wtick(void);
#ifdef __cplusplus
}
#endif
#endif
