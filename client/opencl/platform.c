/* The platform, and how the loader finds it. Nothing here connects to the daemon. */
#include "client/opencl/driver.h"

#include <stdio.h>

struct _cl_platform_id the_platform = { &dispatch_table };

#define EXTENSION(name) { CL_MAKE_VERSION(1, 0, 0), "cl_khr_" name }

static const cl_name_version extensions[] = {
    EXTENSION("icd"),
    EXTENSION("byte_addressable_store"),
    EXTENSION("create_command_queue"),
    EXTENSION("extended_versioning"),
    EXTENSION("fp64"),
    EXTENSION("global_int32_base_atomics"),
    EXTENSION("global_int32_extended_atomics"),
    EXTENSION("local_int32_base_atomics"),
    EXTENSION("local_int32_extended_atomics"),
    EXTENSION("int64_base_atomics"),
    EXTENSION("int64_extended_atomics"),
    EXTENSION("subgroups"),
    EXTENSION("subgroup_shuffle"),
    EXTENSION("subgroup_shuffle_relative"),
};

cl_int answer_extensions(struct query query, bool with_versions)
{
    if (with_versions)
        return answer_bytes(query, extensions, sizeof extensions);
    char names[sizeof extensions];
    char *end = names;
    for (size_t i = 0; i < LENGTH(extensions); i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), extensions[i].name);
    return answer_text(query, names);
}

cl_int answer_version(struct query query, const char *prefix)
{
    char text[128];
    snprintf(text, sizeof text, "%s Kiln %s", prefix, kiln_version());
    return answer_text(query, text);
}

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count_ret)
{
    if (platforms ? capacity == 0 : !count_ret)
        return CL_INVALID_VALUE;
    if (platforms)
        platforms[0] = &the_platform;
    if (count_ret)
        *count_ret = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
                         size_t *size_ret)
{
    if (platform != &the_platform)
        return CL_INVALID_PLATFORM;
    struct query query = { size, value, size_ret };
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return answer_text(query, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return answer_version(query, "OpenCL 3.0");
    case CL_PLATFORM_NUMERIC_VERSION:
        return ANSWER(query, cl_version, VERSION_3_0);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return answer_text(query, "Kiln");
    case CL_PLATFORM_EXTENSIONS:
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer_extensions(query, name == CL_PLATFORM_EXTENSIONS_WITH_VERSION);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return ANSWER(query, cl_ulong, 1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer_text(query, "KILN");
    default:
        return CL_INVALID_VALUE;
    }
}

void *clGetExtensionFunctionAddress(const char *name)
{
    static const struct {
        const char *name;
        void *address;
    } functions[] = {
        { "clIcdGetPlatformIDsKHR", clIcdGetPlatformIDsKHR },
        { "clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties },
        { "clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo },
    };
    for (size_t i = 0; name && i < LENGTH(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].address;
    return NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == &the_platform ? clGetExtensionFunctionAddress(name) : NULL;
}

/* The compiler is a child process, so there is never one to unload. */
cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &the_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}
