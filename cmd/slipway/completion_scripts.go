package main

// completions holds the template of each shell's script. A script offers the commands as the first word, a command's
// flags after a dash, a flag's values after the flag, and a command's arguments as the second word. Otherwise it
// offers paths. For the names of units, it passes the command's other words to slipway complete-unit.
//
//nolint:lll // the scripts are printed as they are written here
var completions = map[string]string{
	"bash": `# Bash splits a name at each colon, and replaces only its last part. So the name is read from the line.
_slipway_units() {
  # A word is closed quotes, escapes and other characters, and then perhaps a quote that is still open.
  local word='(("[^"]*"|'"'[^']*'"'|\\.|[^[:space:]"'"'"'\\])*)("[^"]*|'"'[^']*"')?'
  local line=${COMP_LINE-${COMP_WORDS[*]}} replaced=${2-${COMP_WORDS[COMP_CWORD]}}
  local point=${COMP_POINT-${#line}}
  [[ ${line:0:point} =~ ^(.*)[[:space:]]--unit(=|[[:space:]]+)($word)$ ]] || return
  local others="${BASH_REMATCH[1]} ${line:point}" typed=${BASH_REMATCH[3]} quote=${BASH_REMATCH[6]:0:1} kept name
  # xargs takes quotes away, and expands nothing.
  kept=$(xargs printf %s 2>/dev/null <<<"${typed%"$replaced"}$quote")
  typed=$(xargs printf %s 2>/dev/null <<<"$typed$quote")
  COMPREPLY=()
  while IFS= read -r name; do
    [[ $name == "$typed"* ]] || continue
    name=${name#"$kept"}
    case $quote in
      '') printf -v name %q "$name"; name=${name//:/\\:} ;;
      *) [[ $name == *[\'\"\$\\\!$'\x60']* ]] && continue ;; # the quotes could not hold it
    esac
    COMPREPLY+=("$name")
  done < <(xargs "${COMP_WORDS[0]}" 2>/dev/null <<<"complete-unit ${others#*"${COMP_WORDS[1]}"}")
  compopt +o default 2>/dev/null || true
}
_slipway() {
  _slipway_units "$@" && return
  local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} command=${COMP_WORDS[1]} place=$COMP_CWORD offers
  # Bash splits --output=json into three words.
  if [[ $typed == = ]]; then typed=; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD-2]}; fi
` + shellOffers + `  COMPREPLY=($(compgen -W "$offers" -- "$typed"))
}
complete -o default -F _slipway slipway
`,
	"zsh": `#compdef slipway
_slipway() {
  local typed=${words[CURRENT]} before=${words[CURRENT-1]} command=${words[2]} place=$((CURRENT-1)) offers
  if [[ $typed == --*=* ]]; then before=${typed%%=*} typed= place=; compset -P 1 '*='; fi
  if [[ $before == --unit ]]; then
    local -a names=(${(f)"$(${(Q)words[1]} complete-unit "${(@Q)words[3,-1]}" 2>/dev/null)"})
    compadd -a names
    return
  fi
` + shellOffers + `  if [[ -n $offers ]]; then compadd -- ${=offers}; else _files; fi
}
if [[ ${funcstack[1]} == _slipway ]]; then _slipway; else compdef _slipway slipway; fi
`,
	"fish": `function __slipway_units
  set -l before (commandline -opc)
  set -l typed (commandline -ot)
  set -l after (commandline -op)
  set -e after[1..(count $before $typed)]
  test $before[-1] = --unit; and set -a before ''
  $before[1] complete-unit $before[3..-1] $after 2>/dev/null
end
complete -c slipway -l unit -n '__fish_seen_subcommand_from show images' -x -a '(__slipway_units)'
complete -c slipway -n __fish_use_subcommand -f -a '{{.Commands}}'
{{- range $command, $flags := .Flags}}{{range split $flags}}
complete -c slipway -n '__fish_seen_subcommand_from {{$command}}' -l {{slice . 2}}{{with index $.Values .}} -x -a '{{.}}'{{end}}
{{- end}}{{end}}
complete -c slipway -s o -x -a '{{index .Values "-o"}}'
{{- range $command, $words := .Arguments}}
complete -c slipway -n 'test (commandline -opc)[-1] = {{$command}} -a (count (commandline -opc)) = 2' -f -a '{{$words}}'
{{- end}}
`,
	"powershell": `Register-ArgumentCompleter -Native -CommandName slipway -ScriptBlock {
  param($word, $line, $cursor)
  $flags = @{ {{range $command, $flags := .Flags}}'{{$command}}' = '{{$flags}}'; {{end}}}
  $values = @{ {{range $flag, $words := .Values}}'{{$flag}}' = '{{$words}}'; {{end}}}
  $arguments = @{ {{range $command, $words := .Arguments}}'{{$command}}' = '{{$words}}'; {{end}}}
  $typed = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
  if ($typed[-1] -eq '--unit') {
    $texts = @($line.CommandElements | ForEach-Object { if ($_.Value -is [string]) { $_.Value } else { "$_" } })
    $others = @($texts | Select-Object -First ($typed.Count - 1) | Select-Object -Skip 2) +
      @($texts | Select-Object -Skip ($typed.Count + [int][bool]$word))
    return & $typed[0] complete-unit @others 2>$null | Where-Object { $_.StartsWith($word.Trim("'", '"')) } |
      ForEach-Object { "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($_) + "'" }
  }
  $offers = if ($typed.Count -eq 1) { '{{.Commands}}' } elseif ($word -like '-*') { $flags[$typed[1]] } elseif ($typed.Count -eq 2) { $arguments[$typed[1]] } else { $values[$typed[-1]] }
  "$offers".Split(' ') | Where-Object { $_ -and $_.StartsWith($word) }
}
`,
}

// shellOffers is the part that the scripts for bash and zsh share.
const shellOffers = `  if [[ $place == 1 ]]; then
    offers="{{.Commands}}"
  elif [[ $typed == -* ]]; then
    case $command in
{{- range $command, $flags := .Flags}}
      {{$command}}) offers="{{$flags}}" ;;
{{- end}}
    esac
  elif [[ $place == 2 ]]; then
    case $command in
{{- range $command, $words := .Arguments}}
      {{$command}}) offers="{{$words}}" ;;
{{- end}}
    esac
  else
    case $before in
{{- range $flag, $words := .Values}}
      {{$flag}}) offers="{{$words}}" ;;
{{- end}}
    esac
  fi
`
