measure_dep = declare_dependency(
  link_with: static_library('measure', 'measure.c', include_directories: root, dependencies: glib),
  include_directories: root, dependencies: [glib, libm])

subdir('opencl')
subdir('one-unit')
subdir('service')
subdir('cooperation')
subdir('buffers')
