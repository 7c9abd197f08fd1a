test_programs += {
  'checker': executable('test-checker', 'cases.c', 'clocks.c', 'findings.c', 'launches.c',
                        clock_source, dependencies: fixture_dep),
}
