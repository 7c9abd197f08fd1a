test_programs += { 'kcc': executable('kcc', 'test_kcc.c', dependencies: fixture_dep) }
