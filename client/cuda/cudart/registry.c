#include "client/cuda/cudart/registry.h"

#include "client/cuda/cudart/device.h"
#include "client/cuda/cudart/exit.h"
#include "client/cuda/cudart/memory.h"
#include "client/cuda/image.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/param.h>
#include <utlist.h>

/* What becomes one program: a file's module, or all that were compiled with -rdc and linked into
 * the same executable or library. */
struct unit {
    const struct kiln_image_header **images;
    size_t image_count;
    _Atomic size_t registrations;
    const void *linked_into; /* With -rdc, the address of that executable or library. */
    kiln_program *program;
    cudaError_t error; /* Why it cannot be loaded. */
    struct symbol *symbols;
    struct unit *prev, *next;
};

struct symbol {
    const void *address; /* On the host: the table's key. */
    const char *name;
    struct unit *unit;
    enum { KERNEL, VARIABLE, MANAGED } kind;
    struct function function;
    char *device_address; /* Of a variable, once it has been used. */
    uint64_t size;
    const struct kiln_image_header *image; /* Of its file. */
    struct symbol *next;
    UT_hash_handle hh;
};

static struct unit *units;
static struct symbol *symbols;
static const char *managed_start, *managed_end;

static kiln_code open_module(const struct unit *unit, kiln_module **ret)
{
    kiln_module *parts[unit->image_count];
    memset(parts, 0, sizeof parts);
    kiln_code code = KILN_OK;
    size_t count = 0;
    while (count < unit->image_count && !code) {
        const struct kiln_image_header *image = unit->images[count];
        code = kiln_module_open(image + 1, image->module_bytes, &parts[count]);
        count += !code;
    }
    if (!code && !unit->linked_into) {
        *ret = parts[0];
        return KILN_OK;
    }
    code = code ?: kiln_module_link(parts, count, KILN_MODULE_EXECUTABLE, ret);
    while (count > 0)
        kiln_module_release(parts[--count]);
    return code;
}

static kiln_code load_program(struct unit *unit)
{
    kiln_module *module = NULL;
    kiln_code code =
        open_module(unit, &module) ?: kiln_program_load(session_context, module, &unit->program);
    kiln_module_release(module);
    return code;
}

static cudaError_t require_program(struct unit *unit)
{
    if (!unit->program && !unit->error && load_program(unit) != KILN_OK) {
        (void)fputs(kiln_last_report()->text, stderr);
        unit->error = cudaErrorInvalidKernelImage;
    }
    return unit->error ? refuse_quietly(unit->error) : cudaSuccess;
}

static cudaError_t bind_kernel(struct symbol *symbol, const char *tagged)
{
    kiln_kernel *kernel;
    if (kiln_program_kernel(symbol->unit->program, tagged, &kernel))
        return REFUSE(cudaErrorInvalidDeviceFunction,
                      "the device code has no kernel '%s'; is it, or its launch, under "
                      "an #if on __CUDA_ARCH__?",
                      symbol->name);
    exit_watch();
    const kiln_signature *signature = kiln_kernel_signature(kernel);
    symbol->function = (struct function){
        kernel,
        signature,
        symbol->image->architecture,
        DEVICE_SHARED_BYTES - MIN(signature->shared_bytes, DEVICE_SHARED_BYTES),
        cudaSharedmemCarveoutDefault,
    };
    return cudaSuccess;
}

static cudaError_t bind_variable(struct symbol *symbol, const char *tagged)
{
    kiln_buffer *buffer;
    uint64_t offset;
    kiln_program *program = symbol->unit->program;
    if (kiln_program_global(program, tagged, &buffer, &offset, &symbol->size) &&
        kiln_program_global(program, symbol->name, &buffer, &offset, &symbol->size))
        return REFUSE(cudaErrorInvalidSymbol, "the device code has no variable '%s'", symbol->name);
    symbol->device_address = (char *)kiln_buffer_address(buffer) + offset;
    if (symbol->kind != MANAGED)
        return cudaSuccess;
    return host_range_manage((char *)symbol->address, symbol->size, symbol->device_address);
}

