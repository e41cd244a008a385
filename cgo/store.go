package cgo

/*
#include <stdlib.h>
#include "kiln_store.h"
*/
import "C"

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"
)

// ErrNoSpace says that an app or a setting does not fit in flash.
var ErrNoSpace = errors.New(C.GoString(C.kiln_store_explain(C.KILN_STORE_NO_SPACE)))

// Store is a device's key, settings and apps, reached through the C code that the device runs. It
// makes factory images, and reads a simulator's flash.
type Store struct {
	flash *Flash
	c     *C.KilnStore
}

// AppSlot is where a package and its link data lie in the apps region. The zero value is no slot.
type AppSlot struct {
	Offset, Size, PackageSize int
	Letter                    byte
}

// StoredApp is an app's record.
type StoredApp struct {
	Name          string
	Active, Trial AppSlot
}

// OpenStore writes nothing. Close the store before the flash is closed or booted.
func OpenStore(flash *Flash, layout FlashLayout) (*Store, error) {
	s := &Store{flash, (*C.KilnStore)(C.malloc(C.sizeof_KilnStore))}
	err := s.check(C.kiln_store_open(s.c, &C.KilnStoreRegions{
		key:      flash.region(layout.Key.Offset, layout.Key.Size),
		settings: flash.region(layout.Settings.Offset, layout.Settings.Size),
		apps:     flash.region(layout.Apps.Offset, layout.Apps.Size),
	}))
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close frees the store's memory.
func (s *Store) Close() {
	C.free(unsafe.Pointer(s.c))
	s.c = nil
}

func (s *Store) check(result C.KilnStoreResult) error {
	switch result {
	case C.KILN_STORE_OK:
		return nil
	case C.KILN_STORE_NO_SPACE:
		return ErrNoSpace
	}
	return cmp.Or(s.flash.Err(), errors.New(C.GoString(C.kiln_store_explain(result))))
}

// borrowedText is a C string for the length of one call.
func borrowedText(text string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
}

func checkNames(names ...string) error {
	for _, name := range names {
		if strings.ContainsRune(name, 0) {
			return fmt.Errorf("the name %q has a NUL", name)
		}
	}
	return nil
}

// Enrol makes an uncompressed P-256 point the only key that the device trusts.
func (s *Store) Enrol(public []byte) error {
	if len(public) != C.KILN_KEY_BYTES {
		return fmt.Errorf("a public key has %d bytes, not %d", C.KILN_KEY_BYTES, len(public))
	}
	return s.check(C.kiln_store_enrol(s.c, (*C.uint8_t)(&public[0])))
}

// Key gives the enrolled key, or nil.
func (s *Store) Key() []byte {
	key := make([]byte, C.KILN_KEY_BYTES)
	if !C.kiln_store_key(s.c, (*C.uint8_t)(&key[0])) {
		return nil
	}
	return key
}

// KeySector gives what to write to a device's key region, to enrol a key and change nothing else.
func KeySector(public []byte) (sector []byte, err error) {
	flash, err := NewFlash(DefaultFlashLayout.Apps.Offset)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, flash.Close()) }()
	store, err := OpenStore(flash, FlashLayout{Key: DefaultFlashLayout.Key, Settings: DefaultFlashLayout.Settings})
	if err != nil {
		return nil, err
	}
	defer store.Close()
	if err := store.Enrol(public); err != nil {
		return nil, err
	}
	return bytes.Clone(flash.cells[:FlashSector]), nil
}

// Install makes a signed package an app's active one, with no trial. It leaves linkSize bytes for
// the link data, which the device derives at its first boot.
func (s *Store) Install(name string, signed []byte, linkSize int) error {
	return s.install(name, signed, linkSize, len(signed))
}

