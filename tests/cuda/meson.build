test_programs += {
  'cuda': executable('test-cuda', 'cuda_fixture.c', 'test_barriers.c', 'test_example.c',
                     'test_groups.c', 'test_language.c', 'test_matrices.c', 'test_polls.c',
                     'test_ptx.c', 'test_ptx_files.c', 'test_tiles.c',
                     dependencies: shell_dep),
}
