package cgo

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// testFiles fill a chip, and can be opened again as a boot does.
type testFiles struct {
	*Files
	flash *Flash
}

func openTestFiles(t testing.TB, flash *Flash) *testFiles {
	f := &testFiles{&Files{}, flash}
	f.reopen()
	t.Cleanup(func() { f.Close() })
	return f
}

func (f *testFiles) reopen() {
	f.Close()
	f.Files = OpenFiles(f.flash, FlashRegion{0, len(f.flash.cells)})
}

// readTree adds each file's contents by its path, and each folder with a slash.
func readTree(t testing.TB, files *Files, root, folder, label string, tree map[string]string) {
	entries, err := files.List(root, folder)
	mustSucceed(t, err)
	for name, info := range entries {
		if name = path.Join(folder, name); info.IsFolder {
			tree[label+name+"/"] = ""
			readTree(t, files, root, name, label, tree)
			continue
		}
		contents := make([]byte, info.Size+1)
		count, err := files.ReadAt(root, name, contents, 0)
		if err != nil || count != info.Size {
			t.Fatalf("%s has %d bytes, and reading it gave %d, %v", name, info.Size, count, err)
		}
		tree[label+name] = string(contents[:count])
	}
}

// readApps reads the trees of two apps, whose roots start with a prefix.
func readApps(t testing.TB, files *Files, prefix string) map[string]string {
	tree := map[string]string{}
	for _, app := range []string{"a", "ab"} {
		readTree(t, files, prefix+app, "", app+":", tree)
	}
	return tree
}

func randomFileChange(random *rand.Rand) (what string, change func(files *Files, prefix string) error) {
	randomPath := func() string {
		parts := make([]string, 1+random.IntN(5)/3)
		for i := range parts {
			parts[i] = []string{"d", "dé", "log", "x"}[random.IntN(4)]
		}
		return path.Join(parts...)
	}
	app, name, other := []string{"a", "ab"}[random.IntN(2)], randomPath(), randomPath()
	size := []int{random.IntN(20), random.IntN(60), random.IntN(300), 4070 + random.IntN(30), random.IntN(9000)}[random.IntN(5)]
	data, choice := noise(random, size), random.IntN(100)
	return fmt.Sprint(choice, " ", app, " ", name, " ", other, " ", size), func(files *Files, prefix string) error {
		switch root := prefix + app; {
		case choice < 45:
			return files.Append(root, name, data)
		case choice < 60:
			return files.Write(root, name, data)
		case choice < 72:
			return files.MakeFolder(root, name)
		case choice < 85:
			return files.Rename(root, name, other)
		case choice < 99:
			return files.Remove(root, name)
		case prefix == "":
			return files.Remove(root, "")
		default:
			return errors.Join(os.RemoveAll(root), os.Mkdir(root, 0o777))
		}
	}
}

// The host's file system is the model, so this also keeps `kiln run` and a device in agreement.
func TestFilesSurvivePowerCuts(t *testing.T) {
	forBothKinds(t, 64*FlashSector, func(t *testing.T, flash *Flash, random *rand.Rand) {
		files, host, prefix := openTestFiles(t, flash), hostFiles(), t.TempDir()+string(filepath.Separator)
		read := func() map[string]string { return readApps(t, files.Files, "") }
		cuts := powerCuts[map[string]string]{flash: flash, random: random, reopen: files.reopen, read: read}
		model := map[string]string{}
		for range 500 {
			what, change := randomFileChange(random)
			if want := change(host, prefix); want != nil {
				written := flash.Operations()
				if got := change(files.Files, ""); fmt.Sprint(got) != want.Error() || flash.Operations() != written {
					t.Fatalf("%s gave %v, and on the host %v", what, got, want)
				}
				continue
			}
			after := readApps(t, host, prefix)
			cuts.atEachStep(t, what, func() error { return change(files.Files, "") }, model, after)
			model = after
		}
		mustSucceed(t, errors.Join(files.Remove("a", ""), files.Remove("ab", "")))
		if used, _ := files.Usage(); used != 0 {
			t.Errorf("%d bytes have leaked", used)
		}
		t.Logf("%d power cuts", cuts.count)
	})
}

// With no boot between changes, what RAM holds must stay the same as what a boot would find: on a
// chip that is often full, and whose writes sometimes fail.
func TestFilesCarryOnAfterFailures(t *testing.T) {
	forBothKinds(t, 16*FlashSector, func(t *testing.T, flash *Flash, random *rand.Rand) {
		files, full := openTestFiles(t, flash), 0
		before := map[string]string{}
		for range 3000 {
			what, change := randomFileChange(random)
			flash.CutPower(1+random.IntN(60), random.Uint64())
			err := change(files.Files, "")
			wasCut := flash.IsCut()
			flash.cut, flash.cutAt = false, 0
			fresh := OpenFiles(flash, FlashRegion{0, len(flash.cells)})
			got, want := readApps(t, files.Files, ""), readApps(t, fresh, "")
			used, _ := files.Usage()
			wantUsed, _ := fresh.Usage()
			fresh.Close()
			if !cmp.Equal(got, want) || used != wantUsed || (err != nil && !wasCut && !cmp.Equal(got, before)) {
				t.Fatalf("%s: %v; %d bytes are used, and a boot finds %d\n%s", what, err, used, wantUsed, cmp.Diff(want, got))
			}
			if before = got; errors.Is(err, syscall.ENOSPC) {
				full++
			}
		}
		if full == 0 {
			t.Error("the chip was never full")
		}
	})
}

