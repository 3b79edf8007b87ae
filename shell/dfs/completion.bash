# shellcheck shell=bash
# Completes the commands of `dfs`, and paths in the file system. Source it from ~/.bashrc.

_dfs_complete() {
  local word index command='' settings=() words=()
  # Bash cuts words at colons and equal signs, which URIs and names hold.
  # shellcheck disable=SC2162 # The backslashes that the user typed are meant to be removed.
  read -a words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:0:COMP_POINT} == *[^\\]' ' ]] && words+=('')
  word=${words[-1]}
  for ((index = 1; index < ${#words[@]} - 1; index++)); do
    case ${words[index]} in
      -D | -fs | -conf) settings+=("${words[index]}" "${words[++index]}") ;;
      -D*) settings+=("${words[index]}") ;;
      *) command=${command:-${words[index]}} ;;
    esac
  done

  local found=() is_local=false operands=0
  for ((index = ${#words[@]} - 2; index > 0; index--)); do
    [[ ${words[index]} == -* ]] && break
    ((++operands))
  done
  case $command in
    '') word=${word:--} ;;
    -put | -copyFromLocal | -moveFromLocal | -appendToFile) ((operands == 0)) && is_local=true ;;
    -get | -copyToLocal | -getmerge) ((operands > 0)) && is_local=true ;;
  esac
  COMPREPLY=()
  if $is_local; then
    compopt -o default 2>/dev/null
    return 0
  fi
  mapfile -t found < <("${words[0]}" "${settings[@]}" --complete "$word" 2>/dev/null)
  # Only what follows the last cut is replaced.
  local kept=${word%"${word##*[:=]}"} candidate
  for candidate in "${found[@]}"; do
    printf -v candidate %q "${candidate#"$kept"}"
    COMPREPLY+=("$candidate")
  done
  [[ ${COMPREPLY[0]-} == */ ]] && compopt -o nospace 2>/dev/null
  return 0
}

complete -F _dfs_complete dfs
