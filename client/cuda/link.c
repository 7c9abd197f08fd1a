#include "client/cuda/link.h"

#include "client/cuda/image.h"

#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void link_clear(struct link *link)
{
    for (size_t i = 0; i < link->part_count; i++)
        kiln_module_release(link->parts[i]);
    free(link->parts);
    free(link->log);
    *link = (struct link){ 0 };
}

enum link_outcome link_fail(struct link *link, enum link_outcome outcome, const char *format, ...)
{
    char *line, *log;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0)
        return outcome;
    bool is_ended = length > 0 && line[length - 1] == '\n';
    if (asprintf(&log, "%s%s%s", link->log ?: "", line, is_ended ? "" : "\n") >= 0) {
        free(link->log);
        link->log = log;
    }
    free(line);
    return outcome;
}

static enum link_outcome pass_on(struct link *link, kiln_code failure, enum link_outcome outcome)
{
    return link_fail(link, failure == KILN_ERROR_NO_MEMORY ? LINK_NO_MEMORY : outcome, "%s",
                     kiln_last_report()->text);
}

/* Consumes the module. */
static enum link_outcome add_part(struct link *link, kiln_module *module)
{
    kiln_module **parts = reallocarray(link->parts, link->part_count + 1, sizeof *parts);
    if (!parts) {
        kiln_module_release(module);
        return LINK_NO_MEMORY;
    }
    link->parts = parts;
    parts[link->part_count++] = module;
    return LINK_DONE;
}

enum link_outcome link_add_source(struct link *link, const kiln_source *source)
{
    kiln_source object = *source;
    object.kind = KILN_MODULE_OBJECT;
    kiln_module *module;
    kiln_code failure = kiln_module_compile(&object, &module);
    return failure ? pass_on(link, failure, LINK_BAD_SOURCE) : add_part(link, module);
}

static bool starts_with(const char *data, size_t size, const char *magic)
{
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

static enum link_outcome refuse_foreign(struct link *link, const char *name)
{
    return link_fail(link, LINK_FOREIGN,
                     "error: %s has no device code that Kiln built; compile its source with kcc "
                     "-rdc=true",
                     name);
}

/* An archive may well have none, as libcudadevrt.a. */
static enum link_outcome add_embedded(struct link *link, const char *data, size_t size,
                                      const char *name)
{
    size_t count = link->part_count;
    const char *end = data + size;
    for (const char *at = data;
         (at = memmem(at, end - at, KILN_IMAGE_MAGIC, strlen(KILN_IMAGE_MAGIC))); at++) {
        kiln_module *module;
        enum image_outcome outcome = image_open(at, end - at, &module, &(unsigned){ 0 });
        if (outcome == IMAGE_NO_MEMORY || (outcome == IMAGE_OPENED && add_part(link, module)))
            return LINK_NO_MEMORY;
    }
    return link->part_count > count || starts_with(data, size, ARMAG) ? LINK_DONE
                                                                      : refuse_foreign(link, name);
}

static enum link_outcome add_foreign(struct link *link, const char *data, size_t size,
                                     const char *name)
{
    if (starts_with(data, size, ELFMAG) || starts_with(data, size, ARMAG))
        return add_embedded(link, data, size, name);
    kiln_source ptx;
    return image_is_ptx(data, size, name, &ptx) ? link_add_source(link, &ptx)
                                                : refuse_foreign(link, name);
}

enum link_outcome link_add_data(struct link *link, const void *data, size_t size, const char *name)
{
    name = name && *name ? name : "<input>";
    kiln_module *module;
    switch (image_open(data, size, &module, &(unsigned){ 0 })) {
    case IMAGE_OPENED:
        return add_part(link, module);
    case IMAGE_FOREIGN:
        return add_foreign(link, data, size, name);
    case IMAGE_NO_MEMORY:
        return LINK_NO_MEMORY;
    default:
        return link_fail(link, LINK_DAMAGED, "error: %s is damaged or has been cut short", name);
    }
}

enum link_outcome link_add_file(struct link *link, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return link_fail(link, LINK_NO_FILE, "error: cannot open %s: %m", path);
    struct stat status;
    void *data = fstat(file, &status) ? MAP_FAILED
                                      : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (data == MAP_FAILED)
        return link_fail(link, LINK_DAMAGED, "error: %s is empty, or no plain file", path);
    enum link_outcome outcome = link_add_data(link, data, status.st_size, path);
    munmap(data, status.st_size);
    return outcome;
}

static bool is_executable(const kiln_module *module)
{
    return kiln_module_describe(module)->kind == KILN_MODULE_EXECUTABLE;
}

enum link_outcome link_write(struct link *link, kiln_module_kind kind,
                             const struct image_recipe *recipe, char **ret, size_t *ret_size)
{
    if (link->part_count == 0)
        return link_fail(link, LINK_FAILED, "error: there is no device code to link");
    for (size_t i = 0; i < link->part_count && link->part_count > 1; i++)
        if (is_executable(link->parts[i]))
            return link_fail(link, LINK_FAILED,
                             "error: input %zu can only be linked alone, since it was not compiled "
                             "with -rdc=true",
                             i + 1);
    kiln_module *linked = NULL;
    if (link->part_count > 1 ||
        (kind == KILN_MODULE_EXECUTABLE && !is_executable(link->parts[0]))) {
        kiln_code failure = kiln_module_link(link->parts, link->part_count, kind, &linked);
        if (failure)
            return pass_on(link, failure, LINK_FAILED);
    }
    char *image = image_write(linked ?: link->parts[0], recipe, ret_size);
    kiln_module_release(linked);
    if (!image)
        return LINK_NO_MEMORY;
    *ret = image;
    return LINK_DONE;
}
