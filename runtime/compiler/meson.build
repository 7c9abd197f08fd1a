llvm = declare_dependency(
  include_directories: include_directories(
    run_command(llvm_config, '--includedir', check: true).stdout().strip(), is_system: true),
  link_args: run_command(llvm_config, '--ldflags', '--libs', check: true).stdout().split())

subdir('simd')

compiler_sources = files('llvm.c', 'ops.c')
compiler_library = static_library('compiler', compiler_sources, simd_sources,
                                  dependencies: [glib, llvm, proto_dep])
compiler_dep = declare_dependency(link_with: compiler_library,
                                  dependencies: [glib, llvm, proto_dep])
