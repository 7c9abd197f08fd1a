executable('opencl-kernels', 'contest.c', 'image.c', 'integer.c', 'main.c', 'platform.c', 'search.c',
           'sparse.c', 'transform.c', 'wavefront.c', 'workload.c',
           c_args: '-DKERNEL_FOLDER="@0@"'.format(meson.current_source_dir() / 'kernels'),
           dependencies: [measure_dep, dependency('OpenCL')])
