package romgen

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/kiln/kiln/compiler/image"
)

// snapshotFacts are what a KnRomSnapshots takes from the engine's sources.
type snapshotFacts struct {
	library uint32
	// pure has the C functions of engine/ and builtins/. Any other native may reach the platform.
	pure map[string]bool
}

var cDefinition = regexp.MustCompile(`(?m)^(?:\w+ )*(?:KN_NATIVE(?:_MAGIC)?\((\w+)\)|(?:JSValue|double) (\w+)\()`)

func readSnapshotFacts(engine fs.FS) (*snapshotFacts, error) {
	facts := &snapshotFacts{pure: map[string]bool{}}
	for _, pattern := range []string{"library/*.ts", "engine/*.c", "builtins/*.c"} {
		// The patterns are well formed, so there is no error.
		files, _ := fs.Glob(engine, pattern)
		for _, file := range files {
			source, err := fs.ReadFile(engine, file)
			if err != nil {
				return nil, err
			}
			if path.Ext(file) == ".ts" {
				// A checkout's line ends do not make another library.
				source = slices.DeleteFunc(source, func(b byte) bool { return b == '\r' })
				facts.library = crc32.Update(facts.library, crc32.IEEETable, source)
				continue
			}
			for _, match := range cDefinition.FindAllSubmatch(source, -1) {
				facts.pure[string(match[1])+string(match[2])] = true
			}
		}
	}
	facts.library |= 1
	return facts, nil
}

// describeConstant gives text that does not depend on where anything lies in the library.
func describeConstant(library *image.Image, index int) string {
	if index < len(library.Strings) {
		return library.Strings[index].Quote()
	}
	switch constant := library.Constants[index-len(library.Strings)].(type) {
	case image.Copy:
		return describeConstant(library, int(constant))
	case image.FunctionRef:
		function := library.Functions[constant]
		return fmt.Sprint(library.Strings[function.Name], len(function.Code))
	case image.StaticRef:
		return "static"
	case image.Keys:
		var keys string
		for _, key := range constant {
			keys += describeConstant(library, key)
		}
		return keys
	default:
		return fmt.Sprintf("%T %[1]v", constant)
	}
}

// describeCode names a library function by what it does, which other tables and preludes do not change.
func describeCode(library *image.Image, function *image.Function) []byte {
	text := fmt.Append(nil, library.Strings[function.Name], function.Flags, function.Params, function.Captures, function.Registers)
	for pc := 0; pc < len(function.Code); {
		// The compiler has just made this code.
		instruction, _ := function.InstructionAt(pc)
		text = fmt.Append(text, " ", instruction.Op, instruction.List)
		for i, operand := range instruction.Op.Info().Operands {
			if operand.NamesConstant() {
				text = fmt.Append(text, " ", describeConstant(library, function.Window+instruction.Operands[i]))
			} else {
				text = fmt.Append(text, " ", instruction.Operands[i])
			}
		}
		pc = instruction.Next
	}
	return text
}

// privateValues gives the functions and objects in ROM that a program may have no path to, by the
// hashes of their names.
func (r *rom) privateValues() map[uint32]word {
	values := map[uint32]word{}
	add := func(name []byte, value word) {
		hash := crc32.ChecksumIEEE(name)
		// Functions with the same code can stand for each other.
		for values[hash].target != nil {
			hash++
		}
		if _, placed := r.offsets[value.target]; placed {
			values[hash] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.defined)) {
		value := r.resolve(r.defined[name].value)
		switch value.target.(type) {
		case *object, *native, *function:
			if r.global.find(name) == nil {
				add([]byte(name), value)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.implied)) {
		if _, ok := r.implied[name].target.(*object); ok && r.global.find(name) == nil {
			add([]byte(name), r.implied[name])
		}
	}
	for _, record := range r.records {
		if !record.listed {
			add(describeCode(r.library.Image, r.library.Image.Functions[record.index]), reference(record))
		}
	}
	return values
}

func (c *cWriter) snapshotTables() {
	values := c.privateValues()
	var items []string
	for _, hash := range slices.Sorted(maps.Keys(values)) {
		items = append(items, c.word(word{number: hash}), c.word(values[hash]))
	}
	c.array("uint32_t", "private_values", "", items)

	bits := make([]int, (len(c.natives)+7)/8)
	for i, used := range c.natives {
		if c.snapshots.pure[used.function] {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	items = nil
	for _, eight := range bits {
		items = append(items, strconv.Itoa(eight))
	}
	c.array("uint8_t", "pure_natives", "", items)
	c.printf("\nstatic const KnRomSnapshots %[1]s_snapshots = {\n    %#08[2]xu, %[1]s_private_values, %[3]d, %[1]s_pure_natives, %[4]d,\n};\n",
		c.name, c.snapshots.library, len(values), len(c.natives))
}
