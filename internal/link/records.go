package link

import (
	"bytes"
	"strconv"
	"time"
)

const (
	recordQueue = 4096
	// noteRoom is the part of the queue that is kept for the client's own records.
	noteRoom = 64
)

// Mark is a place in a device's log.
type Mark struct {
	boot     int
	position uint32
}

// Before reports whether m is the earlier place.
func (m Mark) Before(other Mark) bool {
	return m.boot < other.boot || m.boot == other.boot && precedes(m.position, other.position)
}

// precedes compares positions, which wrap.
func precedes(a, b uint32) bool { return int32(a-b) < 0 }

// Record is a piece of an app's output, or an event.
type Record struct {
	Kind Kind
	// App is empty in a record of the device's own.
	App, Text string
	// Time is since the device booted.
	Time time.Duration
	// Start and End are its place. They are the same in a record that the client has added.
	Start, End Mark
}

// Records gives the device's log in order and once each, if Options.Follow is set.
func (c *Client) Records() <-chan Record { return c.records }

// follower is the client's place in the log. The client's mutex guards it.
type follower struct {
	next uint32
	// missing says that the device is ahead of next, and must be asked to go back.
	missing bool
	// anyStart says that the records before the oldest were never wanted.
	anyStart bool
	// booting says that the device has restarted, so that its positions are not those of next.
	booting bool
	// The latest FOLLOW. Until its reply, a gap is no news.
	asked    time.Time
	awaiting bool
}

func (c *Client) hasRoom() bool { return len(c.records) < recordQueue-noteRoom }

func (c *Client) note(kind Kind, text string) {
	if !c.options.Follow {
		return
	}
	here := Mark{c.boot, c.next}
	select {
	case c.records <- Record{Kind: kind, Text: text, Start: here, End: here}:
	default:
	}
}

func (c *Client) follow() {
	body := append(little.AppendUint32(nil, c.next), 0)
	if c.missing && c.hasRoom() {
		body[4] = 1
	}
	c.asked, c.awaiting = time.Now(), true
	c.send(c.newFrame(frameFollow, body))
}

func (c *Client) goBack() {
	if c.missing = true; !c.awaiting && c.hasRoom() {
		c.follow()
	}
}

func (c *Client) takePositions(reply frame) {
	if c.boot == 0 || c.booting || !c.options.Follow {
		return
	}
	if Status(reply.body[0]) != statusOK || len(reply.body) < 9 {
		c.greeted = false
		return
	}
	oldest, sent := little.Uint32(reply.body[1:]), little.Uint32(reply.body[5:])
	if precedes(c.next, oldest) || c.anyStart {
		lost := oldest - c.next
		if c.next = oldest; !c.anyStart {
			c.note(Lost, strconv.FormatUint(uint64(lost), 10))
		}
	}
	c.awaiting, c.missing, c.anyStart = false, false, false
	if precedes(c.next, sent) {
		c.goBack()
	} else if precedes(sent, c.next) {
		// It may have restarted unheard.
		c.greeted = false
	}
}

func (c *Client) takeRecords(body []byte) {
	if len(body) < 4 || !c.options.Follow || c.boot == 0 || c.booting || c.anyStart {
		return
	}
	position := little.Uint32(body)
	for body = body[4:]; len(body) >= recordHead; {
		name := recordHead + int(body[1])
		size := name + int(little.Uint16(body[2:]))
		if size > len(body) {
			return
		}
		if precedes(c.next, position) || !c.hasRoom() {
			c.goBack()
			return
		}
		if position == c.next {
			c.next += uint32(size)
			c.records <- Record{
				Kind: Kind(body[0]), App: string(body[recordHead:name]), Text: string(body[name:size]),
				Time:  time.Duration(little.Uint32(body[4:])) * time.Millisecond,
				Start: Mark{c.boot, position}, End: Mark{c.boot, c.next},
			}
		}
		position, body = position+uint32(size), body[size:]
	}
}

// takeNoise passes on whole lines of plain text. A damaged frame has control bytes.
func (c *Client) takeNoise(data []byte) {
	for line := range bytes.Lines(data) {
		unusual := bytes.ContainsFunc(line, func(r rune) bool { return r > '~' || r < ' ' && !bytes.ContainsRune([]byte("\t\r\n\x1b"), r) })
		if !unusual && bytes.HasSuffix(line, []byte("\n")) && len(line) > 2 && c.boot > 0 && c.hasRoom() {
			c.note(Console, string(bytes.TrimRight(line, "\r\n")))
		}
	}
}
