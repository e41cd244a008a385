package snapshot

import (
	"encoding/binary"
	"math"
)

// hash is vendor-c/engine/frozen_index.c's. It depends on no address.
func (g *graph) hash(key value) uint32 {
	if text, ok := g.texts[key]; ok {
		units := text.Units()
		hash := uint32(len(units))
		for _, unit := range units {
			hash = (hash + uint32(unit)) * 0x2c9277b5
		}
		return hash ^ hash>>15
	}
	index, isFunction := g.function(key)
	switch {
	case !key.isReference():
		return uint32(key)
	case isFunction:
		return uint32(index) + 1
	case g.cellAt[key] != nil:
		return uint32(g.cellAt[key].number) + 1
	case g.is(key, kindDouble) && !math.IsNaN(g.double(key)):
		return uint32(g.word(key, 1) ^ g.word(key, 2))
	case g.is(key, kindBigInt):
		return uint32(g.word(key, 1) ^ g.word(key, g.count(key))<<1)
	}
	return 0
}

// index gives an open-addressed table of one more than each key's position.
func (g *graph) index(keys []value) []byte {
	slots := make([]uint32, (len(keys)*3/2+2)&^1)
	for position, key := range keys {
		if key == hole {
			continue
		}
		slot := int(uint64(g.hash(key)*0x9e3779b1) * uint64(len(slots)) >> 32)
		for slots[slot] != 0 {
			slot = (slot + 1) % len(slots)
		}
		slots[slot] = uint32(position) + 1
	}
	var table []byte
	for _, slot := range slots {
		if len(keys) <= math.MaxUint16 {
			table = binary.LittleEndian.AppendUint16(table, uint16(slot))
		} else {
			table = binary.LittleEndian.AppendUint32(table, slot)
		}
	}
	return table
}
