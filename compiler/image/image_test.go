package image

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kiln/kiln/compiler/isa"
)

// sample uses every kind of constant and of line table entry.
func sample() *Image {
	code := []byte{
		byte(isa.LoadConst), 1, 4,
		byte(isa.LoadInt), 0xfe, 8,
		byte(isa.Object), 7, 2, 4, 8, 12,
		byte(isa.JumpIfSpecial), 12, byte(isa.Null), 0xf0,
		byte(isa.CallConst1), 8, 12, 4,
		byte(isa.Return), 4,
	}
	return &Image{
		Strings: []Text{"", "7", "x", FromUnits([]uint16{0xd800}), "é!", "😀", "a.ts"},
		Constants: []Constant{
			Copy(2), Keys{2, 4}, RuntimeRef(isa.PeekGlobal), Int(isa.MinInt), Int(isa.MaxInt), Double(0.5),
			FunctionRef(1), StaticRef(2),
		},
		Functions: []*Function{
			{
				File: 6, Registers: 4, Window: 1, Code: code,
				Handlers: []Handler{{Start: 3, End: 16, Target: 20, Register: 1}},
				Lines:    []Line{{0, 1, 1, 0}, {3, 400, 200, 0}, {6, 2, 3, 1}, {16, 1, 5, 0}},
			},
			{
				Name: 2, File: 6, Flags: isa.FlagAsync | isa.FlagRest, Params: 2, Length: 1, Captures: 300,
				InstanceSlots: 3, Registers: 1000, RawStart: 4, RawCount: 2,
				Code:  bytes.Repeat([]byte{byte(isa.ReturnUndefined)}, 400),
				Lines: []Line{{30, 5, 1, 0}, {61, 11, 1, 0}, {399, 11, 2, 0}},
			},
		},
		Sites:   []Site{{Name: 2, File: 6, Line: 9, Column: 4}},
		Statics: 3,
	}
}

func encoded(t testing.TB, img *Image) []byte {
	t.Helper()
	data, err := img.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// seal mends the length and the checksum, so that decoding gets past the header.
func seal(data []byte) []byte {
	if len(data) >= HeaderSize {
		binary.LittleEndian.PutUint32(data[8:], uint32(len(data)))
		binary.LittleEndian.PutUint32(data[12:], crc32.ChecksumIEEE(data[16:]))
	}
	return data
}

func TestRoundTrip(t *testing.T) {
	data := encoded(t, sample())
	decoded, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sample(), decoded); diff != "" {
		t.Error(diff)
	}
	sizes, err := decoded.Sizes()
	if err != nil {
		t.Fatal(err)
	}
	sum := sizes.Header + sizes.Strings + sizes.Constants + sizes.Functions + sizes.Code + sizes.Lines + sizes.Sites
	if sum != len(data) || sizes.Total != len(data) || sizes.Code != 422 {
		t.Errorf("sizes are %+v for %d bytes", sizes, len(data))
	}
}

func TestStringCells(t *testing.T) {
	for text, want := range map[Text][]byte{
		"":     {0x84, 0, 0, 0, 0, 0, 0, 0},
		"12":   {0x80, 2, 0, 0, '1', '2', 0, 0},
		"012":  {0x84, 3, 0, 0, '0', '1', '2', 0},
		"café": {0x84, 4, 0, 0, 'c', 'a', 'f', 0xe9, 0, 0, 0, 0},
		"€":    {0x86, 1, 0, 0, 0xac, 0x20, 0, 0},
		"😀":    {0x86, 2, 0, 0, 0x3d, 0xd8, 0x00, 0xde},
	} {
		if diff := cmp.Diff(want, AppendStringCell([]byte{1}, text)[1:]); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestUnitsSurviveText(t *testing.T) {
	for _, units := range [][]uint16{{}, {0}, {0xd83d}, {0xde00, 0xd83d}, {0xd83d, 0xd83d, 0xde00, 'a'}, {0xfffd, 0xd7ff}} {
		if diff := cmp.Diff(units, FromUnits(units).Units()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCompareCountsUnits(t *testing.T) {
	ordered := []Text{"", "z", "é", "\uffff", "aa", "ab", "😀", "\uffffa", "aaa"}
	for i, left := range ordered {
		for j, right := range ordered {
			if got := Compare(left, right); (got < 0) != (i < j) || (got == 0) != (i == j) {
				t.Errorf("Compare(%s, %s) = %d", left.Quote(), right.Quote(), got)
			}
		}
	}
}

func TestDecodeGivesTheReason(t *testing.T) {
	good := encoded(t, sample())
	with := func(offset int, value byte) []byte {
		data := slices.Clone(good)
		data[offset] = value
		return data
	}
	for reason, data := range map[string][]byte{
		"it is empty":            nil,
		"does not start with":    []byte("console.log(1)"),
		"its header alone":       good[:20],
		"truncated: it has 100 ": good[:100],
		"newer":                  with(4, isa.Version+1),
		"older":                  with(4, 0),
		"its header says":        append(slices.Clone(good), 0),
		"checksum":               with(50, 0xff),
		"no room for":            seal(with(19, 1)),
		"wrong kind":             seal(with(HeaderSize, 0x80)),
		"bytes of cells":         seal(with(32, 0)),
		"follow the last":        seal(append(slices.Clone(good), 0)),
		"StaticRef 2":            seal(with(28, 2)),
	} {
		if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestEncodeRefuses(t *testing.T) {
	for reason, spoil := range map[string]func(*Image){
		"out of order":                         func(img *Image) { img.Strings[1] = "y" },
		"External":                             func(img *Image) { img.Constants[0] = External("x") },
		"Keys":                                 func(img *Image) { img.Constants[1] = Keys{1} },
		"256 parameters, and the limit is 255": func(img *Image) { img.Functions[1].Params = 256 },
		"handler 0":                            func(img *Image) { img.Functions[0].Handlers[0].Target = 99 },
		"line table":                           func(img *Image) { img.Functions[0].Lines[2].PC = 1 },
		"site 1":                               func(img *Image) { img.Sites[0].Parent = 1 },
	} {
		img := sample()
		spoil(img)
		if _, err := img.Encode(); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestDisassemble(t *testing.T) {
	img := sample()
	img.Functions[1].Code = []byte{byte(isa.Move), 4}
	var out strings.Builder
	if err := Disassemble(&out, img); err != nil {
		t.Fatal(err)
	}
	want := `function #0 in a.ts
  parameters 0, registers 4, captures 0, 22 bytes
     0  LOAD_CONST             "x", r1                           ; 1:1
     3  LOAD_INT               -2, r2                            ; 400:200
     6  OBJECT                 {x, é!}, (r1, r2), r3             ; a.ts:2:3 in x
    12  JUMP_IF_SPECIAL        r3, null, @0
    16  CALL_CONST1            %peekGlobal, r3, r1               ; 1:5
    20  RETURN                 r1
  catch @3-@16 at @20 in r1

function #1 x in a.ts
  parameters 2, registers 1000, captures 300, 2 bytes, raw r4-r5, async, rest
     0  not valid: the code ends within MOVE
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encoded(f, sample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		img, err := Decode(seal(slices.Clone(data)))
		if err != nil {
			return
		}
		if err := Disassemble(io.Discard, img); err != nil {
			t.Fatal(err)
		}
		first := encoded(t, img)
		again, err := Decode(first)
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(first, encoded(t, again)) {
			t.Error("decoding changed the image")
		}
	})
}
