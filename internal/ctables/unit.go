package ctables

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Unit is a C file with what it includes.
type Unit struct {
	Name string
	// Variables are the initialised structs and arrays of structs, in order.
	Variables   []*Variable
	Enumerators map[string]Enumerator
	// Strings are the arrays of string literals.
	Strings map[string][]string

	parser *Parser
	ast    *cc.AST
}

// Enumerator is a member of an enum at file scope.
type Enumerator struct {
	Position
	Value int32
}

// Variable is a struct, or an array of them.
type Variable struct {
	Position
	Name string
	// Struct is the tag of its type.
	Struct          string
	Array, External bool
	Records         []Record
}

// Record is a struct's initialiser.
type Record struct {
	// Position is that of the first field written in the variable's own file: the others come from
	// macros.
	Position
	// Braced is false for an expression, which is what the use of an undefined macro looks like.
	Braced bool
	fields map[string]cc.ExpressionNode
}

func positionOf(node cc.Node) Position {
	position := node.Position()
	return Position{position.Filename, position.Line}
}

func newUnit(parser *Parser, name string, ast *cc.AST) *Unit {
	unit := &Unit{Name: name, Enumerators: map[string]Enumerator{}, Strings: map[string][]string{}, parser: parser, ast: ast}
	for name, nodes := range ast.Scope.Nodes {
		for _, node := range nodes {
			if enumerator, ok := node.(*cc.Enumerator); ok {
				if value, ok := integer(enumerator.Value()); ok {
					unit.Enumerators[name] = Enumerator{positionOf(enumerator), int32(value)}
				}
			}
		}
	}
	for list := ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		declaration := list.ExternalDeclaration.Declaration
		if declaration == nil {
			continue
		}
		for item := declaration.InitDeclaratorList; item != nil; item = item.InitDeclaratorList {
			if variable := newVariable(item.InitDeclarator); variable != nil {
				unit.Variables = append(unit.Variables, variable)
			} else if texts := stringsOf(item.InitDeclarator.Initializer); texts != nil {
				unit.Strings[item.InitDeclarator.Declarator.Name()] = texts
			}
		}
	}
	return unit
}

func stringsOf(initializer *cc.Initializer) (texts []string) {
	if initializer == nil {
		return nil
	}
	for list := initializer.InitializerList; list != nil; list = list.InitializerList {
		expression := list.Initializer.AssignmentExpression
		if expression == nil {
			return nil
		}
		text, ok := expression.Value().(cc.StringValue)
		if !ok {
			return nil
		}
		texts = append(texts, strings.TrimSuffix(string(text), "\x00"))
	}
	return texts
}

// Body is the preprocessed text of a function's body, or "" if the unit does not define it.
func (u *Unit) Body(function string) string {
	for list := u.ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		if definition := list.ExternalDeclaration.FunctionDefinition; definition != nil && definition.Declarator.Name() == function {
			return cc.NodeSource(definition.CompoundStatement)
		}
	}
	return ""
}

// Interface lists what the unit's own file declares: each function with its type, and each macro and
// enumerator as "constant".
func (u *Unit) Interface() map[string]string {
	declared := map[string]string{}
	for name, macro := range u.ast.Macros {
		if macro.Position().Filename == u.Name && len(macro.ReplacementList()) > 0 {
			declared[name] = "constant"
		}
	}
	for name, nodes := range u.ast.Scope.Nodes {
		if nodes[0].Position().Filename != u.Name {
			continue
		}
		switch node := nodes[0].(type) {
		case *cc.Enumerator:
			declared[name] = "constant"
		case *cc.Declarator:
			if function, ok := node.Type().(*cc.FunctionType); ok {
				declared[name] = signature(function)
			}
		}
	}
	return declared
}

func signature(function *cc.FunctionType) string {
	var parameters []string
	for _, parameter := range function.Parameters() {
		parameters = append(parameters, typeName(parameter.Type()))
	}
	if function.IsVariadic() {
		parameters = append(parameters, "...")
	}
	return typeName(function.Result()) + " (" + strings.Join(parameters, ", ") + ")"
}

func typeName(t cc.Type) string {
	if name := t.Typedef(); name != nil {
		return name.Name()
	}
	if pointer, ok := t.(*cc.PointerType); ok {
		return typeName(pointer.Elem()) + " *"
	}
	return t.Kind().String()
}

// RenameFields gives the fields of all records other names. A nested field's name has dots.
func (u *Unit) RenameFields(names map[string]string) {
	for _, variable := range u.Variables {
		for _, record := range variable.Records {
			for old, name := range names {
				if record.Has(old) {
					record.fields[name] = record.fields[old]
				}
			}
		}
	}
}

