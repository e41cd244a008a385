package frontend

import (
	"reflect"

	"github.com/grafana/sobek/ast"
)

// walk visits every node that a pointer leads to from a node or a list of them, parents first.
func walk(root any, visit func(ast.Node)) {
	inspect(root, func(node ast.Node) bool {
		visit(node)
		return true
	})
}

// inspect is walk, but enters a node only if visit returns true. The parser has no visitor, and
// reflection cannot fall behind its node types.
func inspect(root any, visit func(ast.Node) bool) { walkValue(reflect.ValueOf(root), visit) }

// declarationList is the type of a function's index of its var declarations, which are also in its body.
var declarationList = reflect.TypeFor[[]*ast.VariableDeclaration]()

func walkValue(value reflect.Value, visit func(ast.Node) bool) {
	switch value.Kind() {
	case reflect.Interface:
		walkValue(value.Elem(), visit)
	case reflect.Pointer:
		if node, ok := value.Interface().(ast.Node); ok && !value.IsNil() && visit(node) {
			walkValue(value.Elem(), visit)
		}
	case reflect.Struct:
		for index := range value.NumField() {
			walkValue(value.Field(index), visit)
		}
	case reflect.Slice:
		if value.Type() != declarationList {
			for index := range value.Len() {
				walkValue(value.Index(index), visit)
			}
		}
	}
}
