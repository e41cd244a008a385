// Benchmark prints the tables of `go tool mage bench`.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/kiln/kiln/internal/bench"
)

func main() {
	var options bench.Options
	flag.StringVar(&options.Programs, "programs", "tests/bench", "the folder with mquickjs.tsv; empty to leave it out")
	flag.StringVar(&options.Chart, "chart", "docs/performance_generated.svg", "where to draw their figures; empty for nowhere")
	flag.StringVar(&options.Modern, "modern", "tests/modern", "the folder of programs to time beside the engines; empty to leave it out")
	flag.StringVar(&options.Octane, "octane", "", "a folder with npm's benchmark-octane")
	flag.BoolVar(&options.AOT, "aot", true, "also measure the programs and Octane with machine code")
	engines := flag.String("engines", "", "commands that run a JavaScript file, between commas")
	flag.Parse()
	options.Engines = strings.FieldsFunc(*engines, func(r rune) bool { return r == ',' })

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := bench.Run(ctx, os.Stdout, options)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
