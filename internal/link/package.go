package link

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/keys"
)

var validName = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9_.-]*$`)

// CheckName says why a device would refuse an app's name, if it would.
func CheckName(name string) error {
	if len(name) > MaxName || !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name an app on a device: use up to %d of A-Z, a-z, 0-9, _, - and, after the first, a dot", name, MaxName)
	}
	return nil
}

// Package signs an app's image and settings. Its environment is no part of a package.
func Package(app apps.Config, key *keys.Key) ([]byte, error) {
	if err := cmp.Or(CheckName(app.Name), app.Check()); err != nil {
		return nil, err
	}
	data := appendSettings(make([]byte, atSettings), app)
	data = append(data, make([]byte, imageAlignment-len(data)%imageAlignment)...)
	little.PutUint32(data, packageMagic)
	little.PutUint32(data[atVersion:], packageVersion)
	little.PutUint32(data[atSize:], uint32(len(data)+len(app.Image)+keys.SignatureSize))
	little.PutUint32(data[atImageOffset:], uint32(len(data)))
	little.PutUint32(data[atHeap:], uint32(app.Heap))
	little.PutUint32(data[atMailbox:], uint32(app.MailboxSize()))
	copy(data[atName:], app.Name)
	data = append(data, app.Image...)
	return append(data, key.Sign(sha256.Sum256(data))...), nil
}

// appendSettings writes the lines that kiln_configure reads.
func appendSettings(text []byte, app apps.Config) []byte {
	text = fmt.Appendf(text, "priority=%d\non_failure=%s\ngrace_ms=%d\nsleep_ms=%d\nquota=%d\nread_limit=%d\n",
		max(app.Priority, 1), app.OnFailure, app.Grace.Milliseconds(), app.Sleep.Milliseconds(), app.Quota, app.ReadLimit)
	if app.Rights&apps.RightDevice != 0 {
		text = append(text, "right=device\n"...)
	}
	if app.Rights&apps.RightApps != 0 {
		text = append(text, "right=apps\n"...)
	}
	return text
}