static const char *name_on_device(const struct symbol *symbol)
{
    const char *alias = (const char *)(symbol->image + 1) + symbol->image->module_bytes;
    for (const char *end = alias + symbol->image->alias_bytes; alias < end;) {
        const char *name = alias + strlen(alias) + 1;
        if (strcmp(alias, symbol->name) == 0)
            return name;
        alias = name + strlen(name) + 1;
    }
    return symbol->name;
}

static cudaError_t bind(struct symbol *symbol)
{
    if (symbol->function.kernel || symbol->device_address)
        return cudaSuccess;
    cudaError_t error = require_program(symbol->unit);
    if (error)
        return error;
    const char *name = name_on_device(symbol), *tag = symbol->image->tag;
    char tagged[strlen(name) + 1 + strlen(tag) + 1];
    (void)snprintf(tagged, sizeof tagged, "%s%s%s", name, *tag ? "." : "", tag);
    return (symbol->kind == KERNEL ? bind_kernel : bind_variable)(symbol, tagged);
}

/* The program may touch these at any time, so they cannot wait for a first call. */
static cudaError_t bind_managed(struct unit *unit, bool complete)
{
    cudaError_t error = cudaSuccess;
    for (struct symbol *symbol = unit->symbols; symbol && !error; symbol = symbol->next) {
        if (symbol->kind != MANAGED || (error = session_open()))
            continue;
        /* A file that is registered later may have what the link lacks. */
        if (!complete && !unit->program && load_program(unit) != KILN_OK)
            break;
        error = unit->error = bind(symbol);
    }
    return error;
}

static void unload(struct unit *unit)
{
    for (struct symbol *symbol = unit->symbols; symbol; symbol = symbol->next) {
        if (symbol->kind == MANAGED)
            host_range_forget(symbol->address);
        symbol->function = (struct function){ 0 };
        symbol->device_address = NULL;
    }
    kiln_program_release(unit->program);
    unit->program = NULL;
}

cudaError_t registry_reset(void)
{
    cudaError_t error = cudaSuccess;
    for (struct unit *unit = units; unit; unit = unit->next) {
        unload(unit);
        error = bind_managed(unit, true) ?: error;
    }
    return error;
}

static struct symbol *find(const void *address)
{
    struct symbol *symbol;
    HASH_FIND_PTR(symbols, &address, symbol);
    return symbol;
}

cudaError_t registry_function(const void *stub, struct function **ret)
{
    struct symbol *symbol = find(stub);
    if (!symbol || symbol->kind != KERNEL)
        return REFUSE(cudaErrorInvalidDeviceFunction,
                      "%p is no __global__ function of a file that kcc compiled", stub);
    *ret = &symbol->function;
    return bind(symbol);
}

cudaError_t registry_variable(const void *shadow, char **ret_address, size_t *ret_size)
{
    struct symbol *symbol = find(shadow);
    if (!symbol || symbol->kind == KERNEL)
        return REFUSE(cudaErrorInvalidSymbol,
                      "%p is no __device__, __constant__ or __managed__ variable; pass the "
                      "variable itself, not its name or a part of it",
                      shadow);
    cudaError_t error = bind(symbol);
    *ret_address = symbol->device_address;
    *ret_size = symbol->size;
    return error;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    SESSION_ENTER();
    char *address = NULL;
    size_t size;
    return registry_variable(symbol, &address, &size) ?: ANSWER(pointer, address);
}

cudaError_t cudaGetSymbolSize(size_t *ret, const void *symbol)
{
    SESSION_ENTER();
    char *address;
    size_t size = 0;
    return registry_variable(symbol, &address, &size) ?: ANSWER(ret, size);
}

