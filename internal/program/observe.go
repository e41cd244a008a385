package program

import (
	"context"

	"github.com/kiln/kiln/compiler"
	"github.com/kiln/kiln/internal/profile"
)

// Observed is an image that is ready to be profiled.
type Observed struct {
	Image []byte
	// Plan is for run.Options. It is nil if the file was an image already.
	Plan    *compiler.Plan
	sources profile.Sources
}

// Observe is Load for a run whose profile may guide --aot.
func (r Recipe) Observe(ctx context.Context, path string) (o Observed, err error) {
	unit, image, err := r.read(path)
	if unit == nil {
		return Observed{Image: image}, err
	}
	if o.sources, err = profile.SourcesOf(path, unit); err != nil {
		return o, err
	}
	compiled, err := compiler.CompileObserved(unit, r.Options)
	if err != nil {
		return o, err
	}
	if o.Image, err = r.encode(ctx, unit, compiled.Image); err != nil {
		return o, err
	}
	o.Plan, err = compiled.Plan()
	return o, err
}

// Sightings gives what the run saw, or nil if there was no plan.
func (o Observed) Sightings() *profile.Sightings {
	if o.Plan == nil {
		return nil
	}
	return &profile.Sightings{Sources: o.sources, Sites: o.Plan.Sightings()}
}