// install writes the package in pieces of a given size.
func (s *Store) install(name string, signed []byte, linkSize, piece int) error {
	if err := checkNames(name); err != nil {
		return err
	}
	if uint64(len(signed)) > math.MaxInt32 || uint64(linkSize) > math.MaxInt32 {
		return ErrNoSpace
	}
	stage := (*C.KilnStage)(C.malloc(C.sizeof_KilnStage))
	defer C.free(unsafe.Pointer(stage))
	defer C.kiln_store_release(s.c, stage)
	result := C.kiln_store_reserve(s.c, stage, borrowedText(name), C.uint32_t(len(signed)), C.uint32_t(linkSize))
	for at := 0; result == C.KILN_STORE_OK && at < len(signed); at += piece {
		result = C.kiln_store_append(s.c, stage, unsafe.Pointer(&signed[at]), C.uint32_t(min(piece, len(signed)-at)))
	}
	if result != C.KILN_STORE_OK {
		return s.check(result)
	}
	app := C.KilnStoredApp{active: stage.slot}
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&app.name)), len(app.name)), name)
	return s.check(C.kiln_store_put_app(s.c, &app))
}

// Remove takes away an app's slots, settings and variables.
func (s *Store) Remove(name string) error {
	if err := checkNames(name); err != nil {
		return err
	}
	return s.check(C.kiln_store_remove_app(s.c, borrowedText(name)))
}

func slotOf(slot C.KilnAppSlot) AppSlot {
	return AppSlot{int(slot.offset), int(slot.size), int(slot.package_size), byte(slot.letter)}
}

func (slot AppSlot) toC() *C.KilnAppSlot {
	return &C.KilnAppSlot{C.uint32_t(slot.Offset), C.uint32_t(slot.Size), C.uint32_t(slot.PackageSize), C.uint32_t(slot.Letter)}
}

// Apps lists the records, in the order of their names.
func (s *Store) Apps() []StoredApp {
	var all []StoredApp
	for app := new(C.KilnStoredApp); C.kiln_store_next_app(s.c, app); {
		all = append(all, StoredApp{C.GoString(&app.name[0]), slotOf(app.active), slotOf(app.trial)})
	}
	return all
}

// Package is a copy of what one of the slots that [Store.Apps] gives holds.
func (s *Store) Package(slot AppSlot) []byte {
	return C.GoBytes(unsafe.Pointer(C.kiln_store_package(s.c, slot.toC())), C.int(slot.PackageSize))
}

// Room is the size of the largest slot that could be added.
func (s *Store) Room() int { return int(C.kiln_store_space(s.c).largest) }

// SetVariable sets one of an app's environment values.
func (s *Store) SetVariable(app, name, value string) error {
	return s.changeVariable(app, name, borrowedText(value), min(len(value), math.MaxInt32))
}

// UnsetVariable removes one of an app's environment values, if it has it.
func (s *Store) UnsetVariable(app, name string) error { return s.changeVariable(app, name, nil, 0) }

func (s *Store) changeVariable(app, name string, value *C.char, size int) error {
	if err := checkNames(app, name); err != nil {
		return err
	}
	return s.check(C.kiln_store_set_variable(s.c, borrowedText(app), borrowedText(name), value, C.uint32_t(size)))
}

// Variables gives an app's environment.
func (s *Store) Variables(app string) map[string]string {
	text := make([]byte, C.kiln_store_environment(s.c, borrowedText(app), nil, 0))
	C.kiln_store_environment(s.c, borrowedText(app), (*C.char)(unsafe.Pointer(&text[0])), C.uint32_t(len(text)))
	variables := map[string]string{}
	for line := range strings.SplitSeq(string(text), "\x00") {
		if name, value, found := strings.Cut(line, "="); found {
			variables[name] = value
		}
	}
	return variables
}

// Load links the image at an offset of a slot's package as a device does, into the slot, and loads
// it in place. The context must be fresh, and be closed before the flash is closed or booted.
func (s *Store) Load(c *Context, slot AppSlot, offset int) (*Program, error) {
	if offset < 0 || offset >= slot.PackageSize {
		return nil, fmt.Errorf("a package of %d bytes has no offset %d", slot.PackageSize, offset)
	}
	main, err := c.perform(c.current(), func() (C.JSValue, error) {
		image := (*C.uint8_t)(unsafe.Add(unsafe.Pointer(C.kiln_store_package(s.c, slot.toC())), offset))
		size := C.size_t(slot.PackageSize - offset)
		linkData := C.kiln_store_link(s.c, slot.toC(), c.js, image, size)
		if linkData == nil {
			return C.JS_EXCEPTION, nil
		}
		return C.JS_LoadLinkedImage(c.js, image, size, linkData), nil
	})
	if err != nil {
		return nil, err
	}
	return &Program{main}, nil
}
