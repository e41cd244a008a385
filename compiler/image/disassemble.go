package image

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/kiln/kiln/compiler/isa"
)

const longestListedText = 60

var (
	flagNames = []string{"generator", "async", "constructor", "class", "derived", "rest", "arguments", "new.target"}

	symbolicOperands = map[isa.Operand]map[int]string{
		isa.Special: {
			int(isa.Undefined): "undefined", int(isa.Null): "null", int(isa.False): "false",
			int(isa.True): "true", int(isa.Hole): "hole",
		},
		isa.Type: {
			int(isa.TypeUndefined): "undefined", int(isa.TypeBoolean): "boolean", int(isa.TypeNumber): "number",
			int(isa.TypeString): "string", int(isa.TypeSymbol): "symbol", int(isa.TypeBigInt): "bigint",
			int(isa.TypeFunction): "function", int(isa.TypeObject): "object", int(isa.TypeAnyObject): "any-object",
		},
		isa.SuspendReason: {isa.Yielding: "yield", isa.Awaiting: "await", isa.Delegating: "delegate"},
	}
)

// Summarize writes a table of the image's sections and their sizes.
func Summarize(w io.Writer, img *Image) error {
	sizes, err := img.Sizes()
	if err != nil {
		return err
	}
	out := listing{bufio.NewWriter(w), img}
	out.printf("%-10s %8s %8s\n", "section", "bytes", "count")
	lines := 0
	for _, function := range img.Functions {
		lines += len(function.Lines)
	}
	out.printf("%-10s %8d\n", "header", sizes.Header)
	out.printf("%-10s %8d %8d\n", "strings", sizes.Strings, len(img.Strings))
	out.printf("%-10s %8d %8d\n", "constants", sizes.Constants, len(img.Constants))
	out.printf("%-10s %8d %8d\n", "functions", sizes.Functions, len(img.Functions))
	out.printf("%-10s %8d\n", "code", sizes.Code)
	out.printf("%-10s %8d %8d\n", "lines", sizes.Lines, lines)
	out.printf("%-10s %8d %8d\n", "sites", sizes.Sites, len(img.Sites))
	if img.Snapshot != nil {
		out.printf("%-10s %8d %8d\n", "snapshot", sizes.Snapshot, img.Snapshot.Header().Cells)
	}
	out.printf("%-10s %8d\n", "total", sizes.Total)
	out.printf("\nversion: %d\nstatic variables: %d\n", isa.Version, img.Statics)
	if img.Snapshot != nil {
		h := img.Snapshot.Header()
		out.printf("snapshot: %d bytes of link data, %d strings, %d shapes, %d changes to built-in objects\n",
			img.Snapshot.LinkBytes, h.Strings, h.Shapes, h.Changes)
		out.printf("cells that take RAM from the start: %d\n", h.FirstMovable-h.FirstTwinned+h.Cells-h.FirstMoved)
	}
	return out.Flush()
}

// Disassemble lists every function's code. It shows what it can of code that is not valid.
func Disassemble(w io.Writer, img *Image) error {
	out := listing{bufio.NewWriter(w), img}
	for index, function := range img.Functions {
		if index > 0 {
			out.printf("\n")
		}
		out.function(index, function)
	}
	return out.Flush()
}

type listing struct {
	*bufio.Writer
	img *Image
}

// printf leaves errors to Flush.
func (l listing) printf(format string, args ...any) { _, _ = fmt.Fprintf(l.Writer, format, args...) }

func (l listing) function(index int, function *Function) {
	l.printf("function %s in %s\n", l.functionName(index), l.text(function.File))
	l.printf("  parameters %d, registers %d, captures %d, %d bytes",
		function.Params, function.Registers, function.Captures, len(function.Code))
	if function.RawCount > 0 {
		l.printf(", raw r%d-r%d", function.RawStart, function.RawStart+function.RawCount-1)
	}
	for bit, name := range flagNames {
		if function.Flags&(1<<bit) != 0 {
			l.printf(", %s", name)
		}
	}
	l.printf("\n")

	lines := function.Lines
	for pc := 0; pc < len(function.Code); {
		instruction, err := function.InstructionAt(pc)
		if err != nil {
			l.printf("%6d  not valid: %v\n", pc, err)
			break
		}
		text := l.instruction(function, instruction)
		place := ""
		for ; len(lines) > 0 && lines[0].PC <= pc; lines = lines[1:] {
			place = l.place(lines[0])
		}
		if place != "" {
			text = fmt.Sprintf("%-56s ; %s", text, place)
		}
		l.printf("%6d  %s\n", pc, text)
		pc = instruction.Next
	}
	for _, handler := range function.Handlers {
		l.printf("  catch @%d-@%d at @%d in r%d\n", handler.Start, handler.End, handler.Target, handler.Register)
	}
}

