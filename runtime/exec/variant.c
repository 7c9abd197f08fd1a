#include "runtime/exec/variant.h"

#include "proto/cleanup.h"
#include "proto/frame.h"
#include "runtime/exec/executor.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct variant *variants, *clients_variants;

static int find_code(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    struct variant *variant = data;
    uintptr_t end = 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        end = start + segment->p_memsz;
        if ((uintptr_t)variant->entry - start < segment->p_memsz) {
            variant->base = library->dlpi_addr;
            variant->code_start = start;
            variant->code_end = end;
        }
    }
    variant->end = variant->base ? end : 0;
    return variant->base != 0;
}

/* dlopen answers a name that it has seen with the earlier library, and descriptor numbers recur.
 * So the path spells out a serial number in steps that lead nowhere. */
static void *open_library(int image)
{
    static uint64_t serial;
    char path[160], *end = stpcpy(path, "/proc/self/fd/");
    for (uint64_t bits = ++serial; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "/");
    (void)sprintf(end, "%d", image);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* A variant with no usable map still runs; its errors only lack their lines. */
static Kiln__SourceMap *read_map(int image, uint64_t offset)
{
    struct stat status;
    if (fstat(image, &status) < 0 || offset >= (uint64_t)status.st_size)
        return NULL;
    uint8_t *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, image, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    Kiln__SourceMap *map = kiln__source_map__unpack(NULL, status.st_size - offset, bytes + offset);
    munmap(bytes, status.st_size);
    return map;
}

struct variant *variant_load(const Kiln__LoadVariant *order, int image)
{
    struct variant *variant = aligned_alloc(alignof(struct variant), sizeof *variant);
    Kiln__Manifest *manifest = kiln_message_copy(&order->manifest->base);
    if (!variant || !manifest)
        die("no memory for a variant");
    *variant = (struct variant){
        .id = order->id,
        .client_id = order->client_id,
        .manifest = manifest,
        .simd = manifest->key->engine == KILN__ENGINE__ENGINE_SIMD,
        .library = open_library(image),
        .stack_bytes = manifest->stack_bytes,
        .scratch_bytes = manifest->scratch_bytes,
        .holders = 1,
    };
    if (variant->library && (variant->entry = dlsym(variant->library, KILN_ENTRY_SYMBOL))) {
        if (manifest->key->checked)
            variant->check = dlsym(variant->library, KILN_CHECK_SYMBOL);
        dl_iterate_phdr(find_code, variant);
        variant->map = read_map(image, manifest->library_bytes);
    } else {
        const char *why = dlerror(), *after_path = why ? strstr(why, ": ") : NULL;
        KILN_FAIL(&variant->refusal, BUILD, "the kernel's code cannot be loaded%s",
                  after_path ? after_path : "");
    }
    close(image);

    pthread_mutex_lock(&lock);
    HASH_ADD(hh, variants, id, sizeof variant->id, variant);
    HASH_ADD(by_client, clients_variants, client_id, sizeof variant->client_id, variant);
    pthread_mutex_unlock(&lock);
    return variant;
}

void variant_adopt(struct variant *host, struct variant *rival)
{
    host->stack_bytes = MAX(host->stack_bytes, rival->stack_bytes);
    host->scratch_bytes = MAX(host->scratch_bytes, rival->scratch_bytes);
    rival->holders++;
    rival->next_adopted = host->adopted;
    host->adopted = rival;
}

struct variant *variant_find(struct variant_cache *cache, uint64_t id, bool is_clients)
{
    if (cache->variant && cache->id == id)
        return cache->variant;
    pthread_mutex_lock(&lock);
    if (is_clients)
        HASH_FIND(by_client, clients_variants, &id, sizeof id, cache->variant);
    else
        HASH_FIND(hh, variants, &id, sizeof id, cache->variant);
    pthread_mutex_unlock(&lock);
    cache->id = id;
    return cache->variant;
}

static bool holds(const struct variant *variant, uintptr_t address)
{
    bool found = address >= variant->base && address < variant->end;
    for (const struct variant *rival = variant->adopted; rival; rival = rival->next_adopted)
        found |= holds(rival, address);
    return found;
}

bool variants_hold(uintptr_t address)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (const struct variant *variant = variants; variant && !found; variant = variant->hh.next)
        found = holds(variant, address);
    pthread_mutex_unlock(&lock);
    return found;
}

static void release(struct variant *variant)
{
    if (--variant->holders > 0)
        return;
    for (struct variant *rival; (rival = variant->adopted); release(rival))
        variant->adopted = rival->next_adopted;
    if (variant->library)
        dlclose(variant->library);
    kiln__source_map__free_unpacked(variant->map, NULL);
    kiln__manifest__free_unpacked(variant->manifest, NULL);
    free(variant);
}

void variant_drop(uint64_t id)
{
    struct variant *variant = variant_find(&(struct variant_cache){ 0 }, id, false);
    if (!variant)
        die("variant %" PRIu64 " was never loaded", id);
    pthread_mutex_lock(&lock);
    HASH_DELETE(hh, variants, variant);
    HASH_DELETE(by_client, clients_variants, variant);
    pthread_mutex_unlock(&lock);
    release(variant);
}

uint32_t variant_site_at(const struct variant *variant, uintptr_t address)
{
    const Kiln__SourceMap *map = variant->map;
    if (!map)
        return 0;
    size_t low = 0, high = MIN(map->n_code_offsets, map->n_code_sites);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (map->code_offsets[middle] <= address - variant->base)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? map->code_sites[low - 1] : 0;
}

const Kiln__Site *variant_site(const struct variant *variant, uint32_t site)
{
    const Kiln__SourceMap *map = variant ? variant->map : NULL;
    if (!map || site == 0 || site >= map->n_sites || map->sites[site]->file >= map->n_files)
        return NULL;
    return map->sites[site];
}

uint32_t variant_line(const struct variant *variant, uint32_t site)
{
    const Kiln__Site *place = variant_site(variant, site);
    return place ? place->line : 0;
}

Kiln__Location *variant_locate(const struct variant *variant, uint32_t site,
                               Kiln__Location *location)
{
    const Kiln__Site *place = variant_site(variant, site);
    if (!place)
        return NULL;
    kiln__location__init(location);
    location->file = variant->map->files[place->file];
    location->line = place->line;
    location->column = place->column;
    return location;
}
