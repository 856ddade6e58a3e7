foreach source : run_command(list_files, '*.c', '.', check: true).stdout().split()
  executable(source.split('.')[0], source, include_directories: public_include,
             link_with: libpeerlane)
endforeach
