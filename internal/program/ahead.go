package program

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/internal/machinecode"
	"github.com/kiln/kiln/internal/profile"
	"github.com/kiln/kiln/snapshot"
)

// ErrProfile is the cause of the error for a profile that is of other source, or is none.
var ErrProfile = errors.New("cannot use the profile")

// ceiling bounds the estimated machine code of a program that has no budget, and so the C compiler's time
// and memory. It is not measured, so that it needs no compiler for rv32.
const ceiling = 256 << 10

// ahead compiles one unit to machine code, several times if there is a budget to fit.
type ahead struct {
	Recipe
	unit    *frontend.Unit
	options compiler.MachineOptions
	// estimates are those of the last compilation.
	estimates []compiler.Estimate
}

func (r Recipe) compileAhead(ctx context.Context, path string, unit *frontend.Unit) (Program, error) {
	a := &ahead{Recipe: r, unit: unit, options: compiler.MachineOptions{Everything: r.Machine.Scope == machinecode.All, Checking: r.Machine.Checking}}
	if !a.options.Everything {
		a.options.Ceiling = ceiling
	}
	if r.Machine.Profile != "" {
		if err := a.readProfile(path); err != nil {
			return Program{}, err
		}
	}
	if r.Snapshot != nil {
		if err := a.surveyStartUp(ctx); err != nil {
			return Program{}, err
		}
	}
	if r.Machine.Budget != (machinecode.Budget{}) {
		if err := a.fit(ctx); err != nil {
			return Program{}, inFile(path, err)
		}
	}
	return a.compile(ctx)
}

func (a *ahead) readProfile(path string) error {
	data, err := os.ReadFile(a.Machine.Profile)
	if err != nil {
		return fileError("read", a.Machine.Profile, err)
	}
	sources, err := profile.SourcesOf(path, a.unit)
	if err != nil {
		return err
	}
	if a.options.Profile, err = profile.Read(data, sources); err != nil {
		return fmt.Errorf("%[4]w %[1]s for %[2]s: %[3]w\nMake a new one with: kiln profile -o %[1]s %[2]s", a.Machine.Profile, path, err, ErrProfile)
	}
	return nil
}

// surveyStartUp takes a first snapshot to learn from. The later ones, which are the same, print nothing.
func (a *ahead) surveyStartUp(ctx context.Context) error {
	observed, err := compiler.CompileObserved(a.unit, a.Options)
	if err != nil {
		return err
	}
	result, err := snapshot.Take(ctx, a.unit, observed.Image, *a.Snapshot)
	if err != nil {
		return err
	}
	quiet := *a.Snapshot
	quiet.Stdout, quiet.Stderr, a.Snapshot = nil, nil, &quiet
	a.options.StartUp, err = observed.StartUp(result.Survey)
	return err
}

func (a *ahead) compile(ctx context.Context) (Program, error) {
	compiled, err := compiler.CompileAhead(a.unit, a.Options, a.options)
	if err != nil {
		return Program{}, err
	}
	a.estimates = compiled.Estimates
	encoded, err := a.encode(ctx, a.unit, compiled.Image)
	if err != nil {
		return Program{}, err
	}
	code := &machinecode.Code{
		Functions: len(compiled.Image.Functions), Compiled: compiled.Compiled, CacheBytes: compiled.CacheBytes,
		Checking: a.options.Checking, Guards: compiled.Guards, Limited: compiled.Limited,
	}
	code.C, err = compiled.C(encoded)
	return Program{encoded, code}, err
}
