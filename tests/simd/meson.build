test_programs += { 'simd': executable('test-simd', 'test_cases.c', dependencies: fixture_dep) }
