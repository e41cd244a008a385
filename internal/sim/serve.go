package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/kiln/kiln/internal/link"
)

// Serve runs a device on a pseudo-terminal until ctx is cancelled, where the user's other commands can
// find it. It writes the port's path to out. SIGUSR1 is the board's reset button.
func Serve(ctx context.Context, options Options, out, notices io.Writer) (err error) {
	button := make(chan os.Signal, 1)
	signal.Notify(button, syscall.SIGUSR1)
	defer signal.Stop(button)
	options.Terminal = true
	s, err := Start(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	withdraw, err := link.Announce(s.Port(), options.FlashFile)
	if err != nil {
		return err
	}
	defer withdraw()
	if _, err := fmt.Fprintln(out, s.Port()); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(notices, "The simulator is running. Use kiln dev, deploy or logs in another terminal; Ctrl-C switches it off.")
	for {
		select {
		case <-button:
			s.Reset("power-on")
		case <-s.Done():
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}
