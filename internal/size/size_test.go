package size

import "testing"

func TestSizes(t *testing.T) {
	for text, want := range map[string]string{
		"0": "0", "1000": "1000", "2048": "2k", "48k": "48k", "48K": "48k", "48 KiB": "48k", "1024kB": "1m", "1g": "1024m",
	} {
		var got Bytes
		if err := got.Set(text); err != nil || got.String() != want {
			t.Errorf("%q gave %v and %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "k", "-1", "1.5m", "1,024", "12x", "2g", "99999999999999999999999"} {
		if err := new(Bytes).Set(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
