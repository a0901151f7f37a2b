package lazy

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"
)

// A faulty expression would otherwise show only on the rare input that needs it.
func TestEveryLiteralExpressionCompiles(t *testing.T) {
	positions, count := token.NewFileSet(), 0
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if expression, ok := literalExpression(positions, node); ok {
				count++
				if _, err := regexp.Compile(expression); err != nil {
					t.Errorf("%s: %v", positions.Position(node.Pos()), err)
				}
			}
		}
		return nil
	})
	if err != nil || count == 0 {
		t.Fatalf("found %d expressions: %v", count, err)
	}
}

// literalExpression returns the argument of a call of Regexp, if it is made of literals alone.
func literalExpression(positions *token.FileSet, node ast.Node) (string, bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok || types.ExprString(call.Fun) != "lazy.Regexp" {
		return "", false
	}
	result, err := types.Eval(positions, nil, token.NoPos, types.ExprString(call.Args[0]))
	if err != nil {
		return "", false
	}
	return constant.StringVal(result.Value), true
}
