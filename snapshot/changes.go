package snapshot

import (
	"maps"
	"slices"

	"github.com/kiln/kiln/compiler/image"
)

// change is something that start-up did to an object of the ROM, or to a function that captures
// nothing. The device does it again, so that it also suits a ROM with other properties.
type change struct {
	// action is a KnSnapshotChange, or the attributes of a property to define.
	action                     int
	object, key, value, setter value
}

// readOverlays notes the changes to the ROM. Those to a function wait until it is reached.
func (g *graph) readOverlays() {
	if !value(g.Overlays).isReference() {
		return
	}
	for pair := range slices.Chunk(g.contents(value(g.Overlays)), 2) {
		if pair[0] != hole {
			g.overlays[pair[0]] = pair[1]
		}
	}
	// The table's own order depends on addresses.
	for _, changed := range slices.Sorted(maps.Keys(g.overlays)) {
		if g.inROM(changed) {
			g.noteChanges(changed)
		}
	}
}

func (g *graph) addChange(c change) {
	g.changes = append(g.changes, c)
	g.need(c.object, c.key, c.value, c.setter)
}

func (g *graph) noteChanges(changed value) {
	overlay, ok := g.overlays[changed]
	if !ok {
		return
	}
	delete(g.overlays, changed)
	before, after := g.object(changed), g.object(overlay)
	act := func(action int, key, operand value) { g.addChange(change{action, changed, key, operand, undefined}) }
	if before.flags&shapeLazy != 0 {
		act(changeWatch, undefined, undefined)
		before.properties = g.lazyProperties(changed)
	}

	// A property that was deleted and added again has moved to the end.
	kept := 0
	for _, original := range before.properties {
		if kept < len(after.properties) && after.properties[kept].key == original.key {
			if now := after.properties[kept]; now != original {
				g.addChange(change{int(now.attributes), changed, now.key, now.value, now.setter})
			}
			kept++
		} else {
			act(changeDelete, original.key, undefined)
		}
	}
	for _, added := range after.properties[kept:] {
		g.addChange(change{int(added.attributes), changed, added.key, added.value, added.setter})
	}
	if after.prototype != before.prototype {
		act(changePrototype, undefined, after.prototype)
		// Cutting each link first keeps the order of the new ones from making a cycle on the way.
		g.changes = slices.Insert(g.changes, 0, change{changePrototype, changed, undefined, null, undefined})
	}
	if after.flags&^before.flags&shapeNotExtensible != 0 {
		act(changePreventExtensions, undefined, undefined)
	}
}

// lazyProperties gives those that a function has before it has an overlay. A value that is not known
// here is a hole, and so counts as changed.
func (g *graph) lazyProperties(function value) []property {
	known := func(name image.Text, v value) property { return property{g.atom(name), v, undefined, configurable} }
	length, name := hole, g.word(function, 1)
	if index, ok := g.function(function); ok {
		length = value(g.img.Functions[index].Length << 1)
	}
	return []property{known("length", length), known("name", name)}
}

// atom gives the key of a property of Function.prototype, such as length or name.
func (g *graph) atom(name image.Text) value {
	properties := g.object(g.word(value(g.FunctionShapes[0]), 2)).properties
	return properties[slices.IndexFunc(properties, func(p property) bool { return g.isString(p.key) && g.text(p.key) == name })].key
}
