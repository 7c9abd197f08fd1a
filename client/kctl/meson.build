# The library holds what the tests also call directly.
kctl_dependencies = [glib, jansson, cuda_image_dep, libm]
kctl_library = static_library('kctl', 'cli.c', 'json.c', 'npy.c', 'python_literal.c', 'scalar.c',
                              include_directories: root, dependencies: kctl_dependencies)
kctl_dep = declare_dependency(link_with: kctl_library, include_directories: root,
                              dependencies: kctl_dependencies)

installed += executable('kctl', 'build.c', 'check.c', 'control.c', 'cuda.c', 'image.c',
                        'main.c', 'run.c', 'source.c',
                        'status.c', 'top.c', 'value.c', 'view.c', dependencies: kctl_dep,
                        install: true, install_rpath: rpath_from_bindir)

completions = get_option('datadir') / 'bash-completion' / 'completions'
install_data('completion.bash', rename: 'kctl', install_dir: completions)
install_symlink('kilnd', pointing_to: 'kctl', install_dir: completions)
