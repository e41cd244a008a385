package cgo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler"
)

const smallFlashSize = 0x18000

var smallLayout = FlashLayout{Key: FlashRegion{0, 0x1000}, Settings: FlashRegion{0x1000, 0x4000}, Apps: FlashRegion{0x5000, 0x13000}}

// testStore can be opened again, as a boot does.
type testStore struct {
	*Store
	t      testing.TB
	layout FlashLayout
}

func openTestStore(t testing.TB, flash *Flash, layout FlashLayout) *testStore {
	s := &testStore{&Store{flash: flash}, t, layout}
	s.reopen()
	t.Cleanup(func() { s.Close() })
	return s
}

func (s *testStore) reopen() {
	s.Close()
	store, err := OpenStore(s.flash, s.layout)
	mustSucceed(s.t, err)
	s.Store = store
}

var storedNames = []string{"a", "ab", "logger"}

// state has each package by its app's name, and each variable by both names.
func (s *testStore) state() map[string]string {
	state := map[string]string{}
	for _, app := range s.Apps() {
		state[app.Name] = string(s.Package(app.Active))
	}
	for _, app := range storedNames {
		for name, value := range s.Variables(app) {
			state[app+"/"+name] = value
		}
	}
	return state
}

func TestStoreSurvivesPowerCuts(t *testing.T) {
	forBothKinds(t, smallFlashSize, func(t *testing.T, flash *Flash, random *rand.Rand) {
		s := openTestStore(t, flash, smallLayout)
		cuts := powerCuts[map[string]string]{flash: flash, random: random, reopen: s.reopen, read: s.state}
		model := map[string]string{}
		for step := range 600 {
			app, name := storedNames[random.IntN(3)], []string{"K", "KEY", "URL"}[random.IntN(3)]
			after := maps.Clone(model)
			var change func() error
			switch choice := random.IntN(30); {
			case choice < 4:
				signed, piece := noise(random, 1+random.IntN(6000)), 1+random.IntN([]int{40, 5000, 5000}[random.IntN(3)])
				signed = signed[:min(len(signed), piece*30)]
				after[app], change = string(signed), func() error { return s.install(app, signed, 100, piece) }
			case choice < 5:
				maps.DeleteFunc(after, func(key, _ string) bool { return key == app || strings.HasPrefix(key, app+"/") })
				change = func() error { return s.Remove(app) }
			case choice < 9:
				delete(after, app+"/"+name)
				change = func() error { return s.UnsetVariable(app, name) }
			default:
				value := fmt.Sprintf("%x", noise(random, random.IntN(250)))
				after[app+"/"+name], change = value, func() error { return s.SetVariable(app, name, value) }
			}
			cuts.atEachStep(t, fmt.Sprint("step ", step), change, model, after)
			model = after
		}
		t.Logf("%d power cuts, and %d sectors of journal", cuts.count, s.c.journal.sequence)
	})
}

func TestEnrolmentTouchesOnlyTheKey(t *testing.T) {
	flash := newTestFlash(t, smallFlashSize)
	s := openTestStore(t, flash, smallLayout)
	mustSucceed(t, errors.Join(s.Install("a", []byte("signed"), 0), s.SetVariable("a", "K", "v")))
	if s.Key() != nil {
		t.Error("a new store has a key")
	}
	for _, filler := range []byte{1, 2} {
		key := bytes.Repeat([]byte{filler}, 65)
		sector, err := KeySector(key)
		mustSucceed(t, err)
		flash.Load(smallLayout.Key.Offset, sector)
		if s.reopen(); !bytes.Equal(s.Key(), key) || !cmp.Equal(s.state(), map[string]string{"a": "signed", "a/K": "v"}) {
			t.Errorf("the key is %x, and the store has %q", s.Key(), s.state())
		}
	}
	if flash.Load(20, []byte{0}); s.Key() != nil {
		t.Error("a damaged key was taken")
	}
}

func TestSlotsAreAllocatedBySize(t *testing.T) {
	s := openTestStore(t, newTestFlash(t, DefaultFlashSize), DefaultFlashLayout)
	whole := s.Room()
	// Any two in a row fit together, though they grow and shrink.
	for i, share := range []int{40, 45, 50, 49, 10, 89, 5} {
		mustSucceed(t, s.Install("big", make([]byte, whole/100*share), 0))
		if letter := s.Apps()[0].Active.Letter; letter != "AB"[i%2] {
			t.Errorf("version %d is in slot %c", i, letter)
		}
	}
	if err := s.Install("other", []byte{1}, s.Room()); !errors.Is(err, ErrNoSpace) {
		t.Errorf("a slot that is a sector too large gave %v", err)
	}
	mustSucceed(t, s.Install("other", []byte{1}, s.Room()-FlashSector))
	mustSucceed(t, errors.Join(s.Remove("big"), s.Remove("other")))
	if s.Room() != whole {
		t.Errorf("%d bytes of %d are free", s.Room(), whole)
	}
}

