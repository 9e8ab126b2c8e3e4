package report

import (
	"fmt"
	"io"
	"time"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// Progress keeps one line on a terminal up to date. A short run never shows it.
type Progress struct {
	terminal io.Writer
	next     time.Time
	shown    bool
}

// NewProgress starts the clock.
func NewProgress(terminal io.Writer) *Progress {
	return &Progress{terminal: terminal, next: time.Now().Add(progressDelay)}
}

// Update shows the counts, unless it has just done so.
func (p *Progress) Update(files, objects int) {
	if now := time.Now(); now.After(p.next) {
		p.next, p.shown = now.Add(progressInterval), true
		fmt.Fprintf(p.terminal, "%schecked %s from %s", clearLine, counted(objects, "object"), counted(files, "file"))
	}
}

// Clear removes the line.
func (p *Progress) Clear() {
	if p.shown {
		fmt.Fprint(p.terminal, clearLine)
	}
}
