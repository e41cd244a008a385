// Package types holds the typings, so that an installed kiln can give them to a project.
package types

import "embed"

// Files has kiln.d.ts and the files that it refers to.
//
//go:embed *.d.ts
var Files embed.FS
