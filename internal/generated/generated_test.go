package generated

import (
	"strings"
	"testing"
)

func TestCheckPassesOnlyAfterWrite(t *testing.T) {
	directory := t.TempDir()
	if err := (Files{"same": {1}, "changed": {1}}).Write(directory); err != nil {
		t.Fatal(err)
	}
	files := Files{"same": {1}, "changed": {2}, "new/empty": {}}
	if err := files.Check(directory, "make"); err == nil || !strings.HasSuffix(err.Error(), ": changed, new/empty; run `make`") {
		t.Errorf("got %v", err)
	}
	if err := files.Write(directory); err != nil {
		t.Fatal(err)
	}
	if err := files.Check(directory, "make"); err != nil {
		t.Error(err)
	}
}
