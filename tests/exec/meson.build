test_programs += {
  'exec': executable('test-exec', 'barriers.c', 'faults.c', 'rival.c', 'sandbox.c', 'sharing.c',
                     sandbox_source, dependencies: [fixture_dep, proto_dep, libseccomp]),
}
