make_jumps = executable('make_jumps', 'make_jumps.c', include_directories: library_includes)
jump_tables = custom_target('jump_tables', output: 'curand_jump_tables.h', command: make_jumps,
                            capture: true, install: true, install_dir: cuda_headers)
installed += jump_tables

make_mt19937_jumps = executable('make_mt19937_jumps', 'make_mt19937_jumps.c', jump_tables,
                                include_directories: library_includes,
                                override_options: ['optimization=3', 'b_sanitize=none'])
mt19937_jumps = custom_target('mt19937_jumps', output: 'mt19937_jumps.inc',
                              command: make_mt19937_jumps, capture: true)

# Only two tables are taken from rocRAND, and nothing of it is linked.
assert(cc.has_header('rocrand/rocrand_sobol32_precomputed.h'),
       'cuRAND needs the tables in the headers of rocRAND: install librocrand-dev')
mtgp32_listing = get_option('mtgp32_sets')
if mtgp32_listing == ''
  mtgp32_listing = '/usr/include/rocrand/rocrand_mtgp32_11213.h'
endif
mtgp32_sets = custom_target('mtgp32_sets', input: ['mtgp32_sets.awk', mtgp32_listing],
                            output: 'curand_mtgp32dc_p_11213.h', capture: true,
                            command: [find_program('awk'), '-f', '@INPUT@'],
                            install: true, install_dir: cuda_headers)
installed += mtgp32_sets

curand_sources = [files('generate.c', 'generator.c', 'poisson.c', 'run.c', 'sobol.c', 'status.c',
                        'storage.c', 'twisters.c'), jump_tables, mt19937_jumps, mtgp32_sets]

foreach name : ['discrete', 'discrete2', 'globals', 'lognormal', 'mrg32k3a', 'mtgp32_kernel',
                'normal', 'philox4x32_x', 'poisson', 'uniform']
  install_data('habit.h', rename: 'curand_' + name + '.h', install_dir: cuda_headers)
endforeach
