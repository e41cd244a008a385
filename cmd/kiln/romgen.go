package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/internal/generated"
	"github.com/kiln/kiln/romgen"
	vendorc "github.com/kiln/kiln/vendor-c"
)

type romgenFlags struct {
	romgen.Options
	output, engine, mquickjs string
	wide                     bool
}

func init() { verbs = append(verbs, romgenCommand()) }

func romgenCommand() *cobra.Command {
	var f romgenFlags
	command := &cobra.Command{
		Use:   "romgen TABLES.c... -o OUT",
		Short: "Generate a ROM with the standard library and your own tables",
		Example: `  kiln romgen tables.c --name board_library -o board_rom.c
  kiln romgen --engine vendor/kiln
  kiln romgen --mquickjs vendor/mquickjs mqjs_stdlib.c -o build`,
		RunE: func(command *cobra.Command, tables []string) error {
			f.Tables = tables
			if err := f.check(command); err != nil {
				return usageError{err}
			}
			return f.generate()
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the C file to write; with --mquickjs, the folder for the two headers")
	flags.StringVar(&f.Name, "name", romgen.StandardName, "the C name of the JSSTDLibraryDef")
	flags.StringArrayVarP(&f.Includes, "include", "I", nil, "a folder in which #include looks")
	flags.StringArrayVarP(&f.Defines, "define", "D", nil, "a macro for the tables, as NAME or NAME=VALUE")
	flags.StringVar(&f.engine, "engine", "", "a vendored engine, in place of this program's; alone, it regenerates that engine's own files")
	flags.StringVar(&f.mquickjs, "mquickjs", "", "generate for the MQuickJS sources in this folder")
	flags.BoolVar(&f.wide, "m64", false, "with --mquickjs: 64-bit words")
	command.MarkFlagsMutuallyExclusive("mquickjs", "engine")
	command.MarkFlagsMutuallyExclusive("mquickjs", "name")
	return command
}

func (f *romgenFlags) check(command *cobra.Command) error {
	switch {
	case f.wide && f.mquickjs == "":
		return errors.New("--m64 is for --mquickjs: Kiln's ROM is the same on every machine")
	case f.mquickjs != "" && len(f.Tables) != 1:
		return errors.New("--mquickjs takes one file of tables")
	case f.output == "" && (f.engine == "" || len(f.Tables) > 0 || command.Flags().NFlag() > 1):
		return errors.New("name the output with -o")
	case slices.ContainsFunc(f.Tables, func(path string) bool { return sameFile(path, f.output) }):
		return errors.New("the output would overwrite the tables")
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (f *romgenFlags) generate() (err error) {
	var engine fs.FS = vendorc.Sources
	if f.engine != "" {
		engine = os.DirFS(f.engine)
	}
	var files generated.Files
	folder := f.output
	switch {
	case f.mquickjs != "":
		files, err = romgen.MQuickJS(romgen.MQuickJSOptions{
			Tree: f.mquickjs, Tables: f.Tables[0], Wide: f.wide, Includes: f.Includes, Defines: f.Defines,
		})
	case f.output == "":
		folder = f.engine
		files, err = romgen.Standard(engine)
	default:
		files, folder = generated.Files{}, filepath.Dir(f.output)
		files[filepath.Base(f.output)], err = romgen.Extend(engine, f.Options)
	}
	if err != nil {
		return err
	}
	return files.Write(folder)
}
