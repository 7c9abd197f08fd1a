# Under the prefix, and not where systemd.pc says, so that installing writes nothing outside it.
system_units = 'lib/systemd/system'
user_units = 'lib/systemd/user'
paths = { 'bindir': get_option('prefix') / get_option('bindir') }

configure_file(input: 'kilnd.service.in', output: 'kilnd.service', configuration: paths,
               install_dir: system_units)
install_data('kilnd.socket', install_dir: system_units)
install_data('kiln.sysusers', rename: 'kiln.conf', install_dir: 'lib/sysusers.d')

subdir('user')
