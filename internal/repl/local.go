package repl

import (
	"context"
	"errors"
	"io"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/internal/keys"
	"github.com/kiln/kiln/internal/link"
	"github.com/kiln/kiln/internal/remote"
	"github.com/kiln/kiln/internal/sim"
)

// RunLocal is Run on a simulator that lasts as long as the session, and has a host's heap.
func RunLocal(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (err error) {
	key := keys.Generate()
	simulator, err := sim.Start(sim.Options{Key: key.Public(), Memory: 4 * cgo.DefaultHeap, REPLHeap: cgo.DefaultHeap})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, simulator.Close()) }()
	line, err := simulator.Dial()
	if err != nil {
		return err
	}
	client, err := link.New(ctx, line, link.Options{Key: key, Follow: true})
	if err != nil {
		return err
	}
	defer client.Close()
	return Run(ctx, &remote.Device{Client: client, Key: key, Stdout: stdout, Stderr: stderr}, "", stdin)
}
