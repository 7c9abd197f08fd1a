test_programs += { 'opencl': executable('opencl',
  'buffers.c', 'device.c', 'errors.c', 'events.c', 'launches.c', 'process.c', 'programs.c',
  'relayed.c', 'session.c',
  dependencies: [fixture_dep, dependency('OpenCL')]) }
