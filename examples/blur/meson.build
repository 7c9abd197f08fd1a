blur_source = configuration_data()
blur_source.set_quoted('BLUR_SOURCE', import('fs').read('blur.cl').replace('\n', '\\n'))
configure_file(output: 'blur_source.h', configuration: blur_source)

installed += executable('kiln-blur', 'blur.c', 'picture.c',
                        dependencies: [dependency('gdk-pixbuf-2.0'), libkiln_dep, libm],
                        install: true, install_rpath: rpath_from_bindir)
