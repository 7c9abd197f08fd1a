# kiln_device.h is parsed for every .cu file, and a declaration parses five times as fast as a
# definition. So the headers mostly declare, and the bodies are compiled once, into cuda.bc.
install_subdir('include', install_dir: private_datadir / 'include' / 'cuda', strip_directory: true,
               exclude_files: 'kiln/dialect.h')

cuda_parts = []
foreach part : ['atomics', 'bessel', 'heap', 'integers', 'math', 'packed', 'rounding', 'sync']
  cuda_parts += custom_target('cuda-' + part, input: 'lib' / part + '.cu', output: part + '.bc',
    depfile: part + '.d',
    command: [clang, '-x', 'cuda', '--cuda-device-only', '-nocudainc', '-nocudalib',
              '--cuda-path=/nonexistent', '--cuda-gpu-arch=sm_90', '--cuda-feature=+ptx80',
              '-std=c++17', '-O2', '-ffp-contract=off', '-fno-vectorize', '-fno-slp-vectorize',
              '-Wall', '-Wextra', get_option('werror') ? '-Werror' : [],
              '-isystem', meson.current_source_dir() / 'include', '-include', 'kiln_device.h',
              '-MD', '-MF', '@DEPFILE@', '-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

cuda_linker = find_program(run_command(llvm_config, '--bindir', check: true).stdout().strip()
                           / 'llvm-link')
installed += custom_target('cuda.bc', input: cuda_parts, output: 'cuda.bc',
                           command: [cuda_linker, '@INPUT@', '-o', '@OUTPUT@'],
                           install: true, install_dir: private_datadir)
