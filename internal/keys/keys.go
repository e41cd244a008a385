// Package keys holds the user's signing key: ECDSA on P-256, as PKCS #8 in a PEM file, which openssl
// also reads and writes.
package keys

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
)

// Variable names the environment variable that chooses another key's file.
const Variable = "KILN_KEY"

// The sizes of a public key, which is 0x04 and then X and Y, and of a signature, which is R and then S.
// Each number is big-endian.
const (
	PublicSize    = 65
	SignatureSize = 64
)

// Key is a private key.
type Key struct {
	// Path is its file, if it has one.
	Path    string
	private *ecdsa.PrivateKey
}

// Generate makes a key that is in no file.
func Generate() *Key {
	private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // The system's source never fails.
	return &Key{private: private}
}

// Open reads the key at path, or if that is empty the one that Variable names. Such a key must exist, so
// that a slip in its name does not make a new one. With neither, it is the user's own key, which is
// made on first use; a line on notices, which may be nil, then says so.
func Open(path string, notices io.Writer) (*Key, error) {
	if path = cmp.Or(path, os.Getenv(Variable)); path != "" {
		return read(path)
	}
	path, err := DefaultPath()
	if err != nil {
		return nil, err
	}
	key, err := read(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	switch err := create(path); {
	case errors.Is(err, fs.ErrExist):
		// Another process made it first.
	case err != nil:
		return nil, fmt.Errorf("cannot make a signing key: %w", err)
	case notices != nil:
		_, _ = fmt.Fprintf(notices, "Made a signing key, %s. Back it up: your devices will obey no other.\n", path)
	}
	return read(path)
}

// DefaultPath is where the user's own key lies.
func DefaultPath() (string, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the signing key: %w; name a key with %s", err, Variable)
	}
	return filepath.Join(folder, "kiln", "key.pem"), nil
}

// create links a whole file into place, so no process sees half a key and none replaces another's.
func create(path string) error {
	encoded, err := x509.MarshalPKCS8PrivateKey(Generate().private)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	err = errors.Join(pem.Encode(file, &pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return os.Link(file.Name(), path)
}

func read(path string) (*Key, error) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("other users can reach the signing key %s; run chmod 600 on it", path)
	}
	data, err := os.ReadFile(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read the signing key %s: %w", path, pathError.Err)
	}
	var parsed any
	if block, _ := pem.Decode([]byte(strings.TrimPrefix(string(data), "\ufeff"))); block != nil {
		parsed, _ = x509.ParsePKCS8PrivateKey(block.Bytes) // The message below covers each fault.
	}
	private, ok := parsed.(*ecdsa.PrivateKey)
	if !ok || private.Curve != elliptic.P256() {
		return nil, fmt.Errorf("%s is not a P-256 private key in unencrypted PKCS #8 PEM; this makes one:\n"+
			"  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out FILE", path)
	}
	return &Key{Path: path, private: private}, nil
}

// Public is the public key, in PublicSize bytes.
func (k *Key) Public() []byte {
	public, _ := k.private.PublicKey.Bytes() // It fails only for an invalid key.
	return public
}

// Sign signs a SHA-256 digest, in SignatureSize bytes. It follows RFC 6979, so a build can be repeated to the byte.
func (k *Key) Sign(digest [sha256.Size]byte) []byte {
	// These fail only for an invalid key.
	encoded, _ := k.private.Sign(nil, digest[:], crypto.SHA256)
	var numbers struct{ R, S *big.Int }
	_, _ = asn1.Unmarshal(encoded, &numbers)
	signature := make([]byte, SignatureSize)
	numbers.R.FillBytes(signature[:SignatureSize/2])
	numbers.S.FillBytes(signature[SignatureSize/2:])
	return signature
}

// Fingerprint names a public key to people: the first 8 bytes of its SHA-256, in hexadecimal.
func Fingerprint(public []byte) string {
	digest := sha256.Sum256(public)
	return hex.EncodeToString(digest[:8])
}
