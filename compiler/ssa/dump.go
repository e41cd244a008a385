package ssa

import (
	"fmt"
	"strings"

	"github.com/kiln/kiln/compiler/image"
)

// String lists every function.
func (p *Program) String() string {
	var out strings.Builder
	for _, f := range p.Funcs {
		out.WriteString(f.String())
	}
	return out.String()
}

// String lists the function's blocks and values.
func (f *Func) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "function %s\n", f.Name)
	for _, b := range f.Blocks {
		fmt.Fprintf(&out, "  b%d:%s", b.Index, blockList(" from", b.Preds))
		if b.Handler != nil {
			fmt.Fprintf(&out, " handler b%d", b.Handler.Index)
		}
		for _, v := range b.Values {
			fmt.Fprintf(&out, "\n    %s", v.describe())
			if v.Guess != 0 {
				fmt.Fprintf(&out, " guess %#x", uint32(v.Guess))
			}
		}
		fmt.Fprintf(&out, "%s\n", blockList(" ->", b.Succs))
	}
	return out.String()
}

func blockList(title string, blocks []*Block) string {
	if len(blocks) == 0 {
		return ""
	}
	for _, b := range blocks {
		title += fmt.Sprintf(" b%d", b.Index)
	}
	return title
}

// String is the value as an argument.
func (v *Value) String() string {
	if v.Op != Const {
		return fmt.Sprintf("v%d", v.ID)
	}
	if text, ok := v.Spelling(); ok && v.Type != String {
		return string(text)
	}
	if v == HoleValue {
		return "hole"
	}
	return describeAux(v.Aux)
}

func (v *Value) describe() string {
	parts := []string{v.Op.String()}
	if v.Aux != nil {
		parts = append(parts, describeAux(v.Aux))
	}
	if v.Int != 0 {
		parts = append(parts, fmt.Sprintf("#%d", v.Int))
	}
	for _, arg := range v.Args {
		parts = append(parts, arg.String())
	}
	if v.Op.Result() == 0 {
		return strings.Join(parts, " ")
	}
	return fmt.Sprintf("%s = %s : %s", v, strings.Join(parts, " "), v.Type)
}

func describeAux(aux any) string {
	switch aux := aux.(type) {
	case *Variable:
		return fmt.Sprintf("%s.%d", aux.Name, aux.ID)
	case *Func:
		return fmt.Sprintf("<%s>", aux.Name)
	case *Keys:
		return fmt.Sprint(aux.Names)
	case image.Text:
		return fmt.Sprintf("%q", string(aux))
	}
	return fmt.Sprint(aux)
}
