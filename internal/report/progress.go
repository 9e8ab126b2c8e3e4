package report

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// Progress keeps one line on a terminal up to date. A short run never shows it.
type Progress struct {
	mutex    sync.Mutex
	terminal io.Writer
	next     time.Time
	shown    bool
}

// NewProgress starts the clock.
func NewProgress(terminal io.Writer) *Progress {
	return &Progress{terminal: terminal, next: time.Now().Add(progressDelay)}
}

// Update shows how much is checked.
func (p *Progress) Update(files, objects int) {
	p.show(func() string { return "checked " + counted(objects, "object") + " from " + counted(files, "file") })
}

// Fetching shows how many downloads have ended.
func (p *Progress) Fetching(done, started int) {
	p.show(func() string { return fmt.Sprintf("fetched %d of %s", done, counted(started, "source")) })
}

// show replaces the line, unless it has just done so.
func (p *Progress) show(line func() string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	if now := time.Now(); now.After(p.next) {
		p.next, p.shown = now.Add(progressInterval), true
		fmt.Fprint(p.terminal, clearLine, line())
	}
}

// Clear removes the line.
func (p *Progress) Clear() {
	if p.shown {
		fmt.Fprint(p.terminal, clearLine)
	}
}
