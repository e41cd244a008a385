package test262

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Serve judges the test that each line of input names, and writes each result as a line of JSON.
func (r *Runner) Serve(input io.Reader, output io.Writer, timeout time.Duration) error {
	lines, results := bufio.NewScanner(input), json.NewEncoder(output)
	for lines.Scan() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		result := r.Run(ctx, lines.Text())
		cancel()
		if err := results.Encode(result); err != nil {
			return err
		}
	}
	return lines.Err()
}

// Pool describes the processes that run tests.
type Pool struct {
	// Command starts a process that calls [Runner.Serve].
	Command []string
	Workers int
	// Timeout is the one that Serve has. A process that takes twice as long is killed.
	Timeout time.Duration
	// Progress, if set, receives each result as it comes, from one goroutine at a time.
	Progress func(Result)
}

// RunAll judges the tests, and returns the results in the same order.
func RunAll(ctx context.Context, pool Pool, paths []string) ([]Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	results := make([]Result, len(paths))
	var next atomic.Int64
	var reporting sync.Mutex
	var group sync.WaitGroup
	for range max(1, pool.Workers) {
		group.Go(func() {
			var process *worker
			defer func() { process.end() }()
			for i := int(next.Add(1)) - 1; i < len(paths) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if process == nil || process.ended {
					var err error
					if process, err = startWorker(ctx, pool.Command); err != nil {
						stop(err)
						return
					}
				}
				results[i] = process.run(paths[i], 2*pool.Timeout)
				if pool.Progress != nil {
					reporting.Lock()
					pool.Progress(results[i])
					reporting.Unlock()
				}
			}
		})
	}
	group.Wait()
	return results, context.Cause(ctx)
}

type worker struct {
	command *exec.Cmd
	input   io.WriteCloser
	results *json.Decoder
	log     strings.Builder
	ended   bool
}

func startWorker(ctx context.Context, command []string) (*worker, error) {
	w := &worker{command: exec.CommandContext(ctx, command[0], command[1:]...)}
	w.command.Stderr, w.command.WaitDelay = &w.log, time.Second
	input, inputErr := w.command.StdinPipe()
	output, outputErr := w.command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := w.command.Start(); err != nil {
		return nil, err
	}
	w.input, w.results = input, json.NewDecoder(output)
	return w, nil
}

func (w *worker) run(path string, limit time.Duration) Result {
	timer := time.AfterFunc(limit, func() { _ = w.command.Process.Kill() })
	var result Result
	_, err := fmt.Fprintln(w.input, path)
	if err == nil {
		err = w.results.Decode(&result)
	}
	inTime := timer.Stop()
	if err == nil && inTime {
		return result
	}
	w.end()
	if !inTime {
		return Result{Path: path, Status: TimedOut, Message: "it could not be interrupted"}
	}
	log, _, _ := strings.Cut(w.log.String(), "\n\n")
	return Result{Path: path, Status: Crashed, Message: fmt.Sprintf("%v: %s", w.command.ProcessState, log)}
}

func (w *worker) end() {
	if w == nil || w.ended {
		return
	}
	w.ended = true
	// The process may be gone already, and how it ended is in its state.
	_ = w.input.Close()
	_ = w.command.Process.Kill()
	_ = w.command.Wait()
}
