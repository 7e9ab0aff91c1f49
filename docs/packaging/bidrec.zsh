#compdef bidrec
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The flags come from --help, and so from the table that the parser uses.

local program=$words[1] command=record line
local -a commands=(record report diff list decompress compare doctor) specs match mbegin mend
local -A values=(
	--source '(auto bpf tracepoint fentry sideband)' --call-graph '(unwind fp dwarf lbr)'
	--pid _pids --tid _pids --uid _users --run-as _users
	FILE _files PATH _files DIR '_files -/'
)

if (( CURRENT > 2 && $commands[(Ie)$words[2]] )); then
	command=$words[2]
	shift words
	(( CURRENT-- ))
elif (( CURRENT == 2 )); then
	compadd -- $commands $(perf --list-cmds 2>/dev/null)
fi

for line in ${(f)"$($program $command --help)"}; do
	[[ $line =~ '^ +(-., )?(--[a-z-]+)(\[=[A-Z]+\]| [A-Z,.]+)?  +(.*)$' ]] || continue
	local name value=
	case $match[3] in
	(' '*) value=":${match[3]# }:${values[$match[2]]:-${values[${match[3]# }]:- }}" ;;
	esac
	for name in ${match[1]%, } $match[2]; do
		specs+=("*${name}[${${match[4]//\[/(}//\]/)}]$value")
	done
done

case $command in
(record | compare) _arguments -S $specs '(-)*::command:_normal' ;;
(*) _arguments $specs '*:recording:_files' ;;
esac