func TestLargeFileIsReadInParts(t *testing.T) {
	files, random := openTestFiles(t, newTestFlash(t, 6<<20)), rand.New(rand.NewPCG(4, 4))
	contents := noise(random, 5<<20+7)
	for piece := range slices.Chunk(contents, 10_001) {
		mustSucceed(t, files.Append("a", "big", piece))
	}
	files.reopen()
	for range 500 {
		offset, buffer := random.IntN(len(contents)+20_000), make([]byte, random.IntN(20_000))
		count, err := files.ReadAt("a", "big", buffer, uint32(offset))
		if want := contents[min(offset, len(contents)):min(offset+len(buffer), len(contents))]; err != nil || !bytes.Equal(buffer[:count], want) {
			t.Fatalf("reading %d bytes at %d gave %d, %v", len(buffer), offset, count, err)
		}
	}
}

func TestOneAppCannotTakeEveryName(t *testing.T) {
	files := openTestFiles(t, newTestFlash(t, 1<<20))
	for _, app := range []string{"a", "b"} {
		for i := range 256 {
			mustSucceed(t, files.MakeFolder(app, fmt.Sprint(i)))
		}
		if err := files.Write(app, "more", nil); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("one file too many gave %v", err)
		}
	}
	long := strings.Repeat("n", 255)
	mustSucceed(t, errors.Join(files.Remove("a", "7"), files.Write("a", "255/"+long, []byte("x"))))
	if entries, err := files.List("a", "255"); err != nil || !cmp.Equal(entries, map[string]FileInfo{long: {Size: 1}}) {
		t.Errorf("got %v, %v", entries, err)
	}
}

// A logger that boots for each line.
func TestAppendsAreCheapAndSpreadTheWear(t *testing.T) {
	flash := newTestFlash(t, 32*FlashSector)
	files, line := openTestFiles(t, flash), bytes.Repeat([]byte("x"), 32)
	const lines, journalSectors = 12_000, 6
	for i := range lines {
		if i%20 == 0 {
			files.reopen()
		}
		if mustSucceed(t, files.Append("logger", "battery.csv", line)); i%100 == 99 {
			mustSucceed(t, files.Rename("logger", "battery.csv", "old.csv"))
		}
	}
	wantEvenWear(t, flash.erases[:journalSectors])
	wantEvenWear(t, flash.erases[journalSectors:])
	if perLine := flash.written / lines; perLine > 100 {
		t.Errorf("a line takes %d bytes of writes", perLine)
	}
	t.Logf("a line of 32 bytes takes %d bytes of writes, in %.2f writes and erases", flash.written/lines, float64(flash.Operations())/lines)
}

// Whatever flash holds, the file system stays within it, obeys its rules and keeps what it accepts.
func FuzzFiles(f *testing.F) {
	flash, random := newTestFlash(f, 16*FlashSector), rand.New(rand.NewPCG(5, 5))
	files := openTestFiles(f, flash)
	mustSucceed(f, errors.Join(files.MakeFolder("a", "d"), files.Write("a", "d/x", noise(random, 20_000)),
		files.Write("a", "log", noise(random, 5000)), files.Write("ab", "x", noise(random, 30)), files.Rename("ab", "x", "log")))
	contents := flash.Bytes()
	addDamagePlans(f, 200)
	f.Fuzz(func(t *testing.T, plan []byte) {
		flash.Load(0, contents)
		// The journal's first records, and the links of the blocks.
		damage(flash, FlashRegion{FlashSector, 200}, plan[:len(plan)/6*3+min(len(plan)%6, 3)])
		for i, mask := range plan[len(plan)/2:] {
			damage(flash, FlashRegion{(5 + int(mask)%11) * FlashSector, flashUnit}, []byte{byte(2 * i), 0, mask >> 4})
		}
		mendChecksums(flash, FlashRegion{0, 5 * FlashSector})
		files := openTestFiles(t, flash)
		for _, folder := range []string{"", "d"} {
			entries, _ := files.List("a", folder)
			for name, info := range entries {
				_, _ = files.ReadAt("a", path.Join(folder, name), make([]byte, info.Size), 0)
			}
		}
		random := rand.New(rand.NewPCG(uint64(len(plan)), 0))
		for range 10 {
			_, change := randomFileChange(random)
			_ = change(files.Files, "")
		}
		want, got := noise(random, 300), make([]byte, 300)
		if files.Write("c", "new", want) == nil {
			files.reopen()
			if _, err := files.ReadAt("c", "new", got, 0); err != nil || !bytes.Equal(got, want) {
				t.Errorf("a new file was lost: %v", err)
			}
		}
		mustSucceed(t, flash.Err())
	})
}

func BenchmarkFlashFiles(b *testing.B) {
	files, line := openTestFiles(b, newTestFlash(b, DefaultFlashLayout.Files.Size)), make([]byte, 32)
	appendLine := func() {
		if err := files.Append("a", "log", line); errors.Is(err, syscall.ENOSPC) {
			mustSucceed(b, files.Remove("a", "log"))
		}
	}
	for range 10_000 {
		appendLine()
	}
	b.Run("mount", func(b *testing.B) {
		for b.Loop() {
			files.reopen()
			_, err := files.ReadAt("a", "log", line, 0)
			mustSucceed(b, err)
		}
	})
	b.Run("append", func(b *testing.B) {
		for b.Loop() {
			appendLine()
		}
	})
}
