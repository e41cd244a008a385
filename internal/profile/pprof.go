package profile

import (
	"bytes"
	"os"

	pprof "github.com/google/pprof/profile"

	"github.com/kiln/kiln/cgo"
)

type pprofBuilder struct {
	pprof.Profile
	functions map[cgo.Frame]*pprof.Function
	locations map[cgo.Frame]*pprof.Location
}

func (b *pprofBuilder) location(frame cgo.Frame) *pprof.Location {
	if location := b.locations[frame]; location != nil {
		return location
	}
	key := cgo.Frame{Function: functionName(frame), File: frame.File}
	if b.functions[key] == nil {
		b.functions[key] = &pprof.Function{ID: uint64(len(b.Function) + 1), Name: functionName(frame), Filename: frame.File}
		b.Function = append(b.Function, b.functions[key])
	}
	location := &pprof.Location{ID: uint64(len(b.Location) + 1), Line: []pprof.Line{{Function: b.functions[key], Line: int64(frame.Line)}}}
	b.locations[frame] = location
	b.Location = append(b.Location, location)
	return location
}

func (b *pprofBuilder) add(stack []cgo.Frame, values ...int64) {
	sample := &pprof.Sample{Value: values}
	for _, frame := range stack {
		sample.Location = append(sample.Location, b.location(frame))
	}
	b.Sample = append(b.Sample, sample)
}

// WritePprof writes a file for `go tool pprof`. The live heap's shapes appear in it as functions.
// With sightings it is also a file for --aot.
func WritePprof(path string, profile *cgo.Profile, sightings *Sightings) error {
	b := pprofBuilder{functions: map[cgo.Frame]*pprof.Function{}, locations: map[cgo.Frame]*pprof.Location{}}
	b.DefaultSampleType = "time"
	b.SampleType = []*pprof.ValueType{
		{Type: "time", Unit: "nanoseconds"}, {Type: "alloc_space", Unit: "bytes"},
		{Type: "inuse_space", Unit: "bytes"}, {Type: "inuse_objects", Unit: "count"},
	}
	for _, sample := range profile.Samples {
		b.add(stackOf(sample), int64(sample.Time), int64(sample.Bytes), 0, 0)
	}
	for _, kind := range liveKinds(profile.Live) {
		cells := profile.Live[kind]
		b.add([]cgo.Frame{{Function: kind}}, 0, 0, int64(cells.Bytes), int64(cells.Count))
	}
	if sightings != nil {
		comment, err := sightings.encode()
		if err != nil {
			return err
		}
		b.Comments = []string{comment}
	}
	var encoded bytes.Buffer
	if err := b.Write(&encoded); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}
