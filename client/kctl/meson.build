kctl = executable('kctl', 'build.c', 'cli.c', 'main.c', 'npy.c', 'python_literal.c', 'run.c',
                  'scalar.c', 'source.c', 'value.c',
                  include_directories: root, dependencies: [glib, jansson, libkiln_dep, libm],
                  link_args: '-Wl,--unresolved-symbols=ignore-all',
                  install: true, install_rpath: rpath_from_bindir)
installed += kctl
