package run

import "strings"

var advice = []struct{ symptom, mend string }{
	{"this firmware has no module 'native:", `Build your native modules in with --native, or with "native" in kiln.json.`},
	{"this firmware has no module '", "Check its spelling against the typings, or the list of kiln info."},
	{"ReferenceError: process is not defined", "It is Node's. In Kiln, variables are in import.meta.env, and streams in kiln:stdio."},
	{"ReferenceError: Buffer is not defined", "It is Node's. In Kiln, use Uint8Array, with TextEncoder and TextDecoder."},
	{` lacks the right "`, `Beside other apps, an app has only the "rights" that its kiln.json lists.`},
	{"InternalError: out of memory", `Raise its heap with --heap, or with "heap" in kiln.json.`},
}

// WithAdvice adds to an app's error the mend of a usual mistake, which would cost a device flash to say.
func WithAdvice(text string) string {
	message, _, _ := strings.Cut(text, "\n")
	for _, entry := range advice {
		if strings.Contains(message, entry.symptom) {
			return text + "\n" + entry.mend
		}
	}
	return text
}
