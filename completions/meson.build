data = get_option('datadir') / 'peerlane'
paths = {'complete': get_option('prefix') / data / 'complete'}

install_data('complete', install_dir: data)
configure_file(input: 'peerlane.bash', output: 'peerlane', configuration: paths,
  install_dir: get_option('datadir') / 'bash-completion/completions')
configure_file(input: 'peerlane.zsh', output: '_peerlane', configuration: paths,
  install_dir: get_option('zsh_completions'))
