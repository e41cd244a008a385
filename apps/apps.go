// Package apps describes the apps of a runtime, in terms that every target shares. docs/runtime.md
// explains them.
package apps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	vendorc "github.com/kiln/kiln/vendor-c"
)

// The limits and defaults of a Config.
const (
	MaxPriority    = 16
	DefaultMailbox = 1 << 10
	MaxMailbox     = 1 << 20
)

// Rights say what an app may do beyond itself. A lone app has them all.
type Rights uint8

// The rights, as kiln_runtime.h numbers them.
const (
	// RightDevice is to restart the device, or put it to sleep.
	RightDevice Rights = 1 << iota
	// RightApps is to pause, resume, stop and restart other apps.
	RightApps
)

// Action is what follows an app's failure, once its grace window has passed.
type Action uint8

// The actions, as kiln_runtime.h numbers them.
const (
	RestartApp Action = iota
	StopApp
	RestartDevice
	SleepDevice
)

var actionNames = []string{"restart-app", "stop-app", "restart-device", "sleep"}

func (a Action) String() string { return actionNames[a] }

// Set parses a name that String gives.
func (a *Action) Set(name string) error {
	index := slices.Index(actionNames, name)
	if index < 0 {
		return errors.New("the actions are " + strings.Join(actionNames, ", "))
	}
	*a = Action(index)
	return nil
}

// Type names the value in a flag's help.
func (Action) Type() string { return "action" }

// Config describes one app. It needs a name, an image and a heap.
type Config struct {
	Name  string
	Image []byte
	// Compiled, on the host, is the path of a shared library with the image's functions as machine code.
	Compiled string
	// Heap is the size of the app's buffer in bytes.
	Heap int
	// Priority is from 1, the default, to MaxPriority. Busy apps share the processor in proportion.
	Priority int
	Rights   Rights
	// Env is import.meta.env.
	Env map[string]string
	// Mailbox is the room for messages that the app has not taken, in bytes, or 0 for DefaultMailbox.
	Mailbox   int
	OnFailure Action
	// Grace is the time from a failure to its action: a second by default. Sleep is how long
	// SleepDevice sleeps: a minute.
	Grace, Sleep time.Duration
	// DataFolder is all that kiln:fs can reach, on the host. It is made by the first write.
	DataFolder string
	// Quota limits the folder, and ReadLimit a file that is read: 256 KiB and 64 KiB by default.
	Quota, ReadLimit uint32
}

// Check says what is wrong with a configuration, if anything is.
func (c Config) Check() error {
	const longest = math.MaxUint32 * time.Millisecond
	switch {
	case c.Name == "" || strings.ContainsRune(c.Name, 0):
		return fmt.Errorf("%q cannot be an app's name", c.Name)
	case c.Priority < 0 || c.Priority > MaxPriority:
		return fmt.Errorf("the priority of %s is %d; it must be from 1 to %d", c.Name, c.Priority, MaxPriority)
	case c.Mailbox < 0 || c.Mailbox > MaxMailbox:
		return fmt.Errorf("the mailbox of %s has %d bytes; the most is %d", c.Name, c.Mailbox, MaxMailbox)
	case int(c.OnFailure) >= len(actionNames):
		return fmt.Errorf("%s has an unknown action on failure, %d", c.Name, c.OnFailure)
	case min(c.Grace, c.Sleep) < 0 || max(c.Grace, c.Sleep) > longest:
		return fmt.Errorf("the grace and sleep times of %s must be from 0 to %v", c.Name, longest)
	}
	for name, value := range c.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.ContainsRune(value, 0) {
			return fmt.Errorf("the environment of %s cannot hold %q: a name is not empty and has no =, and nothing has a NUL", c.Name, name)
		}
	}
	return vendorc.CheckHeapSize(c.Heap)
}

// SetPriority parses a priority.
func (c *Config) SetPriority(text string) (err error) {
	if c.Priority, err = strconv.Atoi(text); err != nil || c.Priority < 1 || c.Priority > MaxPriority {
		return fmt.Errorf("a priority is from 1 to %d, not %q", MaxPriority, text)
	}
	return nil
}

// Allow adds a right by its name.
func (c *Config) Allow(name string) error {
	right, known := map[string]Rights{"device": RightDevice, "apps": RightApps}[name]
	if !known {
		return fmt.Errorf("the rights are device and apps, not %q", name)
	}
	c.Rights |= right
	return nil
}

// MailboxSize is Mailbox or its default.
func (c Config) MailboxSize() int { return cmp.Or(c.Mailbox, DefaultMailbox) }

// Environment is Env in the form that KilnAppOptions takes.
func (c Config) Environment() []byte {
	var block []byte
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		block = fmt.Appendf(block, "%s=%s\x00", name, c.Env[name])
	}
	return append(block, 0)
}

// State is where an app is in its life.
type State uint8

// The states, as kiln_runtime.h numbers them.
const (
	Running State = iota
	Paused
	Finished
	Failed
	Stopped
	Starting
)

func (s State) String() string {
	return []string{"running", "paused", "finished", "failed", "stopped", "starting"}[s]
}

// Status has an app's figures.
type Status struct {
	Name  string
	State State
	// CPU is the time in its slices, over all its starts.
	CPU              time.Duration
	Starts, Failures int
	// HeapUsed includes garbage while the app runs. Once it has ended, it is what was alive then.
	HeapUsed    int
	Collections int
	LinkBytes   int
}
