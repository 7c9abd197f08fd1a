executable('service', 'clients.c', 'footprint.c', 'main.c',
           dependencies: [measure_dep, dependency('OpenCL')])
