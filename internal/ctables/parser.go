// Package ctables reads the initialisers and enumerators of C files, without a C compiler.
package ctables

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"modernc.org/cc/v4"
)

// expansionLimit bounds macro expansion, which a few lines can make exponential.
const expansionLimit = 20_000_000

// Parser reads C files for a 32-bit target. It may be used by several goroutines.
type Parser struct {
	// Mounts maps a made-up folder name to the files in it. Other paths are the operating system's.
	Mounts map[string]fs.FS
	// Includes are the folders in which #include looks, after that of the including file.
	Includes []string
	// Defines are macros, as NAME or NAME=VALUE.
	Defines []string

	cache cc.SourceCache
}

// Parse reads one translation unit.
func (p *Parser) Parse(name string) (*Unit, error) {
	ast, err := p.translate(name, "")
	if err != nil {
		return nil, err
	}
	return newUnit(p, name, ast), nil
}

func (p *Parser) translate(name, epilogue string) (ast *cc.AST, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%s: the C parser cannot read this file: %v", name, failure)
		}
	}()
	abi, err := cc.NewABI("linux", "386")
	if err != nil {
		return nil, err
	}
	source, err := fs.ReadFile(mounted{p}, name)
	if err != nil {
		return nil, err
	}
	folders := append(slices.Clone(p.Includes), systemFolder)
	config := &cc.Config{
		ABI: abi, FS: mounted{p}, FSOnly: true, Header: true, IgnoreStaticAssert: true,
		IncludePaths: append([]string{""}, folders...), SysIncludePaths: folders,
		ExpansionLimit: expansionLimit, SourceCache: &p.cache,
	}
	macros := predefined
	for _, define := range p.Defines {
		macro, value, ok := strings.Cut(define, "=")
		if !ok {
			value = "1"
		}
		macros += fmt.Sprintf("#define %s %s\n", macro, value)
	}
	ast, err = cc.Translate(config, []cc.Source{
		{Name: "<predefined>", Value: macros},
		{Name: name, Value: append(source, "\n"+epilogue...)},
	})
	if err != nil {
		return nil, tidy(err)
	}
	return ast, nil
}

var (
	// parserInternals are what the parser says about itself: a place in its source, or a note.
	parserInternals = regexp.MustCompile(`(?m) \(\w+\.go:\d+:.*\)$|\nTODO .*`)
	// afterUnknownMacro are the messages that come of reading an undefined macro as a call.
	afterUnknownMacro = regexp.MustCompile(`undefined: \w+|too many items in initializer`)
)

// tidy keeps the first few of the parser's messages: the rest follow from them.
func tidy(err error) error {
	text := parserInternals.ReplaceAllString(err.Error(), "")
	lines := strings.Split(afterUnknownMacro.ReplaceAllString(text, "$0; is a macro or a name misspelt, here or above?"), "\n")
	return errors.New(strings.Join(lines[:min(len(lines), 5)], "\n"))
}

// mounted is the file system that the C preprocessor sees.
type mounted struct{ parser *Parser }

func (m mounted) Open(name string) (fs.File, error) {
	folder, rest, _ := strings.Cut(filepath.ToSlash(name), "/")
	if folder == systemFolder {
		return systemHeaders.Open(rest)
	}
	if files, ok := m.parser.Mounts[folder]; ok {
		return files.Open(rest)
	}
	return os.Open(name)
}

const systemFolder = "<system>"

const predefined = `
#define __STDC__ 1
#define __STDC_VERSION__ 201112L
#define __GNUC__ 12
#define __extension__
#define __SIZE_TYPE__ unsigned
#define __PTRDIFF_TYPE__ int
#define __WCHAR_TYPE__ int
#define __builtin_offsetof(type, member) ((unsigned)&((type *)0)->member)
#define __builtin_va_arg(list, type) (*(type *)(list))
#define KILN_ROMGEN 1
int __predefined_declarator;
typedef unsigned __predefined_size_t;
typedef int __predefined_ptrdiff_t;
typedef int __predefined_wchar_t;
typedef void *__builtin_va_list;
double __builtin_inf(void), __builtin_huge_val(void), __builtin_nan(const char *);
`

// systemHeaders stand in for the C library's. Function bodies are parsed and not checked, so only
// types and constants matter.
var systemHeaders = func() fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range strings.Fields(`assert ctype errno float inttypes limits math stdalign
		stdarg stdbool stddef stdint stdio stdlib string sys/types time`) {
		files[name+".h"] = &fstest.MapFile{Data: []byte(systemDefinitions)}
	}
	return files
}()

const systemDefinitions = `#ifndef KILN_ROMGEN_SYSTEM
#define KILN_ROMGEN_SYSTEM
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t, intptr_t, ptrdiff_t, ssize_t, wchar_t;
typedef unsigned uint32_t, uintptr_t, size_t;
typedef long long int64_t, intmax_t, time_t;
typedef unsigned long long uint64_t, uintmax_t;
typedef void *va_list;
typedef struct FILE FILE;
#define NULL ((void *)0)
#define bool _Bool
#define true 1
#define false 0
#define alignas _Alignas
#define alignof _Alignof
#define static_assert _Static_assert
#define offsetof __builtin_offsetof
#define va_arg __builtin_va_arg
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "lld"
#define PRIu64 "llu"
#define PRIx64 "llx"
#define CHAR_BIT 8
#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807LL - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define UINTPTR_MAX UINT32_MAX
#define SIZE_MAX UINT32_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
#define INFINITY __builtin_inf()
#define HUGE_VAL __builtin_inf()
#define NAN __builtin_nan("")
#define DBL_MAX 1.7976931348623157e308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_TRUE_MIN 5e-324
#define DBL_EPSILON 2.220446049250313e-16
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#endif
`
