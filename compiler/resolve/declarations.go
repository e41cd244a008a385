package resolve

import (
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// BoundNames visits the identifiers that a binding target declares. The target may be nil.
func BoundNames(target ast.Expression, visit func(*ast.Identifier)) {
	switch target := target.(type) {
	case *ast.Identifier:
		visit(target)
	case *ast.AssignExpression:
		BoundNames(target.Left, visit)
	case *ast.ArrayPattern:
		for _, element := range target.Elements {
			BoundNames(element, visit)
		}
		BoundNames(target.Rest, visit)
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			BoundNames(property, visit)
		}
		BoundNames(target.Rest, visit)
	case *ast.PropertyShort:
		visit(&target.Name)
	case *ast.PropertyKeyed:
		BoundNames(target.Value, visit)
	}
}

// VarNames visits the names of a function's var declarations, repeats included.
func VarNames(declarations []*ast.VariableDeclaration, visit func(*ast.Identifier)) {
	for _, declaration := range declarations {
		for _, binding := range declaration.List {
			BoundNames(binding.Target, visit)
		}
	}
}

// LexicalNames visits what let, const and class declare directly in a list of statements.
func LexicalNames(list []ast.Statement, visit func(*ast.Identifier, Kind)) {
	for _, statement := range list {
		switch statement := statement.(type) {
		case *ast.LexicalDeclaration:
			kind := Let
			if statement.Token == token.CONST {
				kind = Const
			}
			for _, binding := range statement.List {
				BoundNames(binding.Target, func(id *ast.Identifier) { visit(id, kind) })
			}
		case *ast.ClassDeclaration:
			visit(statement.Class.Name, Let)
		}
	}
}

// Functions are the functions declared directly in a list of statements.
func Functions(list []ast.Statement) []*ast.FunctionLiteral {
	var functions []*ast.FunctionLiteral
	for _, statement := range list {
		if declaration, ok := statement.(*ast.FunctionDeclaration); ok {
			functions = append(functions, declaration.Function)
		}
	}
	return functions
}

// IsSimple reports whether the parameters are only names, so that binding them runs no code.
func IsSimple(parameters *ast.ParameterList) bool {
	for _, parameter := range parameters.List {
		if _, named := parameter.Target.(*ast.Identifier); !named || parameter.Initializer != nil {
			return false
		}
	}
	_, named := parameters.Rest.(*ast.Identifier)
	return named || parameters.Rest == nil
}
