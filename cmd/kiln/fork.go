package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/divergences"
	"github.com/kiln/kiln/provenance"
)

// forkFlags are those that all of fork's verbs share.
type forkFlags struct{ root, tree string }

func init() { verbs = append(verbs, forkCommand()) }

func forkCommand() *cobra.Command {
	var f forkFlags
	command := &cobra.Command{
		Use: "fork", Short: "Track a vendored C tree against its upstream", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usageError{errors.New("fork needs a verb: init, pin, diff, record, audit or update")}
		},
	}
	command.PersistentFlags().StringVarP(&f.root, "project", "C", ".", "the project's root, where provenance/ and divergences/ are")
	command.PersistentFlags().StringVar(&f.tree, "tree", "", "the tree's name, if the project has several")
	command.AddCommand(f.initCommand(), f.pinCommand(), f.diffCommand(), f.recordCommand(), f.auditCommand(), f.updateCommand())
	return command
}

// verb opens the project for a command.
func (f *forkFlags) verb(command *cobra.Command, run func(project *divergences.Project, arguments []string) error) *cobra.Command {
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		project, err := divergences.Open(f.root)
		if err != nil {
			return err
		}
		return run(project, arguments)
	}
	return command
}

func printLines(command *cobra.Command, lines ...string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(command.OutOrStdout(), strings.Join(lines, "\n"))
	return err
}

func addUpstreamFlags(command *cobra.Command, upstream *provenance.Upstream, origin string) {
	command.Flags().StringVar(&upstream.Origin, "from", origin, `the upstream: a folder, a git URL, or "kiln" for this program's engine`)
	command.Flags().StringVar(&upstream.Revision, "revision", "", "the upstream's git revision")
	command.Flags().StringVar(&upstream.Subfolder, "subfolder", "", "the part of the upstream that is vendored")
}

func addPinFlags(command *cobra.Command, pin *provenance.Pin, origin string) {
	addUpstreamFlags(command, &pin.Upstream, origin)
	command.Flags().StringVar(&pin.License, "license", "", "the licence's file in the tree (default: LICENSE or COPYING)")
	command.Flags().StringSliceVar(&pin.Track, "track", nil, "patterns of the only files and folders to track")
	command.Flags().StringSliceVar(&pin.Ignore, "ignore", nil, "patterns of files and folders to leave out")
}

func (f *forkFlags) initCommand() *cobra.Command {
	var pin provenance.Pin
	command := &cobra.Command{
		Use: "init FOLDER", Short: "Vendor an upstream into an empty folder, or adopt the tree that is there", Args: takes(1, 1),
		Example: "  kiln fork init vendor/kiln\n  kiln fork init lib/mquickjs --from https://github.com/bellard/mquickjs --revision ee50431",
	}
	addPinFlags(command, &pin, provenance.Kiln)
	return f.verb(command, func(project *divergences.Project, arguments []string) error {
		pin.Name, pin.Folder = f.tree, arguments[0]
		vendored, err := project.Init(command.Context(), &pin)
		if err != nil {
			return err
		}
		action := "adopted"
		if vendored {
			action = "vendored"
		}
		return printLines(command, fmt.Sprintf("%s %s: %d files of %s at %s", action, filepath.FromSlash(pin.Folder), len(pin.Files), pin.Origin, pin.Revision))
	})
}

func (f *forkFlags) pinCommand() *cobra.Command {
	var changes provenance.Pin
	command := &cobra.Command{Use: "pin", Short: "Write a tree's pin and baseline again, and leave the tree as it is", Args: cobra.NoArgs}
	addPinFlags(command, &changes, "")
	return f.verb(command, func(project *divergences.Project, _ []string) error {
		pin, err := project.Pin(f.tree)
		if err != nil {
			return err
		}
		pin.Amend(changes)
		if err := project.Repin(command.Context(), &pin); err != nil {
			return err
		}
		return printLines(command, fmt.Sprintf("pinned %d files of %s at %s", len(pin.Files), pin.Origin, pin.Revision))
	})
}

