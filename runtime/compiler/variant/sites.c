#include "runtime/compiler/variant/sites.h"

#include "runtime/compiler/build.h"
#include "runtime/compiler/location.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_QUOTED_BYTES = 400 };

static uint32_t add_site(struct kiln_sites *sites, const char *file, uint32_t line, uint32_t column)
{
    Kiln__Site *site = KILN_NEW(Kiln__Site, KILN__SITE__INIT);
    if (!g_ptr_array_find_with_equal_func(sites->files, file, g_str_equal, &site->file)) {
        site->file = sites->files->len;
        g_ptr_array_add(sites->files, g_strdup(file));
    }
    site->line = line;
    site->column = column;
    g_ptr_array_add(sites->list, site);
    return sites->list->len - 1;
}

struct kiln_sites *kiln_sites_new(void)
{
    struct kiln_sites *sites = g_new(struct kiln_sites, 1);
    *sites = (struct kiln_sites){
        .files = g_ptr_array_new(),
        .list = g_ptr_array_new(),
        .code_offsets = g_array_new(false, false, sizeof(uint32_t)),
        .code_sites = g_array_new(false, false, sizeof(uint32_t)),
        .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_ptr_array_add(sites->list, KILN_NEW(Kiln__Site, KILN__SITE__INIT));
    return sites;
}

uint32_t kiln_new_site(struct kiln_sites *sites, LLVMValueRef instruction)
{
    LLVMMetadataRef location = kiln_user_location(instruction);
    if (!location)
        return add_site(sites, "", 0, 0);
    return add_site(sites, kiln_location_file(location), LLVMDILocationGetLine(location),
                    LLVMDILocationGetColumn(location));
}

uint32_t kiln_site_at(struct kiln_sites *sites, const char *file, uint32_t line, uint32_t column)
{
    if (line == 0)
        return 0;
    g_autofree char *place = g_strdup_printf("%s:%u:%u", file, line, column);
    uint32_t site = GPOINTER_TO_UINT(g_hash_table_lookup(sites->numbers, place));
    if (!site) {
        site = add_site(sites, file, line, column);
        g_hash_table_insert(sites->numbers, g_steal_pointer(&place), GUINT_TO_POINTER(site));
    }
    return site;
}

uint32_t kiln_site_of(struct kiln_sites *sites, LLVMValueRef instruction)
{
    LLVMMetadataRef location = kiln_user_location(instruction);
    return location
               ? kiln_site_at(sites, kiln_location_file(location), LLVMDILocationGetLine(location),
                              LLVMDILocationGetColumn(location))
               : 0;
}

static void quote_file(struct kiln_sites *sites, unsigned file, ProtobufCBinaryData text)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autofree char *copy = g_strndup((char *)text.data, text.len);
    for (char *rest = copy; rest;)
        g_ptr_array_add(starts, strsep(&rest, "\n"));
    for (unsigned i = 1; i < sites->list->len; i++) {
        Kiln__Site *site = sites->list->pdata[i];
        if (site->file != file || site->line == 0 || site->line > starts->len)
            continue;
        const char *line = starts->pdata[site->line - 1];
        site->text = g_strchomp(g_strndup(line, strnlen(line, MAX_QUOTED_BYTES)));
    }
}

void kiln_quote_sites(struct kiln_sites *sites, const Kiln__Module *source)
{
    for (unsigned file = 0; file < sites->files->len; file++) {
        g_autofree char *wanted = g_canonicalize_filename(sites->files->pdata[file], "/");
        for (size_t i = 0; i < source->n_sources; i++) {
            g_autofree char *name = g_canonicalize_filename(source->sources[i]->name, "/");
            if (g_str_equal(name, wanted))
                quote_file(sites, file, source->sources[i]->text);
        }
    }
}

void kiln_pack_sites(const struct kiln_sites *sites, GByteArray *image)
{
    Kiln__SourceMap map = KILN__SOURCE_MAP__INIT;
    map.n_files = sites->files->len;
    map.files = (char **)sites->files->pdata;
    map.n_sites = sites->list->len;
    map.sites = (Kiln__Site **)sites->list->pdata;
    map.n_code_offsets = map.n_code_sites = sites->code_sites->len;
    map.code_offsets = (uint32_t *)sites->code_offsets->data;
    map.code_sites = (uint32_t *)sites->code_sites->data;
    size_t start = image->len;
    g_byte_array_set_size(image, start + kiln__source_map__get_packed_size(&map));
    kiln__source_map__pack(&map, image->data + start);
}
