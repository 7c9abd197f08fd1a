cuda_headers = private_datadir / 'include' / 'cuda'
install_subdir('include', install_dir: cuda_headers, strip_directory: true)

cuda_image = static_library('cuda-image', 'image.c', 'link.c', include_directories: root,
                            dependencies: libkiln_dep, gnu_symbol_visibility: 'hidden')
cuda_image_dep = declare_dependency(link_with: cuda_image, dependencies: libkiln_dep)

cuda_source_rules = static_library('cuda-source-rules', 'sources.c', include_directories: root,
                                   dependencies: xxhash, gnu_symbol_visibility: 'hidden')

cuda_sources = []
foreach part, names : {
  'core': '''advice array array_copy callback capability capture code command context copy device
             edit event exit format function graph handle hold host_range launch library memory
             module nodes pages pool refusal replay reset sentry session stream texture
             texture_table threads user_object watch''',
  'runtime': 'copy device error graph launch memory openmp registry stream texture',
  'driver': '''absent context copy error graph launch layouts link lookup memory module
               staged_launch stream texture''',
}
  foreach name : names.split()
    cuda_sources += files(part / name + '.c')
  endforeach
endforeach

# One library has both APIs, since they share all state. Its run path is of the kind that goes
# before LD_LIBRARY_PATH, where NVIDIA's driver may be.
cudart = shared_library('kiln-cudart', cuda_sources, version: '1.0.0',
  include_directories: [root, include_directories('include', '../../runtime/device/cuda/include')],
  c_args: '-fno-strict-aliasing',
  dependencies: [cuda_image_dep, libdl, threads], gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,--disable-new-dtags'],
  install: true, install_rpath: '$ORIGIN:$ORIGIN/kiln/cuda/lib64')

kcc = executable('kcc', 'kcc/agreement.c', 'kcc/bodies.c', 'kcc/build.c', 'kcc/cccl.c',
                 'kcc/command.c',
                 'kcc/compile.c', 'kcc/layout.c', 'kcc/link.c', 'kcc/listing.c', 'kcc/macros.c',
                 'kcc/main.c', 'kcc/managed.c', 'kcc/options.c', 'kcc/source.c', 'kcc/survey.c',
                 'kcc/toolkit.c',
                 include_directories: root, dependencies: [glib, cuda_image_dep],
                 link_with: cuda_source_rules,
                 install: true, install_rpath: rpath_from_bindir)
installed += [cudart, kcc]

# A folder in the shape of NVIDIA's toolkit, for builds that start from $CUDA_PATH.
toolkit = get_option('libdir') / 'kiln' / 'cuda'
prefix_from_toolkit = '../..' / prefix_from['LIBDIR']
install_data('toolchain.cmake', install_dir: toolkit)
install_symlink('include', install_dir: toolkit, pointing_to: prefix_from_toolkit / cuda_headers)
install_symlink('nvcc', install_dir: toolkit / 'bin',
                pointing_to: '..' / prefix_from_toolkit / get_option('bindir') / 'kcc')
foreach name : ['libcudart.so', 'libcudart_static.so', 'libcudadevrt.so', 'libcuda.so',
                'libcuda.so.1', 'libkiln-cudart.so.1']
  install_symlink(name, install_dir: toolkit / 'lib64', pointing_to: '../../../libkiln-cudart.so.1')
endforeach
install_symlink('libcuda.so', install_dir: toolkit / 'lib64' / 'stubs', pointing_to: '../libcuda.so')
installed += executable('ptxas', 'ptxas.c', include_directories: root, dependencies: cuda_image_dep,
                        install: true, install_dir: toolkit / 'bin',
                        install_rpath: '$ORIGIN/../../..')
# It goes into programs that have no sanitizer's runtime.
installed += shared_module('kiln-first', 'first.c', dependencies: libdl,
                           c_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all',
                           install: true, install_dir: toolkit / 'lib64')
# The linker looks for the runtime's own dependency beside the name that it was given.
install_symlink('libkiln.so.1', install_dir: toolkit / 'lib64', pointing_to: '../../../libkiln.so.1')
