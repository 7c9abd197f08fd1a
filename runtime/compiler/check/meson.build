check_sources = files('accesses.c', 'hooks.c', 'instrument.c', 'mark.c', 'provenance.c',
                      'subscripts.c', 'tables.c', 'undefined.c')

# Like the built-ins, this is compiled for the dialect's target and suits any CPU.
installed += custom_target(
  input: meson.project_source_root() / 'runtime/device/check.c', output: 'check.bc',
  depfile: 'check.d',
  command: [clang, '-target', 'nvptx64--', '-ffreestanding', '-O2', '-fno-ident',
            '-fno-strict-aliasing', '-Wall', '-Wextra', '-I', meson.project_source_root(),
            '-emit-llvm', '-c', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
  install: true, install_dir: private_datadir)
