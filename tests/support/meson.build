fixture_library = static_library('fixture', 'fixture.c', 'programs.c', include_directories: root,
                                 dependencies: [criterion, glib, libkiln_dep])
# The tests load the installed library, which finds the other programs beside it. An RPATH would
# come before $LD_LIBRARY_PATH; a RUNPATH comes after it.
fixture_dep = declare_dependency(link_with: fixture_library, include_directories: [root, '.'],
                                 link_args: '-Wl,--enable-new-dtags',
                                 dependencies: [criterion, glib, libkiln_dep, libm, threads])