static struct unit *unit_for(const void *linked_into)
{
    struct unit *unit;
    DL_SEARCH_SCALAR(units, unit, linked_into, linked_into);
    if ((!unit || !linked_into) && (unit = calloc(1, sizeof *unit))) {
        unit->linked_into = linked_into;
        DL_APPEND(units, unit);
    }
    return unit;
}

static void add_image(struct unit *unit, const struct kiln_image_header *image)
{
    unload(unit);
    void *images = reallocarray(unit->images, unit->image_count + 1, sizeof *unit->images);
    if (!images) {
        unit->error = refuse_for_lack_of_memory();
        return;
    }
    unit->images = images;
    unit->images[unit->image_count++] = image;
}

static struct unit *unit_with(const struct kiln_image_header *image)
{
    for (struct unit *unit = units; unit; unit = unit->next)
        for (size_t i = 0; i < unit->image_count; i++)
            if (unit->images[i] == image)
                return unit;
    return NULL;
}

/* A file registers twice: see kiln/program.h. */
void *__cudaRegisterFatBinary(const struct fat_binary *binary)
{
    const struct kiln_image_header *image = binary->image;
    bool ours = memcmp(image->magic, KILN_IMAGE_MAGIC, sizeof image->magic) == 0;
    Dl_info file = { 0 };
    if (ours && image->tag[0])
        dladdr(binary, &file);
    exit_watch();

    session_lock();
    struct unit *unit = unit_with(image);
    if (!unit && (unit = unit_for(file.dli_fbase)))
        add_image(unit, image);
    if (unit)
        unit->registrations++;
    if (unit && !ours)
        unit->error = REFUSE(cudaErrorNoKernelImageForDevice,
                             "part of the program has device code that kcc did not build");
    session_unlock();
    return unit;
}

/* An inline kernel has one address for all the files that use it, and any of their copies will do.
 */
static void add_symbol(struct unit *unit, struct symbol given)
{
    if (!unit)
        return;
    session_lock();
    struct symbol *symbol = find(given.address) ? NULL : malloc(sizeof *symbol);
    if (symbol) {
        *symbol = given;
        symbol->image = unit->error ? NULL : unit->images[unit->image_count - 1];
        HASH_ADD_PTR(symbols, address, symbol);
        LL_PREPEND(unit->symbols, symbol);
    }
    session_unlock();
}

void __cudaRegisterFunction(void *unit, const void *stub, char *unused, const char *symbol)
{
    (void)unused;
    add_symbol(unit, (struct symbol){ stub, symbol, unit, KERNEL });
}

void __kilnRegisterManagedPages(char *start, char *end)
{
    managed_start = start;
    managed_end = end;
}

void __cudaRegisterVar(void *unit, char *shadow, char *unused, const char *symbol)
{
    (void)unused;
    bool managed = shadow >= managed_start && shadow < managed_end;
    add_symbol(unit, (struct symbol){ shadow, symbol, unit, managed ? MANAGED : VARIABLE });
}

void __cudaRegisterFatBinaryEnd(void *handle)
{
    struct unit *unit = handle;
    session_lock();
    if (unit)
        bind_managed(unit, !unit->linked_into);
    session_unlock();
}

static void remove_unit(struct unit *unit)
{
    unload(unit);
    for (struct symbol *symbol; (symbol = unit->symbols); free(symbol)) {
        unit->symbols = symbol->next;
        if (symbol->hh.tbl)
            HASH_DEL(symbols, symbol);
    }
    DL_DELETE(units, unit);
    free(unit->images);
    free(unit);
}

/* It is for dlclose(). At exit, destructors that run later may still use the file's kernels. */
void __cudaUnregisterFatBinary(void *handle)
{
    struct unit *unit = handle;
    if (!unit || exit_has_begun() || session_in_call || --unit->registrations > 0)
        return;
    session_lock();
    remove_unit(unit);
    session_unlock();
}