func (f *forkFlags) diffCommand() *cobra.Command {
	var stat, exact bool
	command := &cobra.Command{
		Use: "diff [UPSTREAM_FOLDER FORK_FOLDER]", Short: "Print how the pinned tree, or any folder, differs from its upstream",
		Args: func(_ *cobra.Command, folders []string) error {
			if len(folders) != 0 && len(folders) != 2 {
				return errors.New("diff takes two folders, or none")
			}
			return nil
		},
		RunE: func(command *cobra.Command, folders []string) error {
			upstream, fork, err := f.trees(folders, exact)
			if err != nil {
				return err
			}
			if len(folders) > 0 && !exact && divergences.MatchLineEnds(upstream, fork) {
				command.PrintErrln("One tree is a CRLF checkout, so line ends are left out; --exact shows them.")
			}
			show := divergences.Diff
			if stat {
				show = divergences.Stat
			}
			_, err = command.OutOrStdout().Write(show(upstream, fork))
			return err
		},
	}
	command.Flags().BoolVar(&stat, "stat", false, "count the changed lines of each function")
	command.Flags().BoolVar(&exact, "exact", false, "show changes of line ends too")
	return command
}

func (f *forkFlags) trees(folders []string, exact bool) (upstream, fork provenance.Tree, err error) {
	if len(folders) == 0 {
		project, err := divergences.Open(f.root)
		if err != nil {
			return nil, nil, err
		}
		return project.Trees(f.tree, exact)
	}
	if upstream, err = provenance.ReadFolder(folders[0], nil); err == nil {
		fork, err = provenance.ReadFolder(folders[1], nil)
	}
	return upstream, fork, err
}

func (f *forkFlags) recordCommand() *cobra.Command {
	var record divergences.Record
	command := &cobra.Command{
		Use: "record NAME [FILE[:LINE|:FUNCTION]...]", Short: "Claim unclaimed changes for a record", Args: takes(1, math.MaxInt),
		Example: `  kiln fork record small-stack engine/heap.c:kn_collect --reason "The task has 4 KB of stack."`,
	}
	command.Flags().StringVar(&record.Reason, "reason", "", "why the fork differs; a new record needs one")
	command.Flags().StringVar(&record.Upstream, "upstream", "", "whether the change went upstream")
	command.Flags().StringVar(&record.Until, "until", "", "when the change can go")
	command.Flags().StringVar(&record.Test, "test", "", "the test that fails without it")
	return f.verb(command, func(project *divergences.Project, arguments []string) error {
		record.Name, record.Tree = arguments[0], f.tree
		notes, err := project.Claim(record, arguments[1:])
		if err != nil {
			return err
		}
		return printLines(command, notes...)
	})
}

func (f *forkFlags) auditCommand() *cobra.Command {
	var asJSON, write bool
	command := &cobra.Command{Use: "audit", Short: "Check that the records account for every change", Args: cobra.NoArgs}
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as a JSON array")
	command.Flags().BoolVar(&write, "write", false, "write PROVENANCE.md first")
	return f.verb(command, func(project *divergences.Project, _ []string) error {
		findings, err := project.Audit(write)
		if err != nil {
			return err
		}
		if err := printFindings(command, findings, asJSON); err != nil {
			return err
		}
		if len(findings) > 0 {
			return fmt.Errorf("the audit failed; findings: %d", len(findings))
		}
		command.PrintErrln("Every change is accounted for.")
		return nil
	})
}

func printFindings(command *cobra.Command, findings []divergences.Finding, asJSON bool) error {
	if asJSON {
		file, err := provenance.EncodeJSON(findings)
		if err == nil {
			_, err = command.OutOrStdout().Write(file.Data)
		}
		return err
	}
	var lines []string
	for _, finding := range findings {
		lines = append(lines, finding.String())
	}
	return printLines(command, lines...)
}

func (f *forkFlags) updateCommand() *cobra.Command {
	var upstream provenance.Upstream
	var dryRun bool
	command := &cobra.Command{Use: "update", Short: "Carry the changes to a new upstream", Args: cobra.NoArgs}
	addUpstreamFlags(command, &upstream, "")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what would happen, and write nothing")
	return f.verb(command, func(project *divergences.Project, _ []string) error {
		if !dryRun {
			if found, err := project.Finish(); found || err != nil {
				command.PrintErrln("Finishing an interrupted command, and nothing else; `kiln fork audit` shows what is left to do.")
				return err
			}
		}
		pin, err := project.Pin(f.tree)
		if err != nil {
			return err
		}
		old := pin.Revision
		pin.Aim(upstream)
		outcomes, err := project.Update(command.Context(), &pin, dryRun)
		if err != nil && !errors.Is(err, divergences.ErrConflicts) {
			return err
		}
		lines := []string{fmt.Sprintf("%s: from %s to %s", pin.Name, old, pin.Revision)}
		for _, outcome := range outcomes {
			lines = append(lines, outcome.String())
		}
		return errors.Join(printLines(command, lines...), err)
	})
}
