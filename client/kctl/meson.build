# The tests and benchmarks take values and sources as kctl does.
kctl_dependencies = [glib, jansson, libkiln_dep, libm]
kctl_library = static_library('kctl', 'cli.c', 'npy.c', 'python_literal.c', 'scalar.c', 'source.c',
                              'value.c', include_directories: root, dependencies: kctl_dependencies)
kctl_dep = declare_dependency(link_with: kctl_library, include_directories: root,
                              link_args: '-Wl,--unresolved-symbols=ignore-all',
                              dependencies: kctl_dependencies)

installed += executable('kctl', 'build.c', 'check.c', 'control.c', 'json.c', 'main.c', 'run.c',
                        'status.c', 'top.c', 'view.c', dependencies: kctl_dep,
                        install: true, install_rpath: rpath_from_bindir)
