configure_file(input: 'kilnd.service.in', output: 'kilnd.service', configuration: paths,
               install_dir: user_units)
installed += custom_target(input: [build_id, 'kilnd.socket.in'], output: 'kilnd.socket',
                           capture: true, install: true, install_dir: user_units,
                           command: [files('name-socket'), '@INPUT@'])
