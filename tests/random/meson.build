random_library = static_library('random', 'collectives.c', 'control.c', 'expressions.c',
                                'generator.c', 'indices.c', 'memory.c', 'trial.c', 'variables.c',
                                'writer.c', dependencies: kctl_dep)
executable('random-kernels', 'campaign.c', 'peer.c', link_with: random_library,
           dependencies: [kctl_dep, dependency('OpenCL')],
           build_rpath: staged / get_option('libdir'))
test_programs += {
  'random': executable('test-random', 'test_random.c', link_with: random_library,
                       dependencies: [fixture_dep, kctl_dep]),
}
