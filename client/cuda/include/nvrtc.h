/* NVRTC, which compiles device code as a program runs. Programs test for this guard by name. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define __KILN_NVRTC_ERRORS(X)                                                                     \
    X(OUT_OF_MEMORY)                                                                               \
    X(PROGRAM_CREATION_FAILURE)                                                                    \
    X(INVALID_INPUT)                                                                               \
    X(INVALID_PROGRAM)                                                                             \
    X(INVALID_OPTION)                                                                              \
    X(COMPILATION)                                                                                 \
    X(BUILTIN_OPERATION_FAILURE)                                                                   \
    X(NO_NAME_EXPRESSIONS_AFTER_COMPILATION)                                                       \
    X(NO_LOWERED_NAMES_BEFORE_COMPILATION)                                                         \
    X(NAME_EXPRESSION_NOT_VALID)                                                                   \
    X(INTERNAL_ERROR)                                                                              \
    X(TIME_FILE_WRITE_FAILED)                                                                      \
    X(NO_PCH_CREATE_ATTEMPTED)                                                                     \
    X(PCH_CREATE_HEAP_EXHAUSTED) X(PCH_CREATE) X(CANCELLED) X(TIME_TRACE_FILE_WRITE_FAILED)

#define __KILN_NVRTC_ERROR(name) , NVRTC_ERROR_##name
typedef enum { NVRTC_SUCCESS __KILN_NVRTC_ERRORS(__KILN_NVRTC_ERROR) } nvrtcResult;
#undef __KILN_NVRTC_ERROR

typedef struct _nvrtcProgram *nvrtcProgram;

const char *nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int *major, int *minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *count);
nvrtcResult nvrtcGetSupportedArchs(int *architectures);

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression);
nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*cancels)(void *, void *), void *data);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options);
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **symbol);

/* The sizes of the two texts count their NUL. */
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *bytes);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *bytes);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *bytes);
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char *bytes);
nvrtcResult nvrtcGetNVVMSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetNVVM(nvrtcProgram program, char *bytes);
nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t *size);
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char *bytes);

/* Kiln makes no precompiled headers for a program. */
nvrtcResult nvrtcGetPCHHeapSize(size_t *size);
nvrtcResult nvrtcSetPCHHeapSize(size_t size);
nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program);
nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t *size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && defined(NVRTC_GET_TYPE_NAME) && NVRTC_GET_TYPE_NAME
#include <cxxabi.h>
#include <string>
#include <typeinfo>

inline nvrtcResult nvrtcGetTypeName(const std::type_info &type, std::string *result)
{
    char *name = abi::__cxa_demangle(type.name(), NULL, NULL, NULL);
    if (!name)
        return NVRTC_ERROR_INTERNAL_ERROR;
    *result = name;
    free(name);
    return NVRTC_SUCCESS;
}

/* As a template's argument, a type keeps the qualifiers that typeid would drop. */
template <class _Type> struct __kiln_named_type {
};

template <class _Type> nvrtcResult nvrtcGetTypeName(std::string *result)
{
    nvrtcResult outcome = nvrtcGetTypeName(typeid(__kiln_named_type<_Type>), result);
    if (outcome == NVRTC_SUCCESS)
        result->erase(result->size() - 1).erase(0, result->find('<') + 1);
    return outcome;
}
#endif

#endif
