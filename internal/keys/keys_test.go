package keys_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/kiln/kiln/internal/keys"
)

func newHome(t *testing.T) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv(keys.Variable, "")
	path, err := keys.DefaultPath()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRivalsMakeOnePrivateKey(t *testing.T) {
	path := newHome(t)
	var (
		rivals  sync.WaitGroup
		publics [16][]byte
		notices [len(publics)]strings.Builder
	)
	for i := range publics {
		rivals.Go(func() {
			if key, err := keys.Open("", &notices[i]); err != nil {
				t.Error(err)
			} else {
				publics[i] = key.Public()
			}
		})
	}
	rivals.Wait()
	made := 0
	for i, public := range publics {
		if made += strings.Count(notices[i].String(), path); !bytes.Equal(public, publics[0]) {
			t.Errorf("rival %d has another key", i)
		}
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || made != 1 || len(entries) != 1 {
		t.Errorf("%d keys were announced, the folder has %v, and the key is %v, %v", made, entries, info, err)
	}
}

func TestSignatureVerifies(t *testing.T) {
	key := keys.Generate()
	public, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), key.Public())
	if err != nil {
		t.Fatal(err)
	}
	// About one signature in 128 has a number that starts with a zero byte.
	for i := range 500 {
		digest := sha256.Sum256([]byte{byte(i)})
		signature := key.Sign(digest)
		if !ecdsa.Verify(public, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
			t.Fatalf("% x does not verify", signature)
		}
	}
}

func TestAnotherKey(t *testing.T) {
	path := newHome(t)
	own, err := keys.Open("", nil)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	for _, test := range []struct {
		name, text string
		mode       os.FileMode
		want       string
	}{
		{"from Windows", "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"), 0o600, ""},
		{"shared", string(text), 0o644, "chmod 600"},
		{"cut short", string(text[:100]), 0o600, "is not a P-256 private key"},
		{"missing", "", 0, "no such file"},
	} {
		other := filepath.Join(t.TempDir(), test.name)
		if test.text != "" && (os.WriteFile(other, []byte(test.text), 0o600) != nil || os.Chmod(other, test.mode) != nil) {
			t.Fatal("cannot write", other)
		}
		t.Setenv(keys.Variable, other)
		key, err := keys.Open("", nil)
		if test.want == "" && (err != nil || key.Path != other || !bytes.Equal(key.Public(), own.Public())) ||
			test.want != "" && (err == nil || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s: got %v, %v", test.name, key, err)
		}
	}
}
