package image

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kiln/kiln/compiler/isa"
)

func within(index, count int) bool { return index >= 0 && index < count }

// check finds what is wrong with the tables. The code is left to the engine's verifier.
func (img *Image) check() error {
	for index, text := range img.Strings {
		if len(text) > MaxTextLength && len(text.Units()) > MaxTextLength {
			return fmt.Errorf("a string has %d characters, and the limit is %d", len(text.Units()), MaxTextLength)
		}
		if index > 0 && Compare(img.Strings[index-1], text) >= 0 {
			return fmt.Errorf("string %d is out of order", index)
		}
	}
	for index, constant := range img.Constants {
		index += len(img.Strings)
		if !img.validConstant(index, constant) {
			return fmt.Errorf("constant %d is not valid: %T %v", index, constant, constant)
		}
	}
	if len(img.Functions) == 0 {
		return errors.New("there is no main function")
	}
	for index, function := range img.Functions {
		if err := img.checkFunction(function); err != nil {
			return fmt.Errorf("function %d: %w", index, err)
		}
	}
	for index, site := range img.Sites {
		if !within(site.Name, len(img.Strings)) || !within(site.File, len(img.Strings)) ||
			!within(site.Parent, index+1) || site.Line < 0 || site.Column < 0 {
			return fmt.Errorf("site %d is not valid", index+1)
		}
	}
	return nil
}

func (img *Image) validConstant(index int, constant Constant) bool {
	switch constant := constant.(type) {
	case Copy:
		return within(int(constant), index)
	case Int:
		return constant >= isa.MinInt && constant <= isa.MaxInt
	case Double:
		return true
	case FunctionRef:
		return within(int(constant), len(img.Functions))
	case StaticRef:
		return within(int(constant), img.Statics)
	case RuntimeRef:
		return within(int(constant), isa.RuntimeCount())
	case Keys:
		if len(constant) == 0 || len(constant) > isa.MaxKeys {
			return false
		}
		for position, key := range constant {
			if !within(key, len(img.Strings)) || isa.IsIntegerKey(string(img.Strings[key])) ||
				slices.Contains(constant[:position], key) {
				return false
			}
		}
		return true
	}
	return false
}

func (img *Image) checkFunction(function *Function) error {
	if !within(function.Name, len(img.Strings)) || !within(function.File, len(img.Strings)) {
		return errors.New("its name or file is not a string")
	}
	if !within(function.Window, len(img.Strings)+len(img.Constants)+1) {
		return errors.New("its window is past the constants")
	}
	size := len(function.Code)
	for index, handler := range function.Handlers {
		if !within(handler.End, size+1) || !within(handler.Start, handler.End+1) ||
			!within(handler.Target, size) || !within(handler.Register, function.Registers) {
			return fmt.Errorf("handler %d is out of range", index)
		}
	}
	pc := 0
	for _, line := range function.Lines {
		if line.PC < pc || line.PC > size || line.Line < 0 || line.Column < 0 || !within(line.Site, len(img.Sites)+1) {
			return fmt.Errorf("its line table is not valid at offset %d", line.PC)
		}
		pc = line.PC
	}
	return nil
}
