package remote

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/internal/link"
)

func TestPrinterKeepsLinesAndCharactersApart(t *testing.T) {
	var text strings.Builder
	printer := &Printer{Output: &text, Errors: &text, Focus: "main"}
	for _, record := range []link.Record{
		{Kind: link.Output, App: "main", Text: "one\n21 \xc2"},
		{Kind: link.Output, App: "other", Text: "two\nthr"},
		{Kind: link.Output, App: "other", Text: "ee\n"},
		{Kind: link.Output, App: "main", Text: "\xb0C"},
		{Kind: link.Leaving, Text: "sleep 90000"},
		{Kind: link.Errors, App: "other", Text: "open"},
	} {
		if err := printer.Print(record); err != nil {
			t.Fatal(err)
		}
	}
	printer.EndLine()
	want := "one\n21 \n[other] two\n[other] three\n°C\n-- The device sleeps for 1m30s.\n[other] open\n"
	if diff := cmp.Diff(want, text.String()); diff != "" {
		t.Error(diff)
	}
}
