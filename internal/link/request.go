package link

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"
)

// mostAttempts bounds how often a request starts again because the device has restarted.
const mostAttempts = 4

// slowestCommit is how many bytes a second a board is allowed to take over checking and linking an upload.
const slowestCommit = 16 << 10

var (
	errRestarted = errors.New("the device keeps restarting; kiln deploy --recover stops its apps first")
	errMalformed = errors.New("the device gave a reply that makes no sense")
)

// Refusal is a device's answer that it will not do something.
type Refusal struct {
	Status Status
	Reason string
}

func (r *Refusal) Error() string { return "the device refuses: " + r.Reason }

// Refused reports whether an error is a refusal with a status.
func Refused(err error, status Status) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && refusal.Status == status
}

// conversation is the client's turn with one boot of the device.
type conversation struct {
	*Client
	ctx  context.Context
	boot int
	// These are as in Options, or longer for a slow request.
	retry, patience time.Duration
}

// converse runs talk, and runs it again if the device restarts meanwhile.
func (c *Client) converse(ctx context.Context, talk func(conversation) error) (err error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for range mostAttempts {
		var boot int
		if boot, err = c.awaitGreeting(ctx); err == nil {
			err = talk(conversation{c, ctx, boot, c.options.Retry, c.options.Patience})
		}
		if !errors.Is(err, errRestarted) {
			break
		}
	}
	return err
}

func (c conversation) frame(kind uint8, body []byte) frame {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.newFrame(kind, body)
}

// await gives the next reply, or one with no body once it is time to repeat. The device was last seen to
// make progress at since.
func (c conversation) await(since time.Time) (frame, error) {
	retry := time.After(c.retry)
	for {
		c.mutex.Lock()
		boot, changed := c.Client.boot, c.changed
		c.mutex.Unlock()
		// A reply that came before the restart still counts.
		if boot != c.boot && len(c.replies) == 0 {
			return frame{}, errRestarted
		}
		select {
		case reply := <-c.replies:
			return reply, nil
		case <-changed:
		case <-c.ctx.Done():
			return frame{}, context.Cause(c.ctx)
		case <-retry:
			if time.Since(since) > c.patience {
				return frame{}, c.silent()
			} else if time.Since(since) > doubtTime {
				c.doubt()
			}
			return frame{}, nil
		}
	}
}

// exchange repeats a request until it has a reply. That starts with fixed bytes, whatever its status.
func (c conversation) exchange(request frame, fixed int) ([]byte, error) {
	c.send(request)
	for since := time.Now(); ; {
		reply, err := c.await(since)
		switch {
		case err != nil:
			return nil, err
		case reply.body == nil:
			c.send(request)
		case reply.id == request.id && reply.kind == request.kind|frameReply:
			return c.open(reply, fixed)
		}
	}
}

func (c conversation) open(reply frame, fixed int) ([]byte, error) {
	status, body := Status(reply.body[0]), reply.body[1:]
	switch {
	case status == statusOK && len(body) < fixed:
		return nil, errMalformed
	case status == statusOK:
		return body, nil
	case status == statusStaleNonce || status == statusNoUpload:
		// Either follows a restart that was not heard, or a silence that ended the session.
		c.doubt()
		return nil, errRestarted
	case status == StatusNoKey || status == StatusBadSignature:
		if err := c.Info().CheckKey(c.options.Key); err != nil {
			return body, &Refusal{status, err.Error()}
		}
	}
	return body, &Refusal{status, string(body[min(fixed, len(body)):])}
}

func (c conversation) ask(kind uint8, body []byte) ([]byte, error) {
	return c.exchange(c.frame(kind, body), 0)
}

func (c conversation) askSigned(kind uint8, fields []byte) error {
	if c.options.Key == nil {
		return errors.New("a change to a device needs a key")
	}
	c.mutex.Lock()
	request := c.newFrame(kind, slices.Concat(c.nonce, fields))
	c.mutex.Unlock()
	request.body = append(request.body, c.options.Key.Sign(sha256.Sum256(request.content()))...)
	body, err := c.exchange(request, nonceBytes)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(body) < nonceBytes {
		// The nonce may have been spent.
		c.greeted = false
	} else if c.Client.boot == c.boot {
		c.nonce = body[:nonceBytes]
	}
	return err
}

