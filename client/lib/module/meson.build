module_format_sources = files('format.c')
module_sources = files('cache.c', 'compile.c', 'compiler.c', 'files.c', 'find.c', 'module.c', 'variant.c')
module_sources += module_format_sources