func newVariable(declaration *cc.InitDeclarator) *Variable {
	declarator, initializer := declaration.Declarator, declaration.Initializer
	if initializer == nil {
		return nil
	}
	variable := &Variable{Position: positionOf(declarator), Name: declarator.Name(), External: !declarator.IsStatic()}
	element := declarator.Type().Undecay()
	if array, ok := element.(*cc.ArrayType); ok {
		element, variable.Array = array.Elem(), true
	}
	structure, ok := element.(*cc.StructType)
	if !ok {
		return nil
	}
	tag := structure.Tag()
	variable.Struct = tag.SrcStr()
	if !variable.Array {
		variable.Records = []Record{newRecord(variable, initializer)}
		return variable
	}
	for list := initializer.InitializerList; list != nil; list = list.InitializerList {
		variable.Records = append(variable.Records, newRecord(variable, list.Initializer))
	}
	return variable
}

func newRecord(variable *Variable, initializer *cc.Initializer) Record {
	record := Record{Braced: initializer.AssignmentExpression == nil, fields: map[string]cc.ExpressionNode{}}
	record.collect(variable, initializer, "")
	if !record.Braced {
		record.Position = positionOf(initializer.AssignmentExpression)
	}
	if record.Line == 0 {
		record.Position = variable.Position
	}
	return record
}

func (r *Record) collect(variable *Variable, initializer *cc.Initializer, prefix string) {
	for list := initializer.InitializerList; list != nil; list = list.InitializerList {
		item := list.Initializer
		name := prefix
		if field := item.Field(); field != nil {
			name += field.Name()
		}
		if item.AssignmentExpression == nil {
			r.collect(variable, item, name+".")
			continue
		}
		r.fields[name] = item.AssignmentExpression
		at := positionOf(item.AssignmentExpression)
		if r.Line == 0 && at.File == variable.File && at.Line >= variable.Line {
			r.Position = at
		}
	}
}

// Has reports whether the initialiser gives a field.
func (r Record) Has(field string) bool { return r.fields[field] != nil }

// bare strips parentheses and casts from a pointer expression.
func bare(expression cc.ExpressionNode) cc.ExpressionNode {
	for {
		switch node := expression.(type) {
		case *cc.CastExpression:
			expression = node.CastExpression
		case *cc.ConstantExpression:
			expression = node.ConditionalExpression
		case *cc.ExpressionList:
			expression = node.AssignmentExpression
		case *cc.PrimaryExpression:
			if node.Case != cc.PrimaryExpressionExpr {
				return node
			}
			expression = node.ExpressionList
		default:
			return expression
		}
	}
}

func (r Record) null(field string) bool {
	if !r.Has(field) {
		return true
	}
	value, ok := integer(bare(r.fields[field]).Value())
	return ok && value == 0
}

// Text is a string field. It is not present if it is NULL.
func (r Record) Text(field string) (text string, present bool, err error) {
	if r.null(field) {
		return "", false, nil
	}
	value, ok := bare(r.fields[field]).Value().(cc.StringValue)
	if !ok {
		return "", false, fmt.Errorf("the %s must be a string literal", field)
	}
	return strings.TrimSuffix(string(value), "\x00"), true, nil
}

// Pointer is the name of the variable that a field points at, or "" for NULL.
func (r Record) Pointer(field string) (string, error) {
	if r.null(field) {
		return "", nil
	}
	expression := bare(r.fields[field])
	if unary, ok := expression.(*cc.UnaryExpression); ok && unary.Case == cc.UnaryExpressionAddrof {
		expression = bare(unary.CastExpression)
	}
	if primary, ok := expression.(*cc.PrimaryExpression); ok && primary.Case == cc.PrimaryExpressionIdent {
		return primary.Token.SrcStr(), nil
	}
	return "", fmt.Errorf("the %s must be NULL or name a table", field)
}

// Number is a numeric field.
func (r Record) Number(field string) (float64, error) {
	if !r.Has(field) {
		return 0, nil
	}
	value, ok := number(r.fields[field])
	if !ok {
		return 0, fmt.Errorf("the %s must be a constant number", field)
	}
	return value, nil
}

func integer(value cc.Value) (int64, bool) {
	switch value := value.(type) {
	case cc.Int64Value:
		return int64(value), true
	case cc.UInt64Value:
		return int64(value), true
	case *cc.ZeroValue:
		return 0, true
	}
	return 0, false
}

