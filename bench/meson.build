measure_dep = declare_dependency(
  link_with: static_library('measure', 'measure.c', include_directories: root, dependencies: glib),
  include_directories: root, dependencies: [glib, libm])

subdir('opencl')
executable('one-unit', 'one-unit/plain.c', dependencies: measure_dep,
           override_options: 'optimization=2')
subdir('service')
subdir('cooperation')
