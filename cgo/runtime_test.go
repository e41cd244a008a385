package cgo_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
)

func appConfig(name, source string) apps.Config {
	compiled, err := compiler.CompileSource(name+".js", []byte(source), compiler.Options{})
	if err != nil {
		panic(err)
	}
	image, err := compiled.Encode()
	if err != nil {
		panic(err)
	}
	return apps.Config{Name: name, Image: image, Heap: 16 << 10}
}

func ExampleRuntime() {
	runtime := cgo.NewRuntime(cgo.RuntimeOptions{Stdout: os.Stdout})
	defer runtime.Close()
	spinner, _ := runtime.Add(cgo.AppOptions{Config: appConfig("spinner", `for (;;);`)})
	_, _ = runtime.Add(cgo.AppOptions{
		Config:  appConfig("clock", `import { done } from "native:host"; setTimeout(() => done(console.log("tick")), 10);`),
		Modules: map[string]any{"native:host": map[string]any{"done": spinner.Stop}},
	})
	err := runtime.Run(context.Background())
	fmt.Println(spinner.Status().State, err)
	// Output:
	// tick
	// stopped <nil>
}

func TestAnotherGoroutineSettlesAPromise(t *testing.T) {
	var output strings.Builder
	runtime := cgo.NewRuntime(cgo.RuntimeOptions{Stdout: &output, OnError: func(_ *cgo.App, err error) { t.Error(err) }})
	defer runtime.Close()
	var app *cgo.App
	fetch := func() (cgo.Value, error) {
		promise, resolver, err := app.Context().NewPromise()
		release := app.KeepAlive()
		time.AfterFunc(time.Millisecond, func() {
			runtime.Post(func() {
				release()
				if err := resolver.Resolve(42); err != nil {
					t.Error(err)
				}
			})
		})
		return promise, err
	}
	app, err := runtime.Add(cgo.AppOptions{
		Config:  appConfig("app", `console.log(await fetch())`),
		OnStart: func(c *cgo.Context) error { return c.Set("fetch", fetch) },
	})
	if err = errors.Join(err, runtime.Run(t.Context())); err != nil || output.String() != "42\n" || app.Status().State != apps.Finished {
		t.Errorf("printed %q, and ended as %+v with %v", &output, app.Status(), err)
	}
}

func TestGoErrorsFailOnlyTheirApp(t *testing.T) {
	refusal := errors.New("refused")
	failures := map[string]error{}
	runtime := cgo.NewRuntime(cgo.RuntimeOptions{Batch: true, OnError: func(app *cgo.App, err error) { failures[app.Status().Name] = err }})
	defer runtime.Close()
	for _, options := range []cgo.AppOptions{
		{Config: appConfig("start", ``), OnStart: func(*cgo.Context) error { return refusal }},
		{Config: appConfig("panic", `import { f } from "native:f"; f()`), Modules: map[string]any{"native:f": map[string]any{"f": func() { panic(refusal) }}}},
		{Config: appConfig("fine", `(0, eval)("setTimeout(() => {})")`)},
	} {
		if _, err := runtime.Add(options); err != nil {
			t.Fatal(err)
		}
	}
	if err := runtime.Run(t.Context()); err != nil || len(failures) != 2 || !errors.Is(failures["start"], refusal) || !errors.Is(failures["panic"], refusal) {
		t.Errorf("got %v, and the failures %v", err, failures)
	}
	if _, err := runtime.Add(cgo.AppOptions{Config: appConfig("fine", ``)}); err == nil {
		t.Error("two apps have one name")
	}
}

func TestIdleRuntimeSleepsUntilCancelled(t *testing.T) {
	runtime := cgo.NewRuntime(cgo.RuntimeOptions{})
	app, err := runtime.Add(cgo.AppOptions{Config: appConfig("app", `setTimeout(() => {}, 3600e3)`)})
	var wait time.Duration
	for done := false; wait == 0 && !done && err == nil; {
		wait, done, err = runtime.Step(t.Context())
	}
	if err != nil || wait < 59*time.Minute || wait > 61*time.Minute {
		t.Errorf("the wait is %v, with %v", wait, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := runtime.Run(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	runtime.Close()
	app.Restart()
	if _, _, err := runtime.Step(t.Context()); !errors.Is(err, cgo.ErrClosed) || app.Status().State != apps.Stopped || app.Context() != nil {
		t.Errorf("after Close: %v, %+v", err, app.Status())
	}
}
