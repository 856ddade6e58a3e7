papi_objects = static_library('peerlane-papi-internal',
  run_command(list_files, '*.c', '.', check: true).stdout().split(),
  include_directories: public_include,
  gnu_symbol_visibility: 'hidden',
  pic: true)

libpeerlane_papi = shared_library('peerlane-papi',
  link_whole: papi_objects,
  link_with: libpeerlane,
  dependencies: dependency('threads'),
  version: meson.project_version(),
  install_rpath: '$ORIGIN',
  install: true)

libpeerlane_papi_static = custom_target('libpeerlane-papi.a',
  input: papi_objects,
  output: 'libpeerlane-papi.a',
  command: [find_program('../../tools/make-static-library'), '@INPUT@', '@OUTPUT@',
            find_program('objcopy'), find_program('ar'), cc.cmd_array()],
  install: true,
  install_dir: get_option('libdir'))

# pkg-config is asked for a library by either name.
foreach name : ['peerlane-papi', 'libpeerlane-papi']
  import('pkgconfig').generate(
    name: name,
    description: 'The device detection calls of PAPI, answered by Peerlane',
    libraries: ['-L${libdir}', '-lpeerlane-papi'],
    requires_private: 'peerlane')
endforeach
