package frontend

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// Assigning to a constant is a TypeError at run time, but esbuild refuses to bundle it. So such a
// constant is bundled as a `let`, and gets its keyword back afterwards.

// place is an offset in a file, by the file's name.
type place struct {
	name   string
	offset int
}

// assignedConstants are the messages about assignments to constants, by where each is declared.
type assignedConstants map[place]api.Message

// relaxConstants changes the keyword of each constant that a message is about.
func (b *bundler) relaxConstants(messages []api.Message) assignedConstants {
	assigned := assignedConstants{}
	for _, message := range messages {
		if !strings.HasSuffix(message.Text, "because it is a constant") || len(message.Notes) == 0 || message.Notes[0].Location == nil {
			continue
		}
		if source, offset := locateBy(b.find)(message.Notes[0].Location); source != nil {
			assigned[place{source.name, offset}] = message
			b.relaxed[source.name] = source.text
		}
	}
	for name, text := range b.relaxed {
		changed := []byte(text)
		for scanner := newScanner(text); scanner.more(); scanner.token() {
			_, declared := assigned[place{name, scanner.offset}]
			if keyword := scanner.open[len(scanner.open)-1].constant; declared && keyword > 0 {
				copy(changed[keyword-len("const"):], "let  ")
			}
		}
		b.relaxed[name] = string(changed)
	}
	return assigned
}

// restore undoes relaxConstants. It gives back the messages for which it cannot: the variables of a
// module that starts on demand have no declarations of their own.
func (assigned assignedConstants) restore(unit *Unit) (left []api.Message) {
	about := func(bindings ...*ast.Binding) (messages []api.Message) {
		for _, binding := range bindings {
			walk(binding.Target, func(node ast.Node) {
				if id, ok := node.(*ast.Identifier); ok {
					source, offset := unit.locate(id.Idx)
					if message, found := assigned[place{source.name, offset}]; found {
						messages = append(messages, message)
					}
				}
			})
		}
		return messages
	}
	walk(unit.Program.Body, func(node ast.Node) {
		if loop, ok := node.(*ast.ForLoopInitializerLexicalDecl); ok {
			node = &loop.LexicalDeclaration
		}
		switch node := node.(type) {
		case *ast.LexicalDeclaration:
			if about(node.List...) != nil {
				node.Token = token.CONST
			}
		case *ast.ForDeclaration:
			node.IsConst = node.IsConst || about(&ast.Binding{Target: node.Target}) != nil
		case *ast.VariableStatement:
			left = append(left, about(node.List...)...)
		}
	})
	return left
}
