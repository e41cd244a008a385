package sim

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/kiln/kiln/internal/link"
)

var mutations = flag.Int("mutations", 100, "the rounds of TestMutations")

const everyRequest = "\x01abcd|\x05\x09\x00\x00\x00\x01|\x02\x00|\x03\x00|\x04a\x00X|\x06\x00\x00\x00\x00x|\x07|\x10|\x11\x02a|\x81"

// lendTo lets one device serve all of a fuzzer's inputs, since a boot costs far more than one of them.
func (w *wire) lendTo(t *testing.T) (giveBack func()) {
	lender := w.TB
	w.TB = t
	w.check(w.line.(*os.File).SetDeadline(time.Now().Add(patience)))
	return func() { w.TB = lender }
}

// attemptWithoutKey sends a script as noise, and then its pieces as frames. Flash must stay as it was.
func (w *wire) attemptWithoutKey(script []byte) {
	operations := w.sim.flash.Operations()
	must(w.line.Write(script))
	// More replies than these could fill the line.
	for _, piece := range bytes.SplitN(script, []byte("|"), 40) {
		if len(piece) > 0 {
			w.transmit(w.frame(piece[0], piece[1:]))
		}
	}
	w.equal(bytes.Contains(w.exchange(w.frame(kindApp, []byte{0})), []byte("state=running")), true)
	w.equal(w.sim.flash.Operations(), operations)
}

// attempt is the work of a host that has the key, and bugs.
type attempt struct {
	purpose              byte
	name                 string
	data, image, control []byte
}

func soundAttempts() []attempt {
	config := app("a", "console.log(1)"+stayUp)
	all := []attempt{{purposeLine, "", config.Image, config.Image, []byte{3}}, {purposeVariable, "a", []byte("A=b"), nil, []byte{4}}}
	for purpose := range byte(purposeLine) {
		pkg := signed(config)
		all = append(all, attempt{purpose, "a", pkg[:len(pkg)-64], config.Image, []byte{purpose, 'a'}})
	}
	return all
}

var freeMemory = regexp.MustCompile(`\nfree_memory=\d+`)

// attemptWithKey checks that the device goes on answering, and leaks nothing.
func (w *wire) attemptWithKey(a attempt) {
	if len(a.name) > 100 || len(a.control) > 500 || bytes.HasPrefix(a.control, []byte{byte(link.RestartDevice)}) {
		return
	}
	if a.purpose < purposeLine {
		a.data = append(slices.Clip(a.data), owner.Sign(sha256.Sum256(a.data))...)
	}
	free := freeMemory.Find(w.hello())
	w.exchange(w.sign(owner, kindBegin, a.control))
	for range 2 {
		w.exchange(w.begin(owner, a.purpose, a.data, a.image, a.name))
		w.transmit(w.finish(a.data))
		w.transmit(w.frame(kindApp, []byte{0}))
		w.exchange(w.sign(owner, kindControl, a.control))
	}
	w.status(w.sign(owner, kindControl, []byte{byte(link.Recover)}), ok)
	w.exchange(w.sign(owner, kindControl, []byte{byte(link.Remove)}, []byte(a.name)))
	w.equal(string(freeMemory.Find(w.hello())), string(free))
}

func connectToRunningApp(t testing.TB) *wire {
	return connect(t, Options{Key: owner.Public(), Baked: signed(app("a", stayUp))})
}

func FuzzFrames(f *testing.F) {
	f.Add([]byte(everyRequest))
	f.Add(bytes.Repeat([]byte{0xff}, 3000))
	w := connectToRunningApp(f)
	f.Fuzz(func(t *testing.T, script []byte) {
		defer w.lendTo(t)()
		w.attemptWithoutKey(script[:min(len(script), 1<<14)])
	})
}

func FuzzSignedRequests(f *testing.F) {
	for _, a := range soundAttempts() {
		f.Add(a.purpose, a.name, a.data, a.image, a.control)
	}
	w := connect(f, Options{Key: owner.Public()})
	f.Fuzz(func(t *testing.T, purpose byte, name string, data, image, control []byte) {
		defer w.lendTo(t)()
		w.attemptWithKey(attempt{purpose, name, data, image, control})
	})
}

// mutate leaves data alone half the time. Otherwise it changes its length, or bytes that are mostly in a header.
func mutate(random *rand.Rand, data []byte) []byte {
	data = bytes.Clone(data)
	for len(data) > 0 && random.IntN(2) == 0 {
		switch at := random.IntN(min(len(data), 16<<random.IntN(6))); random.IntN(8) {
		case 0:
			data = data[:at]
		case 1:
			data = slices.Insert(data, at, bytes.Repeat(data[at:at+1], 1<<random.IntN(11))...)
		case 2, 3:
			data[at] = []byte{0, 1, 0x7f, 0x80, 0xff}[random.IntN(5)]
		default:
			data[at] ^= 1 << random.IntN(8)
		}
	}
	return data
}

// Go's fuzzer cannot see which C it has reached, so this aims at the fields instead.
func TestMutations(t *testing.T) {
	t.Parallel()
	random, sound := rand.New(rand.NewPCG(1, 2)), soundAttempts()
	stranger, host := connectToRunningApp(t), connect(t, Options{Key: owner.Public()})
	for range *mutations {
		stranger.lendTo(t)
		host.lendTo(t)
		pieces := bytes.Split([]byte(everyRequest), []byte("|"))
		for i := range pieces {
			pieces[i] = mutate(random, pieces[i])
		}
		stranger.attemptWithoutKey(bytes.Join(pieces, []byte("|")))
		a := sound[random.IntN(len(sound))]
		a.data, a.control = mutate(random, a.data), mutate(random, a.control)
		if random.IntN(4) == 0 {
			a.purpose, a.name, a.image = byte(random.IntN(7)), string(mutate(random, []byte(a.name))), mutate(random, a.image)
		}
		host.attemptWithKey(a)
	}
}