func (l listing) place(line Line) string {
	place := fmt.Sprintf("%d:%d", line.Line, line.Column)
	if !within(line.Site-1, len(l.img.Sites)) {
		return place
	}
	site := l.img.Sites[line.Site-1]
	place = l.text(site.File) + ":" + place
	if site.Line != 0 {
		place += " in " + l.text(site.Name)
	}
	return place
}

func (l listing) instruction(function *Function, instruction Instruction) string {
	parts := make([]string, len(instruction.Operands))
	for index, operand := range instruction.Op.Info().Operands {
		value := instruction.Operands[index]
		part := strconv.Itoa(value)
		switch operand {
		case isa.Reg, isa.Dst, isa.Cursor, isa.FarReg:
			part = "r" + part
		case isa.Float, isa.FloatDst:
			part = "f" + part
		case isa.Word, isa.WordDst:
			part = "w" + part
		case isa.Capture, isa.WideCapture:
			part = "c" + part
		case isa.Offset, isa.FarOffset:
			part = "@" + part
		case isa.List:
			registers := make([]string, len(instruction.List))
			for position, register := range instruction.List {
				registers[position] = "r" + strconv.Itoa(register)
			}
			part = "(" + strings.Join(registers, ", ") + ")"
		case isa.Const, isa.Name, isa.IntConst, isa.PositiveConst, isa.NumberConst, isa.Keys, isa.Static,
			isa.WideConst, isa.WideStatic, isa.WideFunction:
			part = l.constant(function.Window + value)
		default:
			if name, known := symbolicOperands[operand][value]; known {
				part = name
			}
		}
		parts[index] = part
	}
	return strings.TrimSpace(fmt.Sprintf("%-22s %s", instruction.Op, strings.Join(parts, ", ")))
}

// text is a string without its quotes.
func (l listing) text(index int) string {
	if !within(index, len(l.img.Strings)) {
		return fmt.Sprintf("<no string %d>", index)
	}
	quoted := l.img.Strings[index].Quote()
	return quoted[1 : len(quoted)-1]
}

func (l listing) functionName(index int) string {
	name := "#" + strconv.Itoa(index)
	if within(index, len(l.img.Functions)) {
		name += " " + l.text(l.img.Functions[index].Name)
	}
	return strings.TrimSpace(name)
}

func (l listing) constant(index int) string {
	for within(index-len(l.img.Strings), len(l.img.Constants)) {
		switch constant := l.img.Constants[index-len(l.img.Strings)].(type) {
		case Copy:
			if int(constant) >= index {
				return fmt.Sprintf("<copy of a later constant %d>", constant)
			}
			index = int(constant)
		case FunctionRef:
			return l.functionName(int(constant))
		case StaticRef:
			return fmt.Sprintf("s%d", constant)
		case RuntimeRef:
			return "%" + isa.Runtime(constant).String()
		case External:
			return "extern " + string(constant)
		case Keys:
			keys := make([]string, len(constant))
			for position, key := range constant {
				keys[position] = l.text(key)
			}
			return "{" + strings.Join(keys, ", ") + "}"
		default:
			return fmt.Sprint(constant)
		}
	}
	if !within(index, len(l.img.Strings)) {
		return fmt.Sprintf("<no constant %d>", index)
	}
	if text := l.img.Strings[index]; len(text) > longestListedText {
		if units := text[:min(len(text), 4*longestListedText)].Units(); len(units) > longestListedText {
			return FromUnits(units[:longestListedText]).Quote() + "..."
		}
	}
	return l.img.Strings[index].Quote()
}
