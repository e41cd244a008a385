// Package ports holds the C that runs the engine on a machine of its own: app/ is common to all
// of them, and each other folder is one machine.
package ports

import "embed"

// Sources has the ports' C files.
//
//go:embed app rv32/firmware
var Sources embed.FS
