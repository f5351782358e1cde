// Each script passes the typed line to `dataraft __complete`, so the scripts stay valid after an upgrade.
// The output has one candidate per line, with its description after a tab. The line FILES asks for file names.
export const FILES = ":files";

const bash = `_dataraft() {
  local line=\${COMP_LINE:0:COMP_POINT} candidate meaning
  # Bash replaces only what follows a : or an =.
  local word=\${line##*[[:space:]]}
  local kept=\${word%"$2"}
  [[ $kept == *[:=] ]] || kept=
  COMPREPLY=()
  while IFS=$'\\t' read -r candidate meaning; do
    if [[ $candidate == ${FILES} ]]; then compopt -o default; else COMPREPLY+=("\${candidate#"$kept"}"); fi
  done < <(dataraft __complete -- "$line" 2>/dev/null)
}
complete -F _dataraft dataraft`;

const zsh = `#compdef dataraft
_dataraft() {
  local line result=1
  local -a candidates
  for line in \${(f)"$(dataraft __complete -- "\${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"}; do
    if [[ $line == ${FILES} ]]; then
      _files && result=0
    else
      candidates+=("\${\${line//:/\\\\:}/$'\\t'/:}")
    fi
  done
  _describe dataraft candidates && result=0
  return result
}
if [[ $funcstack[1] == _dataraft ]]; then _dataraft "$@"; else compdef _dataraft dataraft; fi`;

const fish = `function __dataraft_complete
  for line in (dataraft __complete -- (commandline -cp | string collect) 2>/dev/null)
    if test "$line" = ${FILES}
      __fish_complete_path (commandline -ct)
    else
      printf '%s\\n' $line
    end
  end
end
complete -c dataraft -f -a '(__dataraft_complete)'`;

export const SCRIPTS = { bash, zsh, fish };
