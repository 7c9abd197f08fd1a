/* libnvvm, which compiles NVVM IR. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define __KILN_NVVM_RESULTS(X)                                                                     \
    X(NVVM_SUCCESS)                                                                                \
    X(NVVM_ERROR_OUT_OF_MEMORY)                                                                    \
    X(NVVM_ERROR_PROGRAM_CREATION_FAILURE)                                                         \
    X(NVVM_ERROR_IR_VERSION_MISMATCH)                                                              \
    X(NVVM_ERROR_INVALID_INPUT)                                                                    \
    X(NVVM_ERROR_INVALID_PROGRAM)                                                                  \
    X(NVVM_ERROR_INVALID_IR)                                                                       \
    X(NVVM_ERROR_INVALID_OPTION)                                                                   \
    X(NVVM_ERROR_NO_MODULE_IN_PROGRAM) X(NVVM_ERROR_COMPILATION) X(NVVM_ERROR_CANCELLED)
#define __KILN_NVVM_RESULT(name) name,
typedef enum { __KILN_NVVM_RESULTS(__KILN_NVVM_RESULT) } nvvmResult;
#undef __KILN_NVVM_RESULT

typedef struct _nvvmProgram *nvvmProgram;

#pragma GCC visibility push(default)
const char *nvvmGetErrorString(nvvmResult result);
nvvmResult nvvmVersion(int *major, int *minor);
nvvmResult nvvmIRVersion(int *major, int *minor, int *debug_major, int *debug_minor);
nvvmResult nvvmLLVMVersion(const char *architecture, int *major);

nvvmResult nvvmCreateProgram(nvvmProgram *program);
nvvmResult nvvmDestroyProgram(nvvmProgram *program);
nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char *data, size_t size,
                                  const char *name);
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char *data, size_t size,
                                      const char *name);
nvvmResult nvvmVerifyProgram(nvvmProgram program, int count, const char **options);
nvvmResult nvvmCompileProgram(nvvmProgram program, int count, const char **options);
nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetCompiledResult(nvvmProgram program, char *result);
nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetProgramLog(nvvmProgram program, char *log);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
