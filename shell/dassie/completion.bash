# shellcheck shell=bash
# Completes the commands and options of `dassie`, from its help. Other words are local files.

_dassie_complete() {
  local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices=''
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | grep -oP '^  \K[a-z]+')
  elif [[ $command == example && $COMP_CWORD == 2 ]]; then
    choices=$("$1" example --help | grep -oP 'one of \K.*' | tr -d ,)
  elif [[ $word == -* ]]; then
    choices=$("$1" "$command" --help 2>&1 | grep -oP '(?<=[ ,[|])--?[a-zA-Z][a-zA-Z-]*')
  elif [[ $command == start || $command == stop ]]; then
    choices='namenode datanode scheduler worker web'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _dassie_complete dassie
