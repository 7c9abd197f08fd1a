# The toolkit's libraries are plain clients of the runtime. They lie only in its folder, off the
# default search path.
library_includes = [root, include_directories('../include', '../../../runtime/device/cuda/include')]
library_options = { 'include_directories': library_includes, 'gnu_symbol_visibility': 'hidden',
                    'dependencies': [cuda_image_dep, libm, threads] }
library_base = static_library('cuda-library', 'device_code.c', 'own_memory.c',
                              '../core/refusal.c',
                              kwargs: library_options)
cublas_base = static_library('cublas-requests', 'cublas/check.c', 'cublas/cut.c', 'cublas/status.c',
                             'cublas/submit.c', 'cublas/types.c', kwargs: library_options)
subdir('curand')

# `versions` are the numbers in the sonames of CUDA 12 and 13.
libraries = {
  'cublas': { 'sources': files('cublas/handle.c', 'cublas/routines.c', 'cublas/transfer.c'),
              'needs': cublas_base, 'versions': ['12', '13'] },
  'cublasLt': { 'sources': files('cublas/lt_descriptors.c', 'cublas/lt_matmul.c'),
                'needs': cublas_base, 'versions': ['12', '13'] },
  'nvrtc': { 'sources': files('nvrtc/api.c', 'nvrtc/compile.c', 'nvrtc/options.c', 'nvrtc/words.c'),
             'needs': cuda_source_rules, 'versions': ['12', '13'] },
  'curand': { 'sources': curand_sources, 'versions': ['10'] },
  'cufft': { 'sources': files('cufft/api.c', 'cufft/execute.c', 'cufft/handles.c', 'cufft/plan.c'),
             'versions': ['11', '12'] },
  'nvvm': { 'sources': files('nvvm/api.c', 'nvvm/options.c'), 'versions': ['4'] },
  'nvJitLink': { 'sources': files('nvjitlink/api.c'), 'versions': ['12', '13'] },
}

# Programs that were linked with NVIDIA's ask for symbols whose version is the soname.
library_link_args = ['-Wl,--default-symver', '-Wl,-z,nodelete', '-Wl,--disable-new-dtags']

foreach name, library : libraries
  code = static_library(name + '-code', library['sources'], kwargs: library_options)
  file = 'lib' + name
  foreach version : library['versions']
    # Meson wants two names, so the second one's suffix starts later.
    is_first = version == library['versions'][0]
    installed += shared_library(
      is_first ? name : name + '.so', name_suffix: is_first ? 'so.' + version : version,
      link_whole: code, link_with: [library.get('needs', []), library_base, cudart],
      dependencies: library_options['dependencies'], link_args: library_link_args,
      install: true, install_dir: toolkit / 'lib64', install_rpath: '$ORIGIN/../../..')
  endforeach
  foreach alias : ['.so', '_static.so']
    install_symlink(file + alias, install_dir: toolkit / 'lib64',
                    pointing_to: file + '.so.' + library['versions'][0])
  endforeach
endforeach

# NVIDIA's toolkit keeps NVVM in a folder of its own.
foreach name : ['libnvvm.so', 'libnvvm.so.4']
  install_symlink(name, install_dir: toolkit / 'nvvm' / 'lib64', pointing_to: '../../lib64' / name)
endforeach
install_symlink('nvvm.h', install_dir: toolkit / 'nvvm' / 'include',
                pointing_to: '../../include/nvvm.h')
llvm_as = find_program(run_command(llvm_config, '--bindir', check: true).stdout().strip()
                       / 'llvm-as')
installed += custom_target('libdevice', input: 'nvvm/libdevice.ll', output: 'libdevice.10.bc',
                           command: [llvm_as, '@INPUT@', '-o', '@OUTPUT@'],
                           install: true, install_dir: toolkit / 'nvvm' / 'libdevice')
install_data('../python/sitecustomize.py', install_dir: toolkit / 'python')
# Programs link this for a grid's barrier, which Kiln has built in.
install_data('nvjitlink/empty.ar', rename: 'libcudadevrt.a', install_dir: toolkit / 'lib64')
