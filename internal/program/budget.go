package program

import (
	"context"
	"fmt"
	"maps"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/ssa"
	"github.com/kiln/kiln/internal/machinecode"
)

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
	return max(int(budget.Times*float64(len(encoded))), 1), err
}

// fit finds the corrections with which the compiler gains the most, and its code is really within the
// budget. That is always measured for rv32, so that one source gives one image whatever the target.
func (a *ahead) fit(ctx context.Context) error {
	// After this many rounds anything that fits will do.
	const patience = 4
	bytes, err := a.budgetBytes()
	if err != nil {
		return err
	}
	trial := *a
	trial.options.Checking, trial.options.Budget = false, ssa.Budget{Bytes: bytes}
	bestGain, lastSize, margin := -1.0, 0, bytes/100
	for round := 1; ; round++ {
		sizes, err := trial.measure(ctx)
		if err != nil {
			return err
		}
		next, gain := corrected(trial.options.Budget, trial.estimates, sizes)
		switch {
		case sizes.Total <= bytes && gain > bestGain:
			a.options.Budget, bestGain = trial.options.Budget, gain
		case sizes.Total > bytes && len(sizes.Functions) == 0:
			return fmt.Errorf("the flash budget is %d bytes, and the least machine code for this program has %d", bytes, sizes.Total)
		case sizes.Total > bytes && round >= patience-1:
			margin = 2*margin + sizes.Total - bytes
		}
		if bestGain >= 0 && (round >= patience || sizes.Total <= bytes && sizes.Total == lastSize) {
			return nil
		}
		next.Reserved += margin
		trial.options.Budget, lastSize = next, sizes.Total
	}
}

func (a *ahead) measure(ctx context.Context) (machinecode.Sizes, error) {
	made, err := a.compile(ctx)
	if err != nil {
		return machinecode.Sizes{}, err
	}
	firmware, err := machinecode.Firmware(ctx, "", made.Code)
	if err != nil {
		return machinecode.Sizes{}, fmt.Errorf("measuring the code for its flash budget: %w", err)
	}
	return machinecode.Measure(firmware)
}

// corrected gives the budget with which the estimates would have been right, and their whole gain.
func corrected(budget ssa.Budget, estimates []compiler.Estimate, sizes machinecode.Sizes) (next ssa.Budget, gain float64) {
	next = ssa.Budget{Bytes: budget.Bytes, Reserved: sizes.Total, Scale: budget.Scale, Scales: make(map[ssa.FuncName]float64)}
	maps.Copy(next.Scales, budget.Scales)
	expected := 0.0
	for i, estimate := range estimates {
		if real := sizes.Functions[i]; real > 0 && estimate.Bytes > 0 {
			next.Scales[estimate.Name] = float64(real) / estimate.Bytes
			next.Reserved, expected, gain = next.Reserved-real, expected+estimate.Bytes, gain+estimate.Gain
		}
	}
	if expected > 0 {
		next.Scale = float64(sizes.Total-next.Reserved) / expected
	}
	return next, gain
}
