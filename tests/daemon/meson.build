# Built without sanitizers, as a real variant is.
native_variant = shared_module('native', 'native.c', include_directories: root,
                               override_options: 'b_sanitize=none')

daemon_tests = files('allocator.c', 'executors.c', 'hostile.c', 'messages.c', 'peer.c',
                     'scheduler.c', 'service.c', 'simulation.c', 'streams.c', 'users.c',
                     'validation.c')
test_programs += {
  'daemon': executable('test-daemon', daemon_tests,
                       c_args: '-DNATIVE_LIBRARY="@0@"'.format(native_variant.full_path()),
                       link_depends: native_variant, dependencies: [fixture_dep, daemon_dep]),
}
