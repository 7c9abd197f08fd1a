install_man('kcc.1', 'kctl.1', 'kilnd.8')
