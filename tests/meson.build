test_env = environment({
  'KILN_TEST_PREFIX': staged,
  'KILN_TEST_SOURCE': meson.project_source_root(),
  'LD_LIBRARY_PATH': staged / get_option('libdir'),
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
  'ASAN_OPTIONS': 'abort_on_error=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})

# Each folder adds its Criterion programs by name.
test_programs = {}
foreach folder : ['support', 'proto', 'daemon', 'exec', 'compiler', 'simd', 'builtins', 'library',
                  'kctl', 'random', 'opencl', 'cuda', 'kcc', 'checker']
  subdir(folder)
endforeach

foreach name, program : test_programs
  test(name, program, args: '--jobs=1', env: test_env, depends: stage, timeout: 600)
endforeach
