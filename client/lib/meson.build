install_headers('kiln.h')
libkiln_dep = declare_dependency(include_directories: '.')