func TestFullSettingsStillTakeUpdates(t *testing.T) {
	for _, size := range []int{1, 400, 3072} {
		flash := newTestFlash(t, DefaultFlashSize)
		s := openTestStore(t, flash, DefaultFlashLayout)
		mustSucceed(t, s.Install("a", []byte{0}, 0))
		var err error
		count := 0
		for ; err == nil; count++ {
			err = s.SetVariable("a", fmt.Sprint("V", count), strings.Repeat("x", size))
		}
		if !errors.Is(err, ErrNoSpace) || count < 4 {
			t.Fatalf("value %d of %d bytes gave %v", count, size, err)
		}
		for version := range 1500 {
			mustSucceed(t, s.Install("a", []byte{byte(version)}, 0))
		}
		if s.reopen(); len(s.Variables("a")) != count-1 {
			t.Errorf("%d of %d values are left", len(s.Variables("a")), count-1)
		}
		settings := DefaultFlashLayout.Settings
		wantEvenWear(t, flash.erases[settings.Offset/FlashSector:][:settings.Size/FlashSector])
	}
}

func TestStoreRefusesBadNames(t *testing.T) {
	s := openTestStore(t, newTestFlash(t, smallFlashSize), smallLayout)
	long := strings.Repeat("x", 4000)
	for i, err := range []error{
		s.Install("", []byte{1}, 0), s.Install(long[:32], []byte{1}, 0), s.Install("a", nil, 0), s.Remove(""), s.Remove(long),
		s.SetVariable("a", "", "v"), s.SetVariable("a", "K=", "v"), s.SetVariable("a", "K", "v\x00"),
		s.SetVariable("a", long[:64], "v"), s.SetVariable("a", "K", long[:3073]),
	} {
		if err == nil {
			t.Errorf("case %d was taken", i)
		}
	}
	mustSucceed(t, errors.Join(s.Install(long[:31], []byte{1}, 0), s.SetVariable(long[:31], long[:63], long[:3072])))
}

func TestStoreLeavesAnotherLayoutAlone(t *testing.T) {
	flash := newTestFlash(t, smallFlashSize)
	mustSucceed(t, openTestStore(t, flash, smallLayout).SetVariable("a", "K", "v"))
	layout := smallLayout
	layout.Settings.Size += FlashSector
	if _, err := OpenStore(flash, layout); err == nil || !strings.Contains(err.Error(), "another partition table") {
		t.Errorf("got %v", err)
	}
}

// installProgram installs one whose link data takes several sectors, after a header of 16 bytes.
func installProgram(t testing.TB, s *testStore) {
	var source strings.Builder
	source.WriteString("const all = [];")
	for i := range 250 {
		fmt.Fprintf(&source, "all.push(() => ({ key%d: %d.5 }));", i, i)
	}
	source.WriteString("all.reduce((sum, make) => sum + Object.values(make())[0], 0)")
	compiled, err := compiler.CompileSource("sum.js", []byte(source.String()), compiler.Options{Script: true})
	mustSucceed(t, err)
	image, err := compiled.Encode()
	mustSucceed(t, err)
	mustSucceed(t, s.Install("a", append(make([]byte, 16), image...), 0x6000))
}

func runInstalled(t testing.TB, s *testStore) error {
	c, err := New(Options{Heap: 64 << 10})
	mustSucceed(t, err)
	defer c.Close()
	program, err := s.Load(c, s.Apps()[0].Active, 16)
	if err != nil {
		return err
	}
	if sum, err := program.Run(t.Context()); err != nil || sum.String() != "31250" {
		t.Fatalf("the program gave %v, %v", sum, err)
	}
	return nil
}

func TestLinkDataIsKeptAndRebuilt(t *testing.T) {
	forBothKinds(t, smallFlashSize, func(t *testing.T, flash *Flash, random *rand.Rand) {
		s := openTestStore(t, flash, smallLayout)
		installProgram(t, s)
		state := s.state()
		cuts := powerCuts[map[string]string]{flash: flash, random: random, reopen: s.reopen, read: s.state}
		for range 2 {
			cuts.atEachStep(t, "linking", func() error { return runInstalled(t, s) }, state, state)
			written := flash.Operations()
			if mustSucceed(t, runInstalled(t, s)); flash.Operations() != written {
				t.Error("link data that fits was written again")
			}
			mustSucceed(t, flash.Boot())
		}
		if cuts.count < 40 {
			t.Errorf("linking took only %d steps", cuts.count)
		}
	})
}

