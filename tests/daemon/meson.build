# Built without sanitizers, as a real variant is.
native_variant = shared_module('native', 'native.c', include_directories: root,
                               override_options: 'b_sanitize=none')

stage_dep = declare_dependency(sources: ['fuzz/script.c', 'fuzz/stage.c', 'messages.c'],
                               link_args: '-Wl,--wrap=uv_spawn,--wrap=uv_process_kill,--wrap=tgkill',
                               dependencies: daemon_dep)

daemon_tests = files('allocator.c', 'executors.c', 'fuzz/seeded.c', 'hostile.c', 'limits.c',
                     'peer.c', 'scheduler.c', 'service.c', 'simulation.c', 'spares.c', 'streams.c', 'users.c',
                     'validation.c')
test_programs += {
  'daemon': executable('test-daemon', daemon_tests,
                       c_args: '-DNATIVE_LIBRARY="@0@"'.format(native_variant.full_path()),
                       link_depends: native_variant, dependencies: [fixture_dep, stage_dep]),
}

if cc.get_id() == 'clang'
  foreach name, kinds : { 'fuzz-requests': 'CLIENT_MOVES', 'fuzz-reports': 'ALL_MOVES' }
    executable(name, 'fuzz/main.c', c_args: '-DKINDS=' + kinds, link_args: '-fsanitize=fuzzer',
               dependencies: stage_dep, build_by_default: false)
  endforeach
endif
