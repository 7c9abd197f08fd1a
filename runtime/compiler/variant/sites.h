/* The places in the source that a variant's code can name, and the SourceMap that lists them. */
#pragma once

#include "proto/module.pb-c.h"
#include "runtime/compiler/llvm.h"

struct kiln_sites {
    GPtrArray *files, *list; /* Of names, and of Kiln__Site. */
    GArray *code_offsets, *code_sites;
    GHashTable *numbers; /* From the text of a place to its shared site. */
};

struct kiln_sites *kiln_sites_new(void);

/* A site that no other instruction has, even on the same line and column. */
uint32_t kiln_new_site(struct kiln_sites *sites, LLVMValueRef instruction);

/* The site that all instructions of one place share, or zero if the place is unknown. */
uint32_t kiln_site_of(struct kiln_sites *sites, LLVMValueRef instruction);
uint32_t kiln_site_at(struct kiln_sites *sites, const char *file, uint32_t line, uint32_t column);

/* Gives each site its line of the module's source. */
void kiln_quote_sites(struct kiln_sites *sites, const Kiln__Module *source);

/* Maps code to sites, by the DWARF line tables of an ELF library. */
void kiln_read_line_tables(struct kiln_sites *sites, GBytes *library);

/* Appends the SourceMap. */
void kiln_pack_sites(const struct kiln_sites *sites, GByteArray *image);
