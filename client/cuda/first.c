/* `kctl cuda` preloads this. Python packages load NVIDIA's libraries from their wheels or from
 * conda, whatever LD_LIBRARY_PATH says, unless one of that name is there already. So in Python it
 * loads Kiln's before all else. Other programs pay nothing, and no symbol is replaced. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *const folders[] = { ".", "../nvvm/lib64" };

static void load_libraries(const char *own_path, const char *folder)
{
    char pattern[2 * PATH_MAX], *end = pattern;
    for (const char *at = own_path, *name = strrchr(own_path, '/'); at < name; at++) {
        *end++ = '\\';
        *end++ = *at;
    }
    (void)snprintf(end, pattern + sizeof pattern - end, "/%s/lib*.so.[0-9]*", folder);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!dlopen(found.gl_pathv[i], RTLD_LAZY | RTLD_LOCAL))
            (void)fprintf(stderr, "kiln: %s\n", dlerror());
    globfree(&found);
}

__attribute__((constructor)) static void load_first(void)
{
    Dl_info own;
    if (!dlsym(RTLD_DEFAULT, "Py_Initialize") || !dladdr(folders, &own))
        return;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        load_libraries(own.dli_fname, folders[i]);
}
