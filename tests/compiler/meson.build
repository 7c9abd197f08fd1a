test_programs += {
  'compiler': executable('test-compiler', 'cache.c', 'cuda.c', 'helpers.c', 'modules.c', 'opencl.c',
                         'polls.c', 'sources.c', dependencies: [fixture_dep, proto_dep, xxhash]),
}
