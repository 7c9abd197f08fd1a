executable('one-unit', 'main.c', platform_sources, dependencies: platform_dependencies,
           c_args: '-DKERNEL_FOLDER="@0@"'.format(meson.current_source_dir()),
           override_options: 'optimization=2')
