test_env = environment({
  'KILN_TEST_PREFIX': staged,
  'KILN_TEST_SOURCE': meson.project_source_root(),
  'XDG_CACHE_HOME': meson.project_build_root() / 'test-cache',
  'ASAN_OPTIONS': 'abort_on_error=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
})
if get_option('b_sanitize').contains('address')
  # Programs that the tests build with kcc load a sanitized runtime.
  test_env.set('NVCC_APPEND_FLAGS', '-lasan')
  test_env.set('LDFLAGS', '-Wl,--no-as-needed -lasan')
  test_env.set('ASAN_OPTIONS', 'abort_on_error=1:verify_asan_link_order=0')
endif

# Each folder adds its Criterion programs by name.
test_programs = {}
foreach folder : ['support', 'proto', 'daemon', 'exec', 'compiler', 'simd', 'builtins', 'library',
                  'kctl', 'random', 'examples', 'opencl', 'cuda', 'kcc', 'checker']
  subdir(folder)
endforeach

# In test_env, Meson would put the uninstalled libkiln first, which finds no programs beside it.
with_staged_library = 'LD_LIBRARY_PATH=' + (staged / get_option('libdir'))
foreach name, program : test_programs
  test(name, find_program('env'), args: [with_staged_library, program, '--jobs=1'], env: test_env,
       depends: stage, timeout: 1800)
endforeach
