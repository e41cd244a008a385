package program

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"time"

	"github.com/kiln/kiln/compiler/frontend"
	"github.com/kiln/kiln/internal/cbuild"
	"github.com/kiln/kiln/internal/profile"
)

// worthKeeping is how long making a program must take for it to go into the cache.
const worthKeeping = 50 * time.Millisecond

// compileOrRecall is Compile through the cache. A snapshot's start-up may print, so it is always run.
func (r Recipe) compileOrRecall(ctx context.Context, path string, unit *frontend.Unit) (made Program, err error) {
	if !r.Machine.On() || r.Snapshot != nil || r.Dump != nil {
		return r.Compile(ctx, path, unit)
	}
	sources, err := profile.SourcesOf(path, unit)
	if err != nil {
		return made, err
	}
	// A profile that cannot be read makes Compile fail, so nothing is kept for it.
	sightings, _ := os.ReadFile(r.Machine.Profile)
	key := fmt.Appendf(nil, "%#v %#v %q %q %v %d\n", r.Options, r.Machine, unit.File, sources, unit.Exports, len(sightings))
	kept := cbuild.KeptFor("generated", append(append(key, sightings...), unit.Program.File.Source()...))
	if gob.NewDecoder(bytes.NewReader(kept.Read())).Decode(&made) == nil {
		return made, nil
	}
	start := time.Now()
	if made, err = r.Compile(ctx, path, unit); err != nil || time.Since(start) < worthKeeping {
		return made, err
	}
	var encoded bytes.Buffer
	if err = gob.NewEncoder(&encoded).Encode(made); err == nil {
		kept.Write(encoded.Bytes())
	}
	return made, err
}
