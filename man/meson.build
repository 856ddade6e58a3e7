scdoc = find_program('scdoc', required: get_option('man'))
if not scdoc.found()
  subdir_done()
endif

foreach source : run_command(list_files, '*.scd', '.', check: true).stdout().split()
  name = source.split('.')
  custom_target(input: source, output: name[0] + '.' + name[1],
    command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + name[1])
endforeach
