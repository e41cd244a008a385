package program

import (
	"context"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/internal/machinecode"
)

func (r Recipe) compileAhead(ctx context.Context, unit *frontend.Unit) (Program, error) {
	compiled, err := compiler.CompileAhead(unit, r.Options, compiler.MachineOptions{
		Everything: r.Machine.Scope == machinecode.All, Checking: r.Machine.Checking,
	})
	if err != nil {
		return Program{}, err
	}
	encoded, err := r.encode(ctx, unit, compiled.Image)
	if err != nil {
		return Program{}, err
	}
	code := &machinecode.Code{
		Functions: len(compiled.Image.Functions), Compiled: compiled.Compiled, CacheBytes: compiled.CacheBytes,
		Checking: r.Machine.Checking, Guards: compiled.Guards,
	}
	code.C, err = compiled.C(encoded)
	return Program{encoded, code}, err
}
