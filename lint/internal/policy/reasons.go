package policy

import (
	"errors"
	"fmt"
)

// These are the reasons for not running a policy that the engines share.
var (
	ErrUser          = errors.New("it depends on who makes the request")
	ErrOpenNamespace = errors.New("it depends on the namespace, which an object leaves open")
	ErrUnfilled      = errors.New("it depends on a ${variable} that is not filled in")
	ErrOpaque        = errors.New("it depends on a value that is encrypted or filled in later")
	ErrCopiesSecret  = errors.New("it could copy a Secret's values into fields that a report shows")
)

// MissingNamespace returns the reason for not running a policy that needs a Namespace which is not known.
func MissingNamespace(name string) error {
	return fmt.Errorf("it needs the Namespace %q, which is not in the input", name)
}
