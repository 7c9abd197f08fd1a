cuda_include_dir = private_datadir / 'include' / 'cuda'
install_subdir('include', install_dir: cuda_include_dir, strip_directory: true,
               exclude_files: 'kiln/dialect.h')
foreach name : ['common_functions', 'crt/common_functions', 'crt/device_functions',
                'crt/host_defines', 'crt/math_functions',
                'device_atomic_functions', 'device_double_functions',
                'device_functions', 'device_launch_parameters', 'device_types', 'math_functions',
                'sm_20_atomic_functions', 'sm_20_intrinsics', 'sm_30_intrinsics',
                'sm_32_atomic_functions', 'sm_32_intrinsics', 'sm_35_atomic_functions',
                'sm_35_intrinsics', 'sm_60_atomic_functions', 'sm_61_intrinsics',
                'surface_functions', 'surface_indirect_functions', 'texture_fetch_functions',
                'texture_indirect_functions']
  install_data('habit.h', rename: name + '.h', install_dir: cuda_include_dir)
endforeach

install_data('hide-toolkit', install_dir: private_datadir, install_mode: 'rwxr-xr-x')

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
  'cuda.bc': files('lib/addresses.cu', 'lib/atomics.cu', 'lib/bessel.cu', 'lib/complex.cu',
                   'lib/fast_math.cu', 'lib/libdevice.cu', 'lib/libm.cu',
                   'lib/heap.cu', 'lib/integers.cu', 'lib/math.cu', 'lib/packed.cu',
                   'lib/rounding.cu', 'lib/sync.cu'),
  'ptx.bc': files('ptx/arithmetic.cu', 'ptx/cooperation.cu', 'ptx/matrix.cu', 'ptx/mbarrier.cu',
                  'ptx/memory.cu', 'ptx/narrow.cu'),
}
foreach name, sources : cuda_libraries
  installed += custom_target(name, input: compile_cuda.process(sources), output: name,
                             command: [llvm_link, '@INPUT@', '-o', '@OUTPUT@'],
                             install: true, install_dir: private_datadir)
endforeach
