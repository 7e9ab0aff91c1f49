# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# shellcheck shell=bash
# The flags come from --help, and so from the table that the parser uses.

_bidrec() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command=record choices=''

	case ${COMP_WORDS[1]} in
	report | diff | list | decompress | compare | doctor) ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]} ;;
	esac
	case $previous in
	--source) choices='auto bpf tracepoint fentry sideband' ;;
	--call-graph) choices='unwind fp dwarf lbr' ;;
	-e | --event) choices='cpu-clock task-clock page-faults context-switches cycles instructions' ;;
	-u | --uid | --run-as) choices=$(compgen -u) ;;
	-p | --pid | -t | --tid) choices=$(cd /proc && echo [0-9]*) ;;
	*)
		if [[ $word == -* ]]; then
			choices=$("$1" "$command" --help | sed -n 's/^ *\(-., \)\?\(--[a-z-]*\).*/\2/p')
		elif ((COMP_CWORD == 1)); then
			choices="record report diff list decompress compare doctor $(perf --list-cmds 2>/dev/null)"
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(
		compgen -W "$choices" -- "$word"
		if [[ $word != -* && ($previous == -- || $COMP_CWORD == 1) ]]; then
			compgen -c -- "$word"
		fi
	)
}

complete -o default -F _bidrec bidrec
