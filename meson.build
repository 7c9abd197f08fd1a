project('kiln', 'c', version: '0.1.0', meson_version: '>= 1.0',
        default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=debugoptimized',
                          'libdir=lib'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
                      '-Wformat-security', '-Wno-missing-field-initializers',
                      '-Wno-missing-braces', language: 'c')

clang = find_program(get_option('clang'))
llvm_config = find_program(get_option('llvm_config'))
glib = dependency('glib-2.0')
jansson = dependency('jansson')
libdl = dependency('dl')
libm = cc.find_library('m')
threads = dependency('threads')
xxhash = dependency('libxxhash')

# Every part finds the others relative to itself, so an installed tree can be moved.
private_bindir = get_option('libexecdir') / 'kiln'
private_datadir = get_option('datadir') / 'kiln'
config = configuration_data()
config.set_quoted('KILN_VERSION', meson.project_version())
config.set_quoted('KILN_CLANG', clang.full_path())
prefix_from = {}
foreach name, folder : { 'BINDIR': get_option('bindir'), 'LIBDIR': get_option('libdir'),
                         'INCLUDEDIR': get_option('includedir'), 'LIBEXECDIR': private_bindir,
                         'DATADIR': private_datadir }
  steps = []
  foreach _ : folder.split('/')
    steps += '..'
  endforeach
  prefix_from += { name: '/'.join(steps) }
  config.set_quoted('KILN_' + name, folder)
  config.set_quoted('KILN_PREFIX_FROM_' + name, prefix_from[name])
endforeach
configure_file(output: 'config.h', configuration: config)
rpath_from_bindir = '$ORIGIN' / prefix_from['BINDIR'] / get_option('libdir')

root = include_directories('.')
installed = []

subdir('proto')
subdir('runtime/device')
subdir('runtime/compiler')
subdir('runtime/exec')
subdir('runtime/routines')
subdir('daemon')
subdir('client/lib')
subdir('client/opencl')
subdir('client/cuda')
subdir('client/cuda/libraries')
subdir('client/kctl')
subdir('systemd')
subdir('man')
subdir('examples')

# BUILD/prefix is an installed copy: tests and examples run the layout that users get.
stage = custom_target('stage', output: 'stage.stamp', depends: installed, build_by_default: true,
                      build_always_stale: true,
                      command: [files('scripts/stage'), meson.project_build_root(),
                                get_option('prefix')])
staged = meson.project_build_root() / 'prefix'

criterion = dependency('criterion', required: get_option('tests'))
if criterion.found()
  subdir('tests')
  subdir('bench')
endif
