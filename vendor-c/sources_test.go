package vendorc

import (
	"slices"
	"testing"
)

func TestHeatNamesUnitsAndFlags(t *testing.T) {
	for _, heat := range []Heat{Hot, Warm} {
		for _, name := range heatLists()[string(heat)+"_UNITS"] {
			if !slices.Contains(Units(), name+".c") || HeatOf(name+".c") != heat {
				t.Errorf("heat.cmake lists %s as %s, but there is no such unit or it is listed twice", name, heat)
			}
		}
	}
	if HeatOf("engine/interpreter.c") != Hot || HeatOf("builtins/string_search.c") != Warm || HeatOf("builtins/date.c") != Cold {
		t.Error("heat.cmake was misread")
	}
	if !slices.Contains(Hot.Flags(), "-O2") || !slices.Contains(Warm.Flags(), "-Os") || !slices.Contains(Cold.Flags(), "-DKILN_COMPACT") {
		t.Errorf("the flags are %q, %q and %q", Hot.Flags(), Warm.Flags(), Cold.Flags())
	}
}
