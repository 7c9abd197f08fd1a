shell_dep = declare_dependency(
  link_with: static_library('shell', 'shell.c', dependencies: fixture_dep),
  dependencies: fixture_dep)

test_programs += {
  'kctl': executable('test-kctl', 'test_check.c', 'test_cuda.c', 'test_daemon_views.c',
                     'test_disks.c', 'test_help.c', 'test_images.c', 'test_npy.c', 'test_run.c',
                     dependencies: [kctl_dep, shell_dep]),
}
