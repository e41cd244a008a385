package cgo_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/kiln/kiln/cgo"
	"github.com/kiln/kiln/compiler"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Compile a TypeScript module, run it in 16 KiB, and call what it exports.
func Example() {
	const source = `
		interface Reading { sensor: string; celsius: number }
		export function hottest(readings: Reading[]): Reading {
			console.log("comparing", readings.length);
			return readings.reduce((a, b) => (b.celsius > a.celsius ? b : a));
		}`
	image := must(must(compiler.CompileSource("oven.ts", []byte(source), compiler.Options{})).Encode())

	engine := must(cgo.New(cgo.Options{Heap: 16 << 10, Stdout: os.Stdout}))
	defer engine.Close()
	ctx := context.Background()
	exports := must(engine.Run(ctx, image))

	type reading struct {
		Sensor  string  `json:"sensor"`
		Celsius float64 `json:"celsius"`
	}
	result := must(exports.CallMethod(ctx, "hottest", []reading{{"door", 41}, {"core", 212.5}}))
	defer result.Release()
	var hottest reading
	if err := result.Decode(&hottest); err != nil {
		log.Fatal(err)
	}
	fmt.Println(hottest)
	// Output:
	// comparing 2
	// {core 212.5}
}

func ExampleContext_Set() {
	engine := must(cgo.New(cgo.Options{}))
	defer engine.Close()
	if err := engine.Set("text", map[string]any{"repeat": strings.Repeat, "fields": strings.Fields}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(engine.Eval(context.Background(), `text.fields(text.repeat("tick ", 3))`)))
	// Output: [ 'tick', 'tick', 'tick' ]
}

func ExampleException() {
	engine := must(cgo.New(cgo.Options{}))
	defer engine.Close()
	_, err := engine.Eval(context.Background(), `throw Object.assign(new RangeError("too hot"), { limit: 250 })`)
	if thrown, ok := errors.AsType[*cgo.Exception](err); ok {
		fmt.Println(thrown.Message, must(thrown.Value.Get("limit")))
	}
	// Output: RangeError: too hot 250
}

func ExampleContext_Eval_timeout() {
	engine := must(cgo.New(cgo.Options{}))
	defer engine.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, err := engine.Eval(ctx, `for (;;);`)
	fmt.Println(err)
	// Output: context deadline exceeded
}

func ExampleContext_NewPromise() {
	engine := must(cgo.New(cgo.Options{}))
	defer engine.Close()
	ctx := context.Background()
	reply, resolver, err := engine.NewPromise()
	if err != nil {
		log.Fatal(err)
	}
	shout := must(engine.Eval(ctx, `async reply => (await reply).toUpperCase()`))
	shouted := must(shout.Call(ctx, reply))
	if err := resolver.Resolve("ready"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(shouted.Await(ctx)))
	// Output: READY
}

func ExampleTask() {
	engine := must(cgo.New(cgo.Options{}))
	defer engine.Close()
	ctx := context.Background()
	sum := must(engine.Eval(ctx, `n => { let sum = 0; while (n > 0) sum += n--; return sum; }`))
	task := sum.Start(10000)
	for {
		result, done, err := task.Step(ctx, 1000)
		if err != nil {
			log.Fatal(err)
		}
		if done {
			fmt.Println(result)
			break
		}
		// Other work goes here.
	}
	// Output: 50005000
}
