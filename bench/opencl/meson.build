platform_sources = files('platform.c', 'workload.c')
platform_dependencies = [measure_dep, dependency('OpenCL')]

executable('opencl-kernels', 'contest.c', 'image.c', 'integer.c', 'main.c', 'search.c', 'sparse.c',
           'transform.c', 'wavefront.c', platform_sources, dependencies: platform_dependencies,
           c_args: '-DKERNEL_FOLDER="@0@"'.format(meson.current_source_dir() / 'kernels'))
