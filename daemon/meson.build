daemon_deps = [proto_dep, glib, jansson, threads, dependency('hwloc'), dependency('libsystemd'),
               dependency('libuv')]

# Tests and fuzzers link the parts.
daemon_sources = files(
  'access.c', 'gaps.c', 'launch_access.c', 'marks.c', 'spares.c', 'spoil.c',
  'account.c', 'advance.c', 'allocator.c', 'audit.c', 'channel.c', 'client.c', 'command.c',
  'context.c', 'error.c', 'event.c', 'executor.c', 'feed.c', 'huge_pages.c', 'id_table.c',
  'inquiry.c', 'launch.c', 'lease.c', 'listener.c', 'log.c', 'loop.c', 'machine.c', 'manifest.c',
  'memfd.c', 'memory.c', 'options.c', 'orders.c', 'pool.c', 'priority.c', 'reports.c', 'requests.c',
  'scheduler.c', 'server.c', 'service.c', 'sink.c', 'status.c', 'stream.c', 'text.c', 'trace.c',
  'transfer.c', 'variant.c',
)
daemon_library = static_library('daemon', daemon_sources, dependencies: daemon_deps)
daemon_dep = declare_dependency(link_with: daemon_library, dependencies: daemon_deps)

installed += executable('kilnd', 'main.c', dependencies: daemon_dep, install: true)
