llvm = declare_dependency(
  include_directories: include_directories(
    run_command(llvm_config, '--includedir', check: true).stdout().strip(), is_system: true),
  link_args: run_command(llvm_config, '--ldflags', '--libs', check: true).stdout().split())

install_data('dialect.h', install_dir: private_datadir / 'include/cuda/kiln')

subdir('opencl')
subdir('cuda')
