#compdef peerlane

local line
local -a candidates

for line in ${(f)"$('@complete@' "${(@Q)words[1,CURRENT]}")"}; do
	candidates+=("${${line//:/\\:}/$'\t'/:}")
done
compset -P 1 '--[a-z]##='
if [[ $candidates == '\:files' ]]; then
	_files
else
	_describe peerlane candidates
fi
