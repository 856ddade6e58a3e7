# Not has_header, whose answer meson remembers after the package has come.
if not cc.find_library('papi', required: false).found()
  subdir_done()
endif

# One client reads this host through the shared library, the other a tree through the static one.
executable('papi-client', 'client.c', link_with: libpeerlane_papi, dependencies: system_libraries)
executable('papi-client-on-tree', 'client.c', 'on_tree.c',
  include_directories: public_include,
  link_with: [libpeerlane_papi_static, libpeerlane_static],
  link_args: '-Wl,--wrap=peerlane_open',
  dependencies: [libarchive, system_libraries])