// number evaluates floating-point arithmetic itself: the parser has no infinities and no NaN.
func number(expression cc.ExpressionNode) (float64, bool) {
	if cc.IsIntegerType(expression.Type()) {
		if value, ok := expression.Value().(cc.UInt64Value); ok {
			return float64(value), true
		}
		value, ok := integer(expression.Value())
		return float64(value), ok
	}
	value, ok := floating(expression)
	if expression.Type().Kind() == cc.Float {
		value = float64(float32(value))
	}
	return value, ok
}

func floating(expression cc.ExpressionNode) (float64, bool) {
	switch node := expression.(type) {
	case *cc.CastExpression:
		return number(node.CastExpression)
	case *cc.ExpressionList:
		return number(node.AssignmentExpression)
	case *cc.PrimaryExpression:
		if node.Case == cc.PrimaryExpressionExpr {
			return number(node.ExpressionList)
		}
		value, err := strconv.ParseFloat(strings.TrimRight(node.Token.SrcStr(), "fFlL"), 64)
		return value, node.Case == cc.PrimaryExpressionFloat && err == nil
	case *cc.UnaryExpression:
		if node.Case == cc.UnaryExpressionMinus {
			value, ok := number(node.CastExpression)
			return -value, ok
		}
		if node.Case == cc.UnaryExpressionPlus {
			return number(node.CastExpression)
		}
	case *cc.AdditiveExpression:
		return arithmetic(node.AdditiveExpression, node.Token.SrcStr(), node.MultiplicativeExpression)
	case *cc.MultiplicativeExpression:
		return arithmetic(node.MultiplicativeExpression, node.Token.SrcStr(), node.CastExpression)
	case *cc.PostfixExpression:
		if callee, ok := node.PostfixExpression.(*cc.PrimaryExpression); ok {
			switch callee.Token.SrcStr() {
			case "__builtin_inf", "__builtin_huge_val":
				return math.Inf(1), true
			case "__builtin_nan":
				return math.NaN(), true
			}
		}
	}
	value, ok := expression.Value().(cc.Float64Value)
	return float64(value), ok
}

func arithmetic(leftNode cc.ExpressionNode, operator string, rightNode cc.ExpressionNode) (float64, bool) {
	left, leftKnown := number(leftNode)
	right, rightKnown := number(rightNode)
	results := map[string]float64{"+": left + right, "-": left - right, "*": left * right, "/": left / right}
	result, ok := results[operator]
	return result, ok && leftKnown && rightKnown
}

var identifier = regexp.MustCompile(`'[^']+'|\b[A-Za-z_]\w*`)

// Evaluate gives the values of those C expressions that are integer constants at the end of the
// unit.
func (u *Unit) Evaluate(expressions []string) map[string]int32 {
	values := map[string]int32{}
	var pending []string
	var epilogue strings.Builder
	for _, expression := range expressions {
		if value, err := strconv.ParseInt(expression, 0, 32); err == nil {
			values[expression] = int32(value)
		} else if enumerator, ok := u.Enumerators[expression]; ok {
			values[expression] = enumerator.Value
		} else if u.knows(expression, map[string]bool{}) {
			fmt.Fprintf(&epilogue, "enum { kiln_expression_%d = (%s) };\n", len(pending), expression)
			pending = append(pending, expression)
		}
	}
	if len(pending) == 0 {
		return values
	}
	// What does not evaluate here stays text, for the C compiler to judge.
	if ast, err := u.parser.translate(u.Name, epilogue.String()); err == nil {
		enumerators := newUnit(u.parser, u.Name, ast).Enumerators
		for i, expression := range pending {
			if enumerator, ok := enumerators[fmt.Sprintf("kiln_expression_%d", i)]; ok {
				values[expression] = enumerator.Value
			}
		}
	}
	return values
}

// knows reports whether every name in an expression is an enumerator, or a macro made of them.
func (u *Unit) knows(expression string, seen map[string]bool) bool {
	for _, name := range identifier.FindAllString(expression, -1) {
		if _, ok := u.Enumerators[name]; ok || seen[name] || name[0] == '\'' {
			continue
		}
		macro := u.ast.Macros[name]
		if macro == nil {
			return false
		}
		seen[name] = true
		for _, parameter := range macro.Params {
			seen[parameter.SrcStr()] = true
		}
		for _, token := range macro.ReplacementList() {
			if !u.knows(token.SrcStr(), seen) {
				return false
			}
		}
	}
	return true
}
