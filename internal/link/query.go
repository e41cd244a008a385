package link

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kiln/kiln/compiler/isa"
	"github.com/kiln/kiln/internal/keys"
)

const reflash = "run kiln flash to give it this kiln's firmware"

// Fields are the name=value lines of a reply.
type Fields map[string]string

func parseFields(text []byte) Fields {
	fields := Fields{}
	for line := range strings.SplitSeq(string(text), "\n") {
		if name, value, ok := strings.Cut(line, "="); ok {
			fields[name] = value
		}
	}
	return fields
}

// Number is a field's value, or 0.
func (f Fields) Number(name string) int {
	number, _ := strconv.ParseInt(f[name], 10, 64)
	return int(number)
}

// Info is what a device says of itself in the handshake.
type Info struct{ Fields }

// Info is from the latest handshake.
func (c *Client) Info() Info {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.info
}

// LogEnd is where the device's log ended at the latest handshake.
func (c *Client) LogEnd() Mark {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return Mark{c.boot, uint32(c.info.Number("position"))}
}

// Key is the fingerprint of the enrolled key, or empty.
func (i Info) Key() string {
	public, _ := hex.DecodeString(i.Fields["key"]) // Anything else is no key.
	if len(public) == 0 {
		return ""
	}
	return keys.Fingerprint(public)
}

// CheckKey says why the device would not obey a key, if it would not.
func (i Info) CheckKey(key *keys.Key) error {
	switch own := keys.Fingerprint(key.Public()); i.Key() {
	case own:
		return nil
	case "":
		return errors.New("it has no key enrolled, and so runs nothing; run kiln flash to enrol yours")
	default:
		return fmt.Errorf("it obeys the key %s, and yours, %s, is %s; name its key with --key, or run kiln flash to enrol yours "+
			"(for a simulator, start one with a new flash file)", i.Key(), key.Path, own)
	}
}

// CheckProgram says why the device could not run an image of this kiln's that imports some modules.
func (c *Client) CheckProgram(ctx context.Context, imports []string) error {
	if info := c.Info(); info.Number("bytecode") != isa.Version {
		return fmt.Errorf("%s runs bytecode version %s, and this kiln makes version %d; %s", c.name, info.Fields["bytecode"], isa.Version, reflash)
	}
	if len(imports) == 0 {
		return nil
	}
	present, err := c.Modules(ctx)
	if err != nil {
		return err
	}
	for _, name := range imports {
		if !slices.Contains(present, name) {
			return fmt.Errorf("the firmware on %s has no module %q; it has %s.\nIf the name is right, run kiln firmware build in the project that has the module, and then kiln flash",
				c.name, name, strings.Join(present, ", "))
		}
	}
	return nil
}

// pages repeats a request until it gives no more names, each of which ends with a separator.
func (c *Client) pages(ctx context.Context, kind uint8, separator rune, most int, request func(sofar []string) []byte) (names []string, err error) {
	err = c.converse(ctx, func(c conversation) error {
		for names = nil; len(names) <= most; {
			body, err := c.ask(kind, request(names))
			page := strings.FieldsFunc(string(body), func(r rune) bool { return r == separator })
			if err != nil || len(page) == 0 {
				return err
			}
			names = append(names, page...)
		}
		return errMalformed
	})
	return names, err
}

// Modules lists the modules in the device's ROM.
func (c *Client) Modules(ctx context.Context) ([]string, error) {
	names, err := c.pages(ctx, frameModules, '\n', math.MaxUint8, func(sofar []string) []byte { return []byte{byte(len(sofar))} })
	slices.Sort(names)
	return names, err
}

// Variables lists the names of an app's own environment variables, or with no app of those for every app.
func (c *Client) Variables(ctx context.Context, app string) ([]string, error) {
	return c.pages(ctx, frameVariables, 0, math.MaxUint16, func(sofar []string) []byte {
		if len(sofar) == 0 {
			return []byte(app + "\x00")
		}
		return []byte(app + "\x00" + sofar[len(sofar)-1])
	})
}

// App is what a device says of an app.
type App struct{ Fields }

// Has reports whether the app is what Package made.
func (a App) Has(signed []byte) bool {
	digest := sha256.Sum256(signed)
	return a.Fields["digest"] != "" && strings.HasPrefix(hex.EncodeToString(digest[:]), a.Fields["digest"])
}

// Apps lists the device's apps.
func (c *Client) Apps(ctx context.Context) (list []App, err error) {
	err = c.converse(ctx, func(c conversation) error {
		for list = nil; len(list) <= math.MaxUint8; {
			body, err := c.ask(frameApp, []byte{byte(len(list))})
			if Refused(err, StatusNotFound) {
				return nil
			} else if err != nil {
				return err
			}
			list = append(list, App{parseFields(body)})
		}
		return errMalformed
	})
	return list, err
}
