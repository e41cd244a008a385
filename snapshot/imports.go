package snapshot

// path says how any firmware finds a cell of its ROM.
type path struct {
	kind int
	// from and key are for a step from another cell, and number for the other kinds.
	from, key value
	number    uint32
	// private says that no program could take the path.
	private bool
}

type imports struct {
	paths map[value]path
	// imported has each after those that its path needs.
	imported     []value
	importNumber map[value]int
	// needsThisLibrary says that the snapshot holds the library's private state.
	needsThisLibrary bool
}

// findPaths gives each object and symbol of the ROM its shortest path, from the first kind of root
// that has one.
func (g *graph) findPaths() {
	g.paths, g.importNumber = map[value]path{}, map[value]int{}
	var queue []value
	offer := func(v value, p path) {
		if _, found := g.paths[v]; !found && g.inROM(v) && !g.isString(v) {
			g.paths[v] = p
			queue = append(queue, v)
		}
	}
	spread := func() {
		for ; len(queue) > 0; queue = queue[1:] {
			from := queue[0]
			if !g.isObject(from) {
				continue
			}
			o, private := g.object(from), g.paths[from].private
			for _, p := range o.properties {
				kind := importProperty
				if p.attributes&accessor != 0 {
					kind = importGetter
				}
				offer(p.value, path{kind: kind, from: from, key: p.key, private: private})
				offer(p.setter, path{kind: importSetter, from: from, key: p.key, private: private})
			}
			offer(o.prototype, path{kind: importPrototype, from: from, private: private})
		}
	}
	offer(value(g.Global), path{kind: importGlobal})
	for id, shape := range g.ClassShapes {
		offer(g.word(value(shape), 2), path{kind: importClassPrototype, number: uint32(id)})
	}
	for kind, shape := range g.FunctionShapes {
		offer(g.word(value(shape), 2), path{kind: importFunctionPrototype, number: uint32(kind)})
	}
	spread()
	offer(value(g.Modules), path{kind: importModules})
	spread()
	for i := 0; i < len(g.PrivateValues); i += 2 {
		offer(value(g.PrivateValues[i+1]), path{kind: importLibrary, number: g.PrivateValues[i], private: true})
	}
	spread()
}

func (g *graph) needImport(v value) {
	if _, done := g.importNumber[v]; done {
		return
	}
	p, found := g.paths[v]
	if !found {
		g.err = errNoPath
		return
	}
	g.needsThisLibrary = g.needsThisLibrary || p.private
	if p.kind >= importPrototype {
		g.needImport(p.from)
		if p.key.isReference() {
			g.visit(p.key)
		}
	}
	g.importNumber[v] = len(g.imported)
	g.imported = append(g.imported, v)
}
