package cgo_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/cgo"
)

func TestObjectSizes(t *testing.T) {
	engine := newEngine(t)
	if err := engine.StartProfile(); err != nil {
		t.Fatal(err)
	}
	eval(t, engine, `var kept = [];
		for (let i = 0; i < 100; i++) kept.push({ x: i, y: i }, { a: i, b: i, c: i, d: i, e: i, f: i, g: i, h: i });`)
	profile, err := engine.StopProfile()
	if err != nil {
		t.Fatal(err)
	}
	got := []cgo.LiveCells{profile.Live["Object {x, y}"], profile.Live["Object {a, b, c, d, e, f, ...}"]}
	if diff := cmp.Diff([]cgo.LiveCells{{Count: 100, Bytes: 1200}, {Count: 100, Bytes: 3600}}, got); diff != "" {
		t.Error(diff)
	}
}
