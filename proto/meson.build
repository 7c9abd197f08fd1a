protobuf_c = dependency('libprotobuf-c')
schemas = files('compile.proto', 'executor.proto', 'kiln.proto', 'module.proto')

generated_sources = []
generated_headers = []
foreach schema : schemas
  generated = custom_target(input: schema, output: ['@BASENAME@.pb-c.c', '@BASENAME@.pb-c.h'],
                            depend_files: schemas,
                            command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@',
                                      '--c_out=@OUTDIR@', '@INPUT@'])
  generated_sources += generated[0]
  generated_headers += generated[1]
endforeach

build_id = custom_target(output: 'build_id.c', build_always_stale: true,
                         command: [files('../scripts/build-id'), meson.project_source_root(),
                                   '@OUTPUT@'])

proto_sources = files('cpu.c', 'failure.c', 'frame.c', 'launch.c', 'paths.c', 'range.c', 'region.c')
proto_library = static_library('proto', proto_sources, generated_sources, generated_headers,
                               build_id, include_directories: root, dependencies: protobuf_c,
                               pic: true, gnu_symbol_visibility: 'hidden')
proto_dep = declare_dependency(link_with: proto_library, sources: generated_headers,
                               include_directories: root, dependencies: protobuf_c)

install_data('kiln.proto', install_dir: private_datadir)
