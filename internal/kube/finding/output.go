package finding

// outputError is the rule and the help that a finding takes when a command prints the objects of its build.
type outputError struct {
	rule *Rule
	help string
}

// BlockingOutput marks a finding whose build must not be printed. A command that prints objects reports it under
// the given rule. If help is not empty, it then replaces the finding's own help and remedy.
func (f Finding) BlockingOutput(rule *Rule, help string) Finding {
	f.inOutput = &outputError{rule, help}
	return f
}

// BlocksOutput reports whether BlockingOutput has marked the finding.
func (f Finding) BlocksOutput() bool { return f.inOutput != nil }

// ForOutput returns the finding as it is reported by a command that prints the objects of its build.
func (f Finding) ForOutput() Finding {
	if f.inOutput == nil {
		return f
	}
	if f.inOutput.help != "" {
		f = f.WithHelp(f.inOutput.help).WithMissingInput("", nil)
	}
	return f.WithRule(f.inOutput.rule)
}
