executable('cooperation', 'cooperation.c',
           c_args: '-DKERNEL_FOLDER="@0@"'.format(meson.current_source_dir() / 'kernels'),
           dependencies: [measure_dep, libkiln_dep], link_args: '-Wl,--enable-new-dtags')
