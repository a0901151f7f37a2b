// Package rego runs the Rego of a ConstraintTemplate on OPA's evaluator, without access to anything but its input.
//
// It does not use the driver of Gatekeeper's framework, which cannot count steps or treat a value as unknown. That
// driver and the framework's checks of imports and references also link glog, which would add flags to every program
// that embeds Slipway.
package rego

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	regoschema "github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego/schema"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
)

// Program is a compiled template. It is safe for concurrent use.
type Program struct {
	compiler *ast.Compiler
	query    ast.Body
	mentions
	// blocked has an unknown for the result of each call that was taken out of the program, such as http.send.
	blocked []Unknown
	// unblockable is set if such a call could not be taken out. The program is then never run.
	unblockable error
}

// Fault is the reason why Gatekeeper refuses some Rego.
type Fault struct {
	// Field is "rego" or an item such as "libs[0]". Line is counted within that field, and is 0 if it is not known.
	Field   string
	Line    int
	Message string
}

func (f *Fault) Error() string {
	if f.Line == 0 {
		return f.Message
	}
	return fmt.Sprintf("%s (line %d of %s)", f.Message, f.Line, f.Field)
}

const mainField = "rego"

func faultAt(at *ast.Location, format string, args ...any) *Fault {
	at = cmp.Or(at, &ast.Location{})
	return &Fault{Field: cmp.Or(at.File, mainField), Line: at.Row, Message: fmt.Sprintf(format, args...)}
}

// faultOf converts the first of OPA's errors.
func faultOf(field string, err error) *Fault {
	var all ast.Errors
	var first *ast.Error
	if errors.As(err, &all) && len(all) > 0 {
		first = all[0]
	} else if !errors.As(err, &first) {
		return &Fault{Field: field, Message: err.Error()}
	}
	return faultAt(first.Location, "%s", first.Message)
}

var capabilities = sync.OnceValue(func() *ast.Capabilities {
	all := ast.CapabilitiesForThisVersion()
	all.AllowNet = []string{}
	anyToAny := types.NewFunction(types.Args(types.A), types.A)
	all.Builtins = append(all.Builtins, &ast.Builtin{Name: externalData, Decl: anyToAny})
	return all
})

// Compile compiles a template's Rego, and checks it against Gatekeeper's rules.
func Compile(source *regoschema.Source) (*Program, *Fault) {
	options := ast.ParserOptions{RegoVersion: ast.RegoV0, Capabilities: capabilities()}
	if source.Version == "v1" {
		options.RegoVersion = ast.RegoV1
	}
	p := &Program{compiler: ast.NewCompiler().WithCapabilities(capabilities())}
	p.texts = map[string]bool{}
	modules := map[string]*ast.Module{}
	for i, text := range slices.Concat([]string{source.Rego}, source.Libs) {
		field := mainField
		prepare := prepareMain
		if i > 0 {
			field = fmt.Sprintf("libs[%d]", i-1)
			prepare = checkLibrary
		}
		module, err := ast.ParseModuleWithOpts(field, text, options)
		if err != nil {
			return nil, faultOf(field, err)
		}
		if fault := cmp.Or(prepare(module), checkImports(module), checkData(module)); fault != nil {
			return nil, fault
		}
		p.scan(module)
		modules[field] = module
	}
	p.compiler.Compile(modules)
	if p.compiler.Failed() {
		return nil, faultOf(mainField, p.compiler.Errors)
	}
	var err error
	query := ast.MustParseBody("data.template.violation[" + string(result) + "]")
	if p.query, err = p.compiler.QueryCompiler().Compile(query); err != nil {
		return nil, &Fault{Field: mainField, Message: "violation must be a set"}
	}
	p.blockOutsideCalls()
	return p, nil
}

func dataRef(key string) ast.Ref { return ast.DefaultRootRef.Append(ast.StringTerm(key)) }

// prepareMain moves the template's own module to where the query looks for it.
func prepareMain(module *ast.Module) *Fault {
	if !slices.ContainsFunc(module.Rules, func(rule *ast.Rule) bool { return rule.Head.Name == "violation" }) {
		return faultAt(module.Package.Location, "there is no rule named violation")
	}
	module.Package.Path = dataRef("template")
	return nil
}

func checkLibrary(module *ast.Module) *Fault {
	if path := module.Package.Path; len(path) < 3 || !path.HasPrefix(dataRef("lib")) {
		return faultAt(module.Package.Location, "a library's package must lie under lib")
	}
	return nil
}

func checkImports(module *ast.Module) *Fault {
	for _, imported := range module.Imports {
		switch path, _ := imported.Path.Value.(ast.Ref); {
		case path.Equal(ast.RegoV1CompatibleRef):
			return faultAt(imported.Location, "rego.v1 cannot be imported; a source under code takes version: v1")
		case !path.HasPrefix(dataRef("lib")) && !path.HasPrefix(ast.Ref{ast.FutureRootDocument}):
			return faultAt(imported.Location, "only data.lib and future can be imported, and not %s", path)
		}
	}
	return nil
}

func checkData(module *ast.Module) (fault *Fault) {
	for _, rule := range module.Rules {
		ast.WalkRefs(rule, func(ref ast.Ref) bool {
			isAllowed := ref.HasPrefix(dataRef("lib")) || ref.HasPrefix(dataRef("inventory"))
			if fault == nil && ref.HasPrefix(ast.DefaultRootRef) && !isAllowed {
				const message = "only data.inventory and data.lib can be read, and not %s"
				fault = faultAt(ref[0].Location, message, ref.GroundPrefix())
			}
			return false
		})
	}
	return fault
}
