# shellcheck shell=bash
# Completes colltool and pset-run. All words come from --help, so they match the installed version.

_colltool() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${COMP_WORDS[0]/#\~/$HOME}") help subcommands index word choices
  COMPREPLY=()
  for ((index = 1; ; index++)); do
    help=$("${command[@]}" --help 2>/dev/null) || return
    subcommands=$(sed -n '/^Subcommands:/I,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help")
    if ((index == COMP_CWORD)) || ! grep -qxF -- "${COMP_WORDS[index]}" <<<"$subcommands"; then break; fi
    command+=("${COMP_WORDS[index]}")
  done
  ((index == COMP_CWORD)) || subcommands=

  # What follows "--" is the program's own command line.
  for word in "${COMP_WORDS[@]:index:COMP_CWORD-index}"; do
    [[ $word == -- ]] || continue
    if [[ $previous == -- && $current != */* ]]; then mapfile -t COMPREPLY < <(compgen -c -- "$current"); fi
    return 0
  done

  if [[ $current == -* ]]; then
    choices=$(grep -E '^ {1,12}-' <<<"$help" | sed -E 's/, +/,/; s/^ +//; s/[ {].*//; s/,/ /g')
  elif [[ $previous == -* ]]; then
    choices=$(grep -E '^ {1,12}-' <<<"$help" | grep -E -- "[ ,]${previous//[^a-z-]/} " |
      sed -n 's/^[^{]*{\([a-z0-9_.,-]*\)}.*/\1/p' | tr , ' ')
  else
    choices=$subcommands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _colltool colltool pset-run
