// Package ports holds the C that runs the engine on a machine of its own. Each folder is one machine.
package ports

import "embed"

// Sources has the ports' C files.
//
//go:embed posix rv32/firmware
var Sources embed.FS
