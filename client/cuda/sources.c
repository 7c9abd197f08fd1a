#include "client/cuda/sources.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Under a prefix, the newest first: PyPI's packages, and conda-forge's or a toolkit's. */
#define PLACES                                                                                     \
    "{lib/python3*/{site,dist}-packages/{nvidia/cu[0-9]*/include/cccl,cuda/cccl/headers/include,"  \
    "nvidia/cuda_cccl/include},{,targets/*/}include/{cccl,.},cccl,.}"

const char *const lenient_flags[] = {
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-unknown-pragmas",
    "-Wno-pass-failed",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-vla-extension",
    "-Wno-enum-constexpr-conversion",
    "-Wno-error=return-mismatch",
    NULL,
};

unsigned architecture_named(const char *name)
{
    const char *digits = strpbrk(name, "123456789");
    unsigned long number = digits ? strtoul(digits, NULL, 10) : HIGHEST_ARCHITECTURE;
    return MIN(MAX(number, LOWEST_ARCHITECTURE), HIGHEST_ARCHITECTURE);
}

/* It is empty, and so names no file, if there is no folder or it is too long. */
struct path {
    char text[PATH_MAX];
};

static struct path join(const char *folder, const char *name)
{
    struct path path = { "" };
    if (folder && *folder && snprintf(path.text, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        *path.text = '\0';
    return path;
}

static bool holds(const char *folder, const char *name)
{
    return access(join(folder, name).text, F_OK) == 0;
}

/* Some packages carry only the headers for half precision. */
bool is_toolkit_include(const char *folder)
{
    return (holds(folder, "cuda_runtime_api.h") && holds(folder, "cuda_device_runtime_api.h")) ||
           holds(folder, "cuda_fp16.hpp");
}

static bool find_files(const char *folder, const char *pattern, glob_t *ret)
{
    char escaped[PATH_MAX], *end = escaped;
    if (!folder || strlen(folder) >= PATH_MAX / 2)
        return false;
    for (; *folder; *end++ = *folder++)
        if (strchr("\\*?[{},", *folder))
            *end++ = '\\';
    *end = '\0';
    return *escaped && glob(join(escaped, pattern).text, GLOB_BRACE, NULL, ret) == 0;
}

static char *search_prefix(const char *prefix)
{
    glob_t found;
    if (!find_files(prefix, PLACES, &found))
        return NULL;
    char *folder = NULL;
    for (char **place = found.gl_pathv; *place && !folder; place++)
        if (holds(*place, "thrust/version.h") && holds(*place, "cuda/std/version"))
            folder = realpath(*place, NULL);
    globfree(&found);
    return folder;
}

/* The program itself may be a link out of its prefix, as a virtual environment's Python is. */
static struct path prefix_of(const char *program)
{
    const char *name = program ? strrchr(program, '/') : NULL;
    struct path prefix = { "" };
    if (name)
        (void)snprintf(prefix.text, PATH_MAX, "%.*s/..", (int)(name - program), program);
    return prefix;
}

static struct path prefix_of_python(void)
{
    for (const char *at = getenv("PATH") ?: ""; *at; at += *at == ':') {
        struct path program;
        int length = (int)strcspn(at, ":");
        (void)snprintf(program.text, PATH_MAX, "%.*s/python3", length, at);
        if (access(program.text, X_OK) == 0)
            return prefix_of(program.text);
        at += length;
    }
    return prefix_of(NULL);
}

static char *search(const char *own_prefix, const char *toolkit)
{
    if (getenv("KILN_CCCL"))
        return search_prefix(getenv("KILN_CCCL"));
    struct path users = join(getenv("HOME"), ".local"), python = prefix_of_python();
    struct path running = prefix_of((const char *)getauxval(AT_EXECFN));
    const char *prefixes[] = {
        getenv("VIRTUAL_ENV"),
        getenv("CONDA_PREFIX"),
        users.text,
        python.text,
        running.text,
        own_prefix,
        toolkit,
        getenv("CUDA_PATH"),
        getenv("CUDA_HOME"),
        "/usr/local",
        "/usr",
        "/usr/local/cuda",
    };
    char *folder = NULL;
    for (size_t i = 0; i < COUNT(prefixes) && !folder; i++)
        folder = search_prefix(prefixes[i]);
    return folder;
}

static void make_folders(struct path path)
{
    for (char *at = path.text; *at && (at = strchr(at + 1, '/')); *at = '/') {
        *at = '\0';
        mkdir(path.text, 0700);
    }
    mkdir(path.text, 0700);
}

/* Dependency files and messages name the links, so they outlast the build. */
static char *link_parts(const char *folder)
{
    static const char *const parts[] = { "cub", "cuda", "nv", "thrust" };
    char name[sizeof "kiln-cccl/" + 16];
    (void)snprintf(name, sizeof name, "kiln-cccl/%016" PRIx64, XXH3_64bits(folder, strlen(folder)));
    struct path links = join(getenv("XDG_CACHE_HOME"), name);
    if (!*links.text)
        links = join(join(getenv("HOME"), ".cache").text, name);
    make_folders(links);
    for (size_t i = 0; i < COUNT(parts); i++)
        if (symlink(join(folder, parts[i]).text, join(links.text, parts[i]).text) < 0 &&
            errno != EEXIST)
            return NULL;
    return strdup(links.text);
}

/* Up to CUDA 12 it lies among the toolkit's headers, and in a prefix among any others. */
char *find_cccl(const char *own_prefix, const char *toolkit)
{
    char *folder = search(own_prefix, toolkit);
    glob_t others;
    if (!find_files(folder, "*.h", &others))
        return folder;
    globfree(&others);
    char *links = link_parts(folder);
    free(folder);
    return links;
}
