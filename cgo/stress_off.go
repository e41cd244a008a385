//go:build !kiln_stress

package cgo

// StressBuild says whether [Options.Stress] is available.
const StressBuild = false
