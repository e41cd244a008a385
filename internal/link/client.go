package link

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/kiln/kiln/internal/keys"
)

const (
	// helloInterval is short, because a device that is about to sleep listens only briefly. It holds for
	// hurryTime after a boot or an opening. A device that is only busy would answer every one, and fill the line.
	helloInterval  = 30 * time.Millisecond
	hurryTime      = 500 * time.Millisecond
	followInterval = 500 * time.Millisecond
	// A device that has not answered for this long may have restarted, and is greeted again.
	doubtTime = 3 * followInterval
	// After this long it is reported as gone.
	goneTime = 4 * time.Second
)

// Options configure a client. The zero value can read, and change nothing.
type Options struct {
	// Key signs requests.
	Key *keys.Key
	// Follow has the client fetch the device's records from now on, and Backlog from the oldest that it has.
	Follow, Backlog bool
	// Retry is how long a reply may take before its request is repeated: 400 ms.
	Retry time.Duration
	// Patience is how long the device may be silent before a request fails: 10 s.
	Patience time.Duration
	// Catch is for a device that is up only for moments. Its port need not be there yet, nor have a path.
	Catch bool
	// Waiting, if not nil, is called once if the device is slow to answer at first.
	Waiting func()
}

// Client talks to one device, and stays with it through restarts. It may be used from several goroutines.
type Client struct {
	name    string
	options Options
	session uint32

	alive   context.Context
	end     context.CancelFunc
	workers sync.WaitGroup

	outgoing chan []byte
	// turn is held through a request, or an upload. Its holder reads replies.
	turn    chan struct{}
	replies chan frame
	records chan Record

	mutex  sync.Mutex
	lastID uint16
	nonce  []byte
	info   Info
	// boot counts the boots that have been seen, and is 0 before the first greeting.
	boot int
	// greeted says that boot and nonce are believed to be the device's present ones. changed is closed
	// and replaced at each greeting.
	greeted, gone bool
	changed       chan struct{}
	// When a frame last came, when a HELLO last went, and until when they go quickly.
	heard, helloSent, hurry time.Time
	follower
}

