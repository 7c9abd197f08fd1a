test_programs += {
  'proto': executable('test-proto', 'frame.c', 'range.c', 'region.c', 'released.c',
                      dependencies: [fixture_dep, proto_dep]),
}