func TestANewPackageIsVerifiedInAnOldSlot(t *testing.T) {
	s := openTestStore(t, newTestFlash(t, smallFlashSize), smallLayout)
	installProgram(t, s)
	mustSucceed(t, runInstalled(t, s))
	damaged := s.Package(s.Apps()[0].Active)
	damaged[len(damaged)-1] ^= 1
	mustSucceed(t, errors.Join(s.Remove("a"), s.Install("a", damaged, 0x6000)))
	if err := runInstalled(t, s); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

// damage changes bytes of a region: each three bytes of the plan are a place and a mask.
func damage(flash *Flash, region FlashRegion, plan []byte) {
	for ; len(plan) >= 3; plan = plan[3:] {
		at := region.Offset + int(binary.LittleEndian.Uint16(plan))%region.Size
		flash.Load(at, []byte{flash.cells[at] ^ plan[2]})
	}
}

// mendChecksums lets damaged records pass, so that what they hold is read.
func mendChecksums(flash *Flash, journal FlashRegion) {
	number := func(data []byte) int { return int(binary.LittleEndian.Uint16(data)) }
	for start := journal.Offset; start < journal.Offset+journal.Size; start += FlashSector {
		sector := bytes.Clone(flash.cells[start:][:FlashSector])
		binary.LittleEndian.PutUint32(sector[12:], crc32.ChecksumIEEE(sector[:12]))
		for at, size := flashUnit, 0; at < FlashSector; at += (size + flashUnit - 1) &^ (flashUnit - 1) {
			if size = 12 + number(sector[at+4:]) + number(sector[at+6:]) + number(sector[at+8:]); at+size > FlashSector {
				break
			}
			checksum := crc32.Update(binary.LittleEndian.Uint32(sector[8:]), crc32.IEEETable, sector[at+4:at+size])
			binary.LittleEndian.PutUint32(sector[at:], checksum)
		}
		flash.Load(start, sector)
	}
}

func addDamagePlans(f *testing.F, reach int) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 100 {
		var plan []byte
		for range 1 + i%8 {
			plan = append(binary.LittleEndian.AppendUint16(plan, uint16(random.IntN(reach))), byte(random.Uint32()))
		}
		f.Add(plan)
	}
}

// A damaged slot runs its program rightly, or is refused; damaged link data is rebuilt.
func FuzzSlot(f *testing.F) {
	flash := newTestFlash(f, smallFlashSize)
	s := openTestStore(f, flash, smallLayout)
	installProgram(f, s)
	mustSucceed(f, runInstalled(f, s))
	slot, contents := s.Apps()[0].Active, flash.Bytes()
	signed := s.Package(slot)
	addDamagePlans(f, slot.Size)
	f.Fuzz(func(t *testing.T, plan []byte) {
		flash.Load(0, contents)
		damage(flash, FlashRegion{smallLayout.Apps.Offset + slot.Offset, slot.Size}, plan)
		intact := bytes.Equal(s.Package(slot), signed)
		if !intact {
			// A device checks the signature first. Here the linker is left to find it.
			flash.Load(smallLayout.Apps.Offset+slot.Offset+slot.Size-0x6000, erasedSector)
		}
		if err := errors.Join(runInstalled(t, s), flash.Err()); flash.Err() != nil || (intact && err != nil) {
			t.Fatal(err)
		}
	})
}

// Whatever the settings hold, the store stays within its regions and keeps what it accepts.
func FuzzSettings(f *testing.F) {
	flash := newTestFlash(f, smallFlashSize)
	s := openTestStore(f, flash, smallLayout)
	for i := range 30 {
		app := storedNames[i%3]
		mustSucceed(f, errors.Join(s.Install(app, []byte{byte(i)}, 0), s.SetVariable(app, fmt.Sprint("K", i%7), "value")))
	}
	mustSucceed(f, s.Remove("ab"))
	contents := flash.Bytes()
	addDamagePlans(f, 2*FlashSector)
	f.Fuzz(func(t *testing.T, plan []byte) {
		flash.Load(0, contents)
		damage(flash, smallLayout.Settings, plan)
		mendChecksums(flash, smallLayout.Settings)
		store, err := OpenStore(flash, smallLayout)
		if err != nil {
			return
		}
		s := &testStore{store, t, smallLayout}
		defer func() { s.Close() }()
		want := s.state()
		if s.Install("a", []byte("new"), 5000) == nil {
			want["a"] = "new"
		}
		s.reopen()
		if diff := cmp.Diff(want, s.state()); diff != "" || flash.Err() != nil {
			t.Fatal(flash.Err(), diff)
		}
	})
}