// Open connects to the device on a port, and opens the port again whenever it goes and returns.
func Open(ctx context.Context, port Port, options Options) (*Client, error) {
	line, err := openSerial(port.Path)
	if err != nil && (!options.Catch || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	return start(ctx, cmp.Or(port.Path, "the device"), line, options, func() (io.ReadWriteCloser, error) {
		path, present := port.relocate()
		if !present {
			return nil, ErrNoDevice
		}
		return openSerial(path)
	})
}

// New connects to the device on a line, which it closes when it is closed itself.
func New(ctx context.Context, line io.ReadWriteCloser, options Options) (*Client, error) {
	return start(ctx, "the device", line, options, func() (io.ReadWriteCloser, error) { return nil, ErrNoDevice })
}

func start(ctx context.Context, name string, line io.ReadWriteCloser, options Options, reopen func() (io.ReadWriteCloser, error)) (*Client, error) {
	options.Retry, options.Patience = cmp.Or(options.Retry, 400*time.Millisecond), cmp.Or(options.Patience, 10*time.Second)
	options.Follow = options.Follow || options.Backlog
	c := &Client{
		name: name, options: options, session: rand.Uint32() | 1, lastID: uint16(rand.Uint32()), changed: make(chan struct{}),
		outgoing: make(chan []byte, 128), turn: make(chan struct{}, 1), replies: make(chan frame, 128), records: make(chan Record, recordQueue),
	}
	c.alive, c.end = context.WithCancel(context.Background())
	c.workers.Go(func() { c.stayConnected(line, reopen) })
	c.workers.Go(c.keepInTouch)
	if options.Waiting != nil {
		defer time.AfterFunc(2*time.Second, options.Waiting).Stop()
	}
	_, err := c.awaitGreeting(ctx)
	if errors.Is(err, ErrSilent) {
		err = fmt.Errorf("%w. If it lacks Kiln's firmware, run kiln flash; if it sleeps or keeps crashing, run kiln deploy --recover and reset it", err)
	} else if info := c.Info(); err == nil && info.Number("protocol") != protocolVersion {
		err = fmt.Errorf("%s speaks version %s of the link, and this kiln version %d; %s", name, info.Fields["protocol"], protocolVersion, reflash)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close releases the port.
func (c *Client) Close() {
	c.end()
	c.workers.Wait()
}

// Name is the port's path when it was opened.
func (c *Client) Name() string { return c.name }

func (c *Client) stayConnected(line io.ReadWriteCloser, reopen func() (io.ReadWriteCloser, error)) {
	for {
		if line != nil {
			c.serve(line)
		}
		c.doubt()
		for err := ErrNoDevice; err != nil; line, err = reopen() {
			select {
			case <-c.alive.Done():
				return
			case <-time.After(helloInterval):
			}
		}
	}
}

// serve carries frames until the line fails or the client is closed.
func (c *Client) serve(line io.ReadWriteCloser) {
	c.mutex.Lock()
	c.hurry = time.Now().Add(hurryTime)
	c.mutex.Unlock()
	up, down := context.WithCancel(c.alive)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer down()
	helpers.Go(func() {
		<-up.Done()
		_ = line.Close() // Nothing is left to write.
	})
	helpers.Go(func() {
		defer down()
		for {
			select {
			case <-up.Done():
				return
			case data := <-c.outgoing:
				if _, err := line.Write(data); err != nil {
					return
				}
			}
		}
	})
	scanner := bufio.NewScanner(line)
	scanner.Split(splitLine)
	for scanner.Scan() {
		if len(scanner.Bytes()) > 0 {
			c.receive(scanner.Bytes())
		}
	}
}

// send drops a frame that the line has no room for, as noise might.
func (c *Client) send(f frame) {
	select {
	case c.outgoing <- f.encode():
	default:
	}
}

// newFrame needs the mutex.
func (c *Client) newFrame(kind uint8, body []byte) frame {
	c.lastID++
	return frame{kind: kind, id: c.lastID, body: body}
}

// hello needs the mutex.
func (c *Client) hello() {
	c.helloSent = time.Now()
	c.send(c.newFrame(frameHello, little.AppendUint32(nil, c.session)))
}

// doubt has the device greeted again.
func (c *Client) doubt() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.greeted = false
}

func (c *Client) keepInTouch() {
	ticker := time.NewTicker(helloInterval)
	defer ticker.Stop()
	for {
		c.mutex.Lock()
		silence := time.Since(c.heard)
		if c.options.Follow && c.boot > 0 {
			c.greeted = c.greeted && silence < doubtTime
			if !c.gone && silence > goneTime {
				c.gone = true
				c.note(Disconnected, "")
			}
		}
		hurried := c.options.Catch && c.boot == 0 || time.Now().Before(c.hurry)
		switch {
		case !c.greeted && len(c.outgoing) == 0 && (hurried || time.Since(c.helloSent) >= c.options.Retry):
			c.hello()
		case c.greeted && c.options.Follow && time.Since(c.asked) >= min(followInterval, c.options.Retry):
			c.follow()
		}
		c.mutex.Unlock()
		select {
		case <-c.alive.Done():
			return
		case <-ticker.C:
		}
	}
}

func (c *Client) receive(stuffed []byte) {
	f, valid := decodeFrame(stuffed)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case !valid:
		c.takeNoise(stuffed)
		return
	case f.kind == frameBooted:
		c.greeted, c.booting, c.hurry = false, true, time.Now().Add(hurryTime)
		c.hello()
	case f.kind == frameRecords:
		c.takeRecords(f.body)
	case f.kind&frameReply == 0 || len(f.body) == 0:
		// A line that echoes is no device.
		return
	case f.kind == frameHello|frameReply:
		c.takeGreeting(f.body[1:])
	case f.kind == frameFollow|frameReply:
		c.takePositions(f)
	default:
		select {
		case c.replies <- f:
		default:
		}
	}
	c.heard = time.Now()
}

func (c *Client) takeGreeting(body []byte) {
	if len(body) < 4+nonceBytes || little.Uint32(body) != c.session {
		return
	}
	info := Info{parseFields(body[4+nonceBytes:])}
	restarted := c.boot == 0 || info.Fields["boot"] != c.info.Fields["boot"]
	c.nonce, c.info, c.booting = body[4:4+nonceBytes], info, false
	switch {
	case c.boot == 0 && !c.options.Backlog:
		c.boot, c.next = 1, uint32(info.Number("position"))
	case c.boot == 0:
		c.boot, c.anyStart = 1, true
	case restarted:
		c.boot, c.next = c.boot+1, 0
		c.note(Restarted, "")
	case c.gone:
		c.note(Reconnected, "")
	}
	if c.options.Follow && (restarted || !c.greeted) {
		c.missing = true
		c.follow()
	}
	c.greeted, c.gone = true, false
	close(c.changed)
	c.changed = make(chan struct{})
}

// awaitGreeting gives the present boot.
func (c *Client) awaitGreeting(ctx context.Context) (boot int, err error) {
	deadline := time.After(c.options.Patience)
	for {
		c.mutex.Lock()
		greeted, boot, changed := c.greeted, c.boot, c.changed
		c.mutex.Unlock()
		if greeted {
			return boot, nil
		}
		select {
		case <-changed:
		case <-deadline:
			return 0, c.silent()
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// ErrSilent says that a device has not answered within Options.Patience.
var ErrSilent = errors.New("does not answer")

func (c *Client) silent() error { return fmt.Errorf("%s %w", c.name, ErrSilent) }
