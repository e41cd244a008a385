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

// ahead compiles one unit to machine code, several times if there is a budget to fit.
type ahead struct {
	Recipe
	unit    *frontend.Unit
	options compiler.MachineOptions
}

func (r Recipe) compileAhead(ctx context.Context, path string, unit *frontend.Unit) (Program, error) {
	a := &ahead{r, unit, compiler.MachineOptions{Everything: r.Machine.Scope == machinecode.All, Checking: r.Machine.Checking}}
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
	if r.Machine.Budget == (machinecode.Budget{}) {
		return a.compile(ctx)
	}
	budget, err := a.budgetBytes()
	if err != nil {
		return Program{}, err
	}
	if err := a.fit(ctx, budget); err != nil {
		return Program{}, inFile(path, err)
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
	encoded, err := a.encode(ctx, a.unit, compiled.Image)
	if err != nil {
		return Program{}, err
	}
	code := &machinecode.Code{
		Functions: len(compiled.Image.Functions), Compiled: compiled.Compiled, CacheBytes: compiled.CacheBytes,
		Checking: a.options.Checking, Guards: compiled.Guards,
	}
	code.C, err = compiled.C(encoded)
	return Program{encoded, code}, err
}

func (a *ahead) budgetBytes() (int, error) {
	budget := a.Machine.Budget
	if budget.Times == 0 {
		return int(budget.Bytes), nil
	}
	plain, err := compiler.CompileUnit(a.unit, a.Options)
	if err != nil {
		return 0, err
	}
	encoded, err := plain.Encode()
	return int(budget.Times * float64(len(encoded))), err
}

// fit sets the compiler's budget, which is for its estimates, so that the real code is within the user's.
// That is always measured for rv32, so that one source gives one image whatever the target.
func (a *ahead) fit(ctx context.Context, budget int) error {
	const (
		// After this many tries anything that fits will do.
		patience   = 5
		closeBelow = 0.96
	)
	trial := *a
	trial.options.Checking = false
	fits, fails, last := 0, 0, 0
	for try, estimate := 1, max(budget, 1); ; try++ {
		trial.options.Budget = estimate
		size, err := trial.measure(ctx)
		if err != nil {
			return err
		}
		if size <= budget {
			fits = estimate
		} else if fails = estimate; estimate == 1 {
			return fmt.Errorf("the flash budget is %d bytes, and the least machine code for this program has %d", budget, size)
		}
		hasAll := size == last && fails == 0
		if fits > 0 && (try >= patience || hasAll || size <= budget && float64(size) >= closeBelow*float64(budget)) {
			a.options.Budget = fits
			return nil
		}
		last, estimate = size, int(float64(estimate)*float64(budget)/float64(size)*(1+closeBelow)/2)
		if fails > 0 && (estimate <= fits || estimate >= fails || try >= patience) {
			estimate = (fits + fails) / 2
		}
		estimate = min(max(estimate, 1), 1<<30)
	}
}

func (a *ahead) measure(ctx context.Context) (int, error) {
	made, err := a.compile(ctx)
	if err != nil {
		return 0, err
	}
	firmware, err := machinecode.Firmware(ctx, "", made.Code)
	if err != nil {
		return 0, fmt.Errorf("measuring the code for its flash budget: %w", err)
	}
	return machinecode.Size(firmware)
}