// Control commands an app, or with no app the device.
func (c *Client) Control(ctx context.Context, action Action, app string) error {
	first := 0
	return c.converse(ctx, func(c conversation) error {
		if first == 0 {
			first = c.boot
		} else if action == RestartDevice && c.boot != first {
			return nil
		}
		return c.askSigned(frameControl, append([]byte{byte(action)}, app...))
	})
}

// Progress is told how many bytes of an upload the device has taken.
type Progress func(done, total int)

// Upload sends what Package made. Whatever follows from it lies at the mark or after. progress may be nil.
func (c *Client) Upload(ctx context.Context, purpose Purpose, signed []byte, progress Progress) (Mark, error) {
	name, _, _ := bytes.Cut(signed[atName:atSettings], []byte{0})
	image := signed[little.Uint32(signed[atImageOffset:]) : len(signed)-signatureBytes]
	return c.upload(ctx, purpose, string(name), signed, image, progress)
}

// RunLine runs an image in an app, or with no app in the device's REPL, and has its result awaited.
func (c *Client) RunLine(ctx context.Context, app string, image []byte) (Mark, error) {
	return c.upload(ctx, awaitedLine, app, image, image, nil)
}

// SetVariable sets an environment variable for an app's next start, or with no app for every app's.
func (c *Client) SetVariable(ctx context.Context, app, name, value string) error {
	_, err := c.upload(ctx, variable, app, fmt.Appendf(nil, "%s=%s", name, value), nil, nil)
	return err
}

// RemoveVariable undoes SetVariable.
func (c *Client) RemoveVariable(ctx context.Context, app, name string) error {
	_, err := c.upload(ctx, variable, app, []byte(name), nil, nil)
	return err
}

func (c *Client) upload(ctx context.Context, purpose Purpose, app string, data, image []byte, progress Progress) (mark Mark, err error) {
	digest := sha256.Sum256(data)
	var head [imageHeadBytes]byte
	copy(head[:], image)
	fields := slices.Concat(little.AppendUint32([]byte{byte(purpose)}, uint32(len(data))), digest[:],
		little.AppendUint32(nil, uint32(len(image))), head[:], []byte(app))
	committed := false
	err = c.converse(ctx, func(c conversation) error {
		if committed && purpose == awaitedLine {
			// It may have run, and may be what restarted the device.
			return errors.New("the device has restarted")
		}
		if err := c.askSigned(frameBegin, fields); err != nil {
			return err
		}
		if err := c.stream(data, progress); err != nil {
			return err
		}
		committed = true
		c.patience += time.Duration(len(data)/slowestCommit) * time.Second
		body, err := c.exchange(c.frame(frameCommit, nil), 4)
		if err == nil {
			mark = Mark{c.boot, little.Uint32(body)}
		}
		return err
	})
	return mark, err
}

// stream keeps a window of chunks in flight, and goes back to the first that is lost.
func (c conversation) stream(data []byte, progress Progress) error {
	type chunk struct {
		end, pass int
		sent      time.Time
	}
	window := max(c.Info().Number("window"), chunkBytes)
	chunks := map[uint16]chunk{}
	// pass counts the times that it has gone back, so that one loss does not rewind for each chunk behind it.
	taken, sent, pass := 0, 0, 0
	for since := time.Now(); taken < len(data); {
		for end := min(sent+chunkBytes, len(data)); sent < end && end-taken <= window; end = min(sent+chunkBytes, len(data)) {
			request := c.frame(frameData, append(little.AppendUint32(nil, uint32(sent)), data[sent:end]...))
			c.send(request)
			chunks[request.id], sent = chunk{end, pass, time.Now()}, end
		}
		reply, err := c.await(since)
		if err != nil {
			return err
		}
		if reply.body != nil {
			answered, known := chunks[reply.id]
			if reply.kind != frameData|frameReply || !known {
				continue
			}
			body, err := c.open(reply, 0)
			if err != nil {
				return err
			} else if len(body) < 4 || little.Uint32(body) > uint32(len(data)) {
				return errMalformed
			}
			delete(chunks, reply.id)
			// A reply may queue behind an app's output, and is not lost for being as late as the last.
			c.retry = max(c.options.Retry, time.Since(answered.sent)*3/2)
			if wanted := int(little.Uint32(body)); wanted > taken {
				taken, sent, since = wanted, max(sent, wanted), time.Now()
				if progress != nil {
					progress(taken, len(data))
				}
			}
			if taken >= answered.end || answered.pass < pass {
				continue
			}
		}
		sent, pass = taken, pass+1
	}
	return nil
}
