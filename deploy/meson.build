# Nothing here runs until it is turned on; see docs/kernel-log.md and docs/clusters.md.
paths = {'bindir': get_option('prefix') / get_option('bindir')}
data = get_option('datadir') / 'peerlane'

foreach unit : ['peerlane-log.service', 'peerlane-metrics.service']
  configure_file(input: 'systemd' / unit, output: unit,
    configuration: paths, install_dir: 'lib/systemd/system')
endforeach
install_data('systemd/peerlane-metrics.timer', install_dir: 'lib/systemd/system')
install_data('udev/90-peerlane-log.rules', install_dir: 'lib/udev/rules.d')
configure_file(input: 'sos/peerlane.py', output: 'peerlane.py',
  configuration: paths, install_dir: data / 'sos')
foreach directory : ['prometheus', 'slurm', 'kubernetes']
  install_subdir(directory, install_dir: data)
endforeach

# The module's source, as DKMS wants it.
dkms_tree = 'src/peerlane-' + meson.project_version()
foreach pattern : ['*.[ch]', 'Kbuild', 'Makefile', 'dkms.conf']
  foreach file : run_command(list_files, pattern, '../kernel', check: true).stdout().split()
    if not file.endswith('.mod.c')
      install_data(file, install_dir: dkms_tree)
    endif
  endforeach
endforeach
install_subdir('../src/verdict', install_dir: dkms_tree)
