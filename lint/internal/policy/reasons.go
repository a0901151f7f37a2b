package policy

import "errors"

// These are the reasons for not running a policy that all engines have.
var (
	ErrUser          = errors.New("it depends on who makes the request")
	ErrOpenNamespace = errors.New("it depends on the namespace, which an object leaves open")
	ErrUnfilled      = errors.New("it depends on a ${variable} that is not filled in")
	ErrOpaque        = errors.New("it depends on a value that is encrypted or filled in later")
)
