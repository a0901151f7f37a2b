package finding

// refusal is what a finding becomes for those who would print the objects of its build.
type refusal struct {
	rule *Rule
	help string
}

// Stopping says that the finding's build cannot be printed, which is an error of some rule.
// The help replaces the finding's own help and cure there, unless it is empty.
func (f Finding) Stopping(rule *Rule, help string) Finding {
	f.inOutput = &refusal{rule, help}
	return f
}

// StopsOutput reports whether Stopping has been called.
func (f Finding) StopsOutput() bool { return f.inOutput != nil }

// ForOutput is the finding for those who would print the objects of its build.
func (f Finding) ForOutput() Finding {
	if f.inOutput == nil {
		return f
	}
	if f.inOutput.help != "" {
		f = f.WithHelp(f.inOutput.help).Lacking("", nil)
	}
	return f.WithRule(f.inOutput.rule)
}
