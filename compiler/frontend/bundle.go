package frontend

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// moduleMarker makes esbuild read a file as a strict ES module, even if it exports nothing.
const moduleMarker = "\nexport {};"

var loaders = map[string]api.Loader{
	".js": api.LoaderJS, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS, ".jsx": api.LoaderJSX,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX,
	".json": api.LoaderJSON, ".txt": api.LoaderText, "": api.LoaderJS,
}

func buildOptions(root string, plugin func(api.PluginBuild)) api.BuildOptions {
	return api.BuildOptions{
		AbsWorkingDir:  root,
		Outfile:        "<bundler>",
		Bundle:         true,
		Format:         api.FormatESModule,
		Target:         api.ES2023,
		Supported:      map[string]bool{"import-meta": false, "inline-script": false},
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		LegalComments:  api.LegalCommentsNone,
		LogLevel:       api.LogLevelSilent,
		// A package's build for browsers is the one that does without Node's modules.
		Platform:   api.PlatformBrowser,
		Conditions: []string{"kiln", "module"},
		Define:     map[string]string{"process.env.NODE_ENV": `"production"`},
		Plugins:    []api.Plugin{{Name: "kiln", Setup: plugin}},
	}
}

// bundler runs esbuild on a project.
type bundler struct {
	*project
	entrySource *source
	options     Options
	// suffix is added to the entry file.
	suffix string
	// relaxed has what is bundled in place of some files, by their names.
	relaxed map[string]string
	// turnedOff caches turnedOffFiles.
	turnedOff sync.Map
}

func (p *project) bundle(entry *source, options Options, module bool) (*Unit, error) {
	b := &bundler{project: p, entrySource: entry, options: options, relaxed: map[string]string{}}
	if module && extension(p.entry) != ".json" {
		b.suffix = moduleMarker
	}
	result := api.Build(b.buildOptions())
	assigned := b.relaxConstants(result.Errors)
	if len(assigned) > 0 {
		result = api.Build(b.buildOptions())
	}
	if len(result.Errors) > 0 {
		return nil, b.explain(result.Errors)
	}
	unit, err := readBundle(result, entry.name, p.find)
	if err != nil {
		return nil, err
	}
	unit.Script = options.Script
	if len(assigned) > 0 {
		if left := assigned.restore(unit); len(left) > 0 {
			return nil, b.explain(left)
		}
	}
	return unit, nil
}

func (b *bundler) buildOptions() api.BuildOptions {
	options := buildOptions(b.root, func(build api.PluginBuild) {
		routeNativeModules(build)
		// A file on disk is left to esbuild's resolver, which also finds its tsconfig.json.
		if info, err := os.Stat(b.entry); err != nil || !info.Mode().IsRegular() {
			build.OnResolve(api.OnResolveOptions{Filter: "^"}, b.resolveEntry)
		}
		build.OnLoad(api.OnLoadOptions{Filter: "^", Namespace: "file"}, b.load)
	})
	options.EntryPoints = []string{b.entry}
	if b.options.Script {
		// A script's declarations are global, and so are in use.
		options.TreeShaking = api.TreeShakingFalse
		options.Define["this"] = "globalThis"
	}
	return options
}

func (b *bundler) resolveEntry(args api.OnResolveArgs) (api.OnResolveResult, error) {
	if args.Kind != api.ResolveEntryPoint {
		return api.OnResolveResult{}, nil
	}
	return api.OnResolveResult{Path: b.entry}, nil
}

func (b *bundler) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	loader, known := loaders[extension(args.Path)]
	loaded, suffix := b.entrySource, b.suffix
	switch {
	case args.Path == b.entry:
		loader = cmp.Or(loader, api.LoaderJS)
	case b.isTurnedOff(args.Path):
		return api.OnLoadResult{}, nil
	case !known:
		return api.OnLoadResult{}, errors.New("cannot import " + b.shown(args.Path) + ": it is not JavaScript, TypeScript, JSON or text")
	default:
		data, err := os.ReadFile(args.Path)
		if err == nil {
			loaded, err = b.add(args.Path, data)
		}
		if err != nil {
			return api.OnLoadResult{}, err
		}
		suffix = ""
	}
	contents := cmp.Or(b.relaxed[loaded.name], loaded.text)
	if loader != api.LoaderText {
		contents = withoutSourceMap(contents) + suffix
	}
	return api.OnLoadResult{Contents: &contents, Loader: loader, ResolveDir: filepath.Dir(args.Path)}, nil
}

// isTurnedOff reports whether the "browser" field of a file's package maps it to false. esbuild makes
// such a file empty, but does not tell its plugins.
func (b *bundler) isTurnedOff(path string) bool {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	return slices.ContainsFunc(b.turnedOffFiles(filepath.Dir(path)), func(off string) bool { return off == path || off == stem })
}

func (b *bundler) turnedOffFiles(directory string) []string {
	if cached, ok := b.turnedOff.Load(directory); ok {
		return cached.([]string)
	}
	var files []string
	var manifest struct{ Browser map[string]any }
	if data, err := os.ReadFile(filepath.Join(directory, "package.json")); err != nil {
		if parent := filepath.Dir(directory); parent != directory {
			files = b.turnedOffFiles(parent)
		}
	} else if json.Unmarshal(data, &manifest) == nil {
		for name, replacement := range manifest.Browser {
			if replacement == false && strings.Contains(name, ".") {
				files = append(files, filepath.Join(directory, name))
			}
		}
	}
	b.turnedOff.Store(directory, files)
	return files
}

// withoutSourceMap keeps esbuild from following a package's own map, to files that it may not ship.
func withoutSourceMap(text string) string {
	start := strings.LastIndex(text, "//# sourceMappingURL=")
	if start < 0 || strings.ContainsAny(strings.TrimSpace(text[start:]), "\n\r\"'`*") {
		return text
	}
	return text[:start]
}

// readBundle parses esbuild's output.
func readBundle(result api.BuildResult, entry string, find func(name string) *source) (*Unit, error) {
	unit := &Unit{File: entry}
	var encodedMap []byte
	for _, output := range result.OutputFiles {
		if filepath.Ext(output.Path) == ".map" {
			encodedMap = output.Contents
		} else {
			unit.parsed = &source{name: "<bundler>", path: "<bundler>", text: withEnvironment(withModuleNamespaces(string(output.Contents)))}
		}
	}
	var err error
	if unit.origins, err = readSourceMap(encodedMap, unit.parsed, find); err != nil {
		return nil, err
	}
	if unit.Program, err = parse(unit.parsed, true); err != nil {
		if failure, ok := errors.AsType[*Error](err); ok && failure.Line > 0 {
			return nil, unit.Errorf(idxOf(unit.parsed.offset(failure.Line-1, failure.Column-1)), "%s", failure.Message)
		}
		return nil, err
	}
	if err := unit.takeExports(); err != nil {
		return nil, err
	}
	unit.restoreDeclarations()
	if err := unit.bindNativeImports(); err != nil {
		return nil, err
	}
	unit.deferImports()
	return unit, nil
}
