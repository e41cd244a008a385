package romgen_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/romgen"
)

func lamp(kind string, wide bool) (map[string][]byte, error) {
	return romgen.MQuickJS(romgen.MQuickJSOptions{
		Tree: "testdata/mquickjs", Tables: "testdata/mquickjs/lamp.c", Wide: wide, Defines: []string{"KIND=" + kind},
	})
}

func TestMQuickJS(t *testing.T) {
	for golden, wide := range map[string]bool{"lamp32.out": false, "lamp64.out": true} {
		files, err := lamp(`"led"`, wide)
		check(t, err)
		want, err := os.ReadFile("testdata/mquickjs/" + golden)
		check(t, err)
		if diff := cmp.Diff(string(want), string(files["mquickjs_atom.h"])+string(files["lamp.h"])); diff != "" {
			t.Errorf("%s (-want +got):\n%s", golden, diff)
		}
	}
}

func TestMQuickJSRefusesWhatItsROMCannotHold(t *testing.T) {
	for _, kind := range []string{`"1.5"`, `"é"`} {
		if _, err := lamp(kind, false); err == nil || !strings.Contains(err.Error(), "lamp.c:24: a string in MQuickJS's ROM must be") {
			t.Errorf("%s gave %v", kind, err)
		}
	}
}
