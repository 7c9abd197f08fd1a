exec_tests = files('arithmetic.c', 'barriers.c', 'faults.c', 'limits.c', 'overlap.c', 'rival.c',
                   'sandbox.c', 'sharing.c')
exec_test_args = ['-fwrapv']
exec_test_needs = []

# ThreadSanitizer does not combine with the other sanitizers.
if get_option('b_sanitize') == 'none'
  sanitized_executor = executable('kiln-exec-tsan', exec_sources, dependencies: exec_needs,
                                  c_args: ['-fsanitize=thread', '-O1', exec_tsan_args],
                                  link_args: '-fsanitize=thread')
  exec_test_needs += sanitized_executor
  exec_tests += files('threads.c')
  exec_test_args += '-DSANITIZED_EXECUTOR="@0@"'.format(sanitized_executor.full_path())
endif

test_programs += {
  'exec': executable('test-exec', exec_tests, sandbox_source, c_args: exec_test_args,
                     dependencies: [fixture_dep, proto_dep, libm, libseccomp],
                     link_depends: exec_test_needs),
}
