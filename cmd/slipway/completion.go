package main

import (
	"errors"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/schemas"
)

// Each script offers a flag's values after the flag, a command's flags after a dash, the
// commands first, and then a command's arguments. Where it has none of these, it offers paths.
var completions = map[string]string{
	"bash": `_slipway() {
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
` + shellOffers + `  if [[ -n $offers ]]; then compadd -- ${=offers}; else _files; fi
}
if [[ ${funcstack[1]} == _slipway ]]; then _slipway; else compdef _slipway slipway; fi
`,
	"fish": `complete -c slipway -n __fish_use_subcommand -f -a '{{.Commands}}'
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
  $offers = if ($typed.Count -eq 1) { '{{.Commands}}' } elseif ($word -like '-*') { $flags[$typed[1]] } elseif ($typed.Count -eq 2) { $arguments[$typed[1]] } else { $values[$typed[-1]] }
  "$offers".Split(' ') | Where-Object { $_ -and $_.StartsWith($word) }
}
`,
}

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

// offers has lists of words. Flags and Arguments are by command, and Values by flag.
type offers struct {
	Commands                 string
	Flags, Arguments, Values map[string]string
}

func offersOf(app *cli.App) offers {
	var commands, rules, releases []string
	flags := map[string]string{}
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
		names := []string{"--help"}
		for _, flag := range command.VisibleFlags() {
			if name := flag.Names()[0]; name != "help" {
				names = append(names, "--"+name)
			}
		}
		flags[command.Name] = strings.Join(names, " ")
	}
	for _, rule := range lint.Rules() {
		rules = append(rules, rule.Name)
	}
	for release := schemas.Oldest(); release <= schemas.Latest(); release++ {
		releases = append(releases, release.String())
	}
	const formats = "text short markdown json sarif junit github"
	return offers{
		Commands: strings.Join(commands, " "), Flags: flags,
		Arguments: map[string]string{"install": "kustomize helm", "completion": "bash zsh fish powershell", "rules": strings.Join(rules, " ")},
		Values: map[string]string{
			"--output": formats, "-o": formats, "--color": "auto always never", "--fail-on": "error unchecked warning",
			"--apply-mode": "client server", "--order": "install uninstall", "--pod-security": "privileged baseline restricted", "--image-pull-policy": "Always IfNotPresent Never",
			"--rule": strings.Join(rules, " "), "--kubernetes-version": strings.Join(releases, " "),
		},
	}
}

func completion(c *cli.Context) error {
	script, ok := completions[c.Args().First()]
	if !ok || c.NArg() != 1 {
		return errors.New("name a shell: bash, zsh, fish or powershell")
	}
	return template.Must(template.New("").Funcs(template.FuncMap{"split": strings.Fields}).Parse(script)).Execute(c.App.Writer, offersOf(c.App))
}
