install_subdir('include', install_dir: private_datadir / 'include' / 'cuda', strip_directory: true,
               exclude_files: 'kiln/dialect.h')

compile_cuda = generator(
  clang, output: '@BASENAME@.bc', depfile: '@BASENAME@.d',
  arguments: ['-x', 'cuda', '--cuda-device-only', '-nocudainc', '-nocudalib',
              '--cuda-path=/nonexistent', '--cuda-gpu-arch=sm_90', '--cuda-feature=+ptx80',
              '-std=c++17', '-O2', '-ffp-contract=off', '-fno-vectorize', '-fno-slp-vectorize',
              '-Wall', '-Wextra', get_option('werror') ? '-Werror' : '-Wno-error',
              '-I', meson.current_source_dir() / 'include', '-include', 'kiln_device.h',
              '-MD', '-MF', '@DEPFILE@', '-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@'])
llvm_link = find_program(run_command(llvm_config, '--bindir', check: true).stdout().strip()
                         / 'llvm-link')

# kiln_device.h is parsed for every .cu file, and a declaration parses five times as fast as a
# definition. So the headers mostly declare, and the bodies are compiled once, into cuda.bc.
cuda_libraries = {
  'cuda.bc': files('lib/addresses.cu', 'lib/atomics.cu', 'lib/bessel.cu', 'lib/heap.cu',
                   'lib/integers.cu', 'lib/math.cu', 'lib/packed.cu', 'lib/rounding.cu',
                   'lib/sync.cu'),
  'ptx.bc': files('ptx/arithmetic.cu', 'ptx/cooperation.cu', 'ptx/memory.cu'),
}
foreach name, sources : cuda_libraries
  installed += custom_target(name, input: compile_cuda.process(sources), output: name,
                             command: [llvm_link, '@INPUT@', '-o', '@OUTPUT@'],
                             install: true, install_dir: private_datadir)
endforeach
