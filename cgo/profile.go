package cgo

/*
#cgo CFLAGS: -DKILN_PROFILE
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"
	"unsafe"
)

// Frame is a place in the source. Lines and columns count from 1.
type Frame struct {
	Function, File string
	Line, Column   int
	// FirstLine is where the function's code starts, to tell anonymous ones apart; 0 if it was inlined.
	FirstLine int
}

// Sample is what was spent at one stack.
type Sample struct {
	// Stack starts with the innermost frame. The standard library's work counts as its caller's.
	Stack []Frame
	Time  time.Duration
	// Bytes were allocated.
	Bytes int
}

// LiveCells counts the live objects of one shape, or other cells of one kind.
type LiveCells struct {
	Count, Bytes int
}

// Profile says where a context's time and memory went.
type Profile struct {
	Samples []*Sample
	// Live is the fullest heap that a census found, by kind: "Point {x, y}", "(strings)".
	Live map[string]LiveCells
}

const (
	samplePeriod = 250 * time.Microsecond
	// A small program has nearly every allocation sampled. The interval then grows with the bytes
	// allocated so far, which bounds the cost of a long run.
	leastByteInterval = 16
	mostByteInterval  = 64 << 10
	samplesPerDouble  = 4096
	// maxFramesAtPosition is more than the compiler nests inlined calls.
	maxFramesAtPosition = 16
)

type profiler struct {
	engine  *C.KilnProfiler
	stopped chan struct{}
	done    chan struct{}
	// elapsed is the time that has not been given to a sample, in nanoseconds.
	elapsed atomic.Int64
	// idle is true while the runtime waits, which is no part of a profile.
	idle atomic.Bool

	watching *watching

	profile   Profile
	byStack   map[string]*Sample
	allocated int
	// nextCensus is a value of allocated, and census is the one being taken.
	nextCensus, fullest int
	census              map[string]LiveCells
}

// StartProfile starts to sample the context, which then runs at about half its speed.
func (c *Context) StartProfile() error {
	switch {
	case c.js == nil:
		return ErrClosed
	case c.profiler != nil:
		return errors.New("the context is already being profiled")
	case c.isRunning():
		return errors.New("a profile cannot start while JavaScript runs")
	}
	p := &profiler{stopped: make(chan struct{}), done: make(chan struct{}), byStack: map[string]*Sample{}}
	if p.engine = C.kiln_start_profile(c.js, leastByteInterval); p.engine == nil {
		return errors.New("no memory for a profiler")
	}
	c.profiler = p
	go p.tick()
	return nil
}

// StopProfile ends what StartProfile began. It must not be called while JavaScript runs.
func (c *Context) StopProfile() (*Profile, error) {
	if c.profiler == nil || c.isRunning() {
		return nil, errors.New("the context is not being profiled, or is running")
	}
	profile := &c.profiler.profile
	c.takeCensus()
	c.endProfile()
	return profile, nil
}

func (c *Context) endProfile() {
	if p := c.profiler; p != nil {
		close(p.stopped)
		<-p.done
		C.kiln_stop_profile(c.js, p.engine)
		if p.watching != nil {
			p.watching.finish()
		}
		c.profiler = nil
	}
}

func (p *profiler) tick() {
	defer close(p.done)
	ticker := time.NewTicker(samplePeriod)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-p.stopped:
			return
		case <-ticker.C:
			now := time.Now()
			if !p.idle.Load() {
				p.elapsed.Add(int64(now.Sub(last)))
				atomic.StoreInt32((*int32)(unsafe.Pointer(&p.engine.profiler.due)), 1)
			}
			last = now
		}
	}
}

func (r *Runtime) setIdle(idle bool) {
	for _, app := range r.apps {
		if app.context != nil && app.context.profiler != nil {
			app.context.profiler.idle.Store(idle)
		}
	}
}

//export kilnSample
func kilnSample(handle C.uintptr_t, positions *C.uint32_t, count C.uint32_t, timed C.int, bytes C.uint32_t) {
	c := contextOf(handle)
	defer c.recoverPanic()
	p := c.profiler
	key := unsafe.Slice((*byte)(unsafe.Pointer(positions)), count*4)
	sample := p.byStack[string(key)]
	if sample == nil {
		sample = &Sample{Stack: c.describeStack(unsafe.Slice(positions, count))}
		p.byStack[string(key)] = sample
		p.profile.Samples = append(p.profile.Samples, sample)
	}
	if timed != 0 {
		sample.Time += time.Duration(p.elapsed.Load())
	}
	sample.Bytes += int(bytes)
	p.allocated += int(bytes)
	if bytes > 0 {
		// A fixed interval could keep step with a loop, and see only one of its allocations.
		interval := min(max(p.allocated/samplesPerDouble, leastByteInterval), mostByteInterval)
		p.engine.profiler.byte_interval = C.uint32_t(1 + rand.IntN(2*interval))
	}
	counting := p.allocated >= p.nextCensus
	if counting {
		c.takeCensus()
	}
	// The time of a census is the profiler's, not the program's.
	if timed != 0 || counting {
		p.elapsed.Store(0)
	}
}

func (c *Context) describeStack(positions []C.uint32_t) []Frame {
	var stack []Frame
	var frames [maxFramesAtPosition]C.JSSourceFrame
	for _, position := range positions {
		for _, frame := range frames[:C.JS_DescribePosition(c.js, position, &frames[0], maxFramesAtPosition)] {
			stack = append(stack, Frame{c.flashText(frame.function), c.flashText(frame.file), int(frame.line), int(frame.column), int(frame.first_line)})
		}
	}
	return stack
}

// flashText reads a string without allocating in the program's heap.
func (c *Context) flashText(text C.JSValue) string {
	c.report = c.report[:0]
	C.kiln_report_string(c.js, text)
	return string(c.report)
}

// takeCensus keeps the fullest heap. A census costs as much as the heap holds, so the next is due
// when a share of that has been allocated.
func (c *Context) takeCensus() {
	p := c.profiler
	p.census = map[string]LiveCells{}
	C.kiln_take_census(c.js)
	total := 0
	for _, cells := range p.census {
		total += cells.Bytes
	}
	if total >= p.fullest {
		p.fullest, p.profile.Live = total, p.census
	}
	p.nextCensus = p.allocated + max(total/4, p.allocated/16, 256)
}

//export kilnCensus
func kilnCensus(handle C.uintptr_t, kind *C.char, length C.size_t, count, bytes C.uint32_t) {
	census, name := contextOf(handle).profiler.census, C.GoStringN(kind, C.int(length))
	census[name] = LiveCells{census[name].Count + int(count), census[name].Bytes + int(bytes)}
}
