package project

import (
	"fmt"
	"regexp"
)

// MaxName is the length of the longest name that a device takes for an app.
const MaxName = 15

var validName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// CheckName says why a device would refuse an app's name, if it would.
func CheckName(name string) error {
	if len(name) > MaxName || !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name an app on a device: use up to %d of A-Z, a-z, 0-9, _, . and -, and start with neither . nor -", name, MaxName)
	}
	return nil
}
