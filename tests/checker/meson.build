test_programs += {
  'checker': executable('test-checker', 'cases.c', 'findings.c', 'launches.c',
                        dependencies: fixture_dep),
}
