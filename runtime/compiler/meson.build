subdir('check')
subdir('simd')

compiler_sources = files(
  'build.c', 'calls.c', 'llvm.c', 'location.c', 'ops.c', 'shared.c', 'tool.c', 'deputy.c', 'waiting.c', 'variant/linker.c', 'front/clang.c',
  'front/dependencies.c', 'front/file_tag.c', 'front/lines.c', 'front/options.c',
  'front/names.c', 'front/rounds.c', 'front/start.c', 'module/flush.c',
  'mend/declarations.c', 'mend/errors.c', 'mend/extern_shared.c', 'mend/files.c', 'mend/spelling.c',
  'front/signature.c', 'front/types.c', 'module/builtins.c', 'module/fast_math.c',
  'module/function_pointers.c', 'module/globals.c', 'module/library_calls.c', 'module/measure.c',
  'module/module.c', 'module/variadic.c',
  'ptx/exit.c', 'ptx/instruction.c', 'ptx/labels.c', 'ptx/matrix.c', 'ptx/operands.c',
  'ptx/compare.c', 'ptx/names.c', 'ptx/registers.c', 'ptx/statements.c', 'ptx/translate.c',
  'ptx/file/bare_shared.c', 'ptx/file/linking.c',
  'ptx/file/control.c', 'ptx/file/file.c', 'ptx/file/functions.c', 'ptx/file/kernels.c',
  'ptx/file/lines.c', 'ptx/file/pointers.c', 'ptx/file/scan.c', 'ptx/file/variables.c',
  'front/foreign.c', 'nvvm/conform.c', 'nvvm/intrinsics.c', 'nvvm/kernels.c', 'nvvm/nvvm.c',
  'nvvm/listing.c',
  'spirv/builtins.c', 'spirv/kernels.c', 'spirv/spirv.c', 'spirv/target.c', 'spirv/translate.c',
  'variant/access.c', 'variant/alignment.c', 'variant/arithmetic.c', 'variant/components.c',
  'variant/entry.c', 'variant/inline.c', 'variant/line_table.c', 'variant/load.c',
  'variant/lockstep.c', 'variant/loops.c', 'variant/lower_ops.c', 'variant/manifest.c',
  'variant/number_sites.c', 'variant/overflow.c', 'variant/pass_unit.c', 'variant/sites.c',
  'variant/target.c', 'variant/unset.c', 'variant/variables.c', 'variant/variant.c',
  'module/loop_exits.c', 'variant/halves.c', 'variant/selects.c', 'variant/sub_groups.c',
  'variant/rounding.c', 'variant/track.c', 'variant/images.c', 'variant/vector_ops.c',
  'variant/whole.c', 'variant/polls/accesses.c', 'variant/polls/fresh.c', 'variant/polls/idle.c',
  'variant/polls/outcomes.c', 'variant/polls/plain.c', 'variant/polls/polls.c',
  'variant/polls/progress.c', 'variant/polls/spread.c', 'variant/textures.c',
)

# Loading the shared LLVM takes as long as building a small kernel, and a cold build does it twice.
compiler_llvm = llvm
if get_option('static_llvm')
  compiler_llvm = declare_dependency(
    dependencies: [llvm.partial_dependency(includes: true), libm, dependency('zlib'),
                   dependency('libzstd')],
    link_args: ['-no-pie', '-Wl,--gc-sections'] + run_command(
      llvm_config, '--link-static', '--libfiles', 'aarch64', 'analysis', 'bitreader', 'bitwriter',
      'irreader', 'linker', 'object', 'passes', 'x86', check: true).stdout().split())
endif

compiler_needs = [glib, libm, compiler_llvm, proto_dep, builtins_archive_dep,
                  cc.find_library('stdc++', static: get_option('static_llvm'))]
compiler_library = static_library('compiler', compiler_sources, check_sources, simd_sources,
                                  dependencies: compiler_needs)
compiler_dep = declare_dependency(link_with: compiler_library, dependencies: compiler_needs)

# It is loaded into clang, which has no sanitizer's runtime.
installed += shared_module('kiln-watch', 'front/folding.c', 'front/pages.c', 'front/standby.c',
                           'front/watch.c', 'waiting.c', name_prefix: '', include_directories: root,
                           dependencies: [libdl, xxhash.partial_dependency(includes: true)],
                           c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all',
                           install: true, install_dir: private_bindir)

installed += executable('kiln-compile', 'main.c', 'one_pass.c',
                        dependencies: compiler_dep, install: true,
                        install_dir: private_bindir)
