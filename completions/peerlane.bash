# Completion of peerlane(1), for bash-completion.
# shellcheck shell=bash

_peerlane() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split candidate
	_init_completion -s -n : || return

	while IFS=$'\t' read -r candidate _; do
		if [[ $candidate == :files ]]; then
			_filedir
		elif [[ $candidate == "$cur"* ]]; then
			# Readline replaces only what follows the last : or =.
			COMPREPLY+=("${candidate#"${cur%"${cur##*[:=]}"}"}")
		fi
	done < <('@complete@' "${words[@]:0:cword+1}")
}
complete -F _peerlane peerlane
