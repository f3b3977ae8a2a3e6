package term

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	spinInterval = 120 * time.Millisecond
	// logInterval spaces the lines that tell a log that work is going on.
	logInterval = 10 * time.Second
	eraseLine   = "\r\x1b[K"
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// Progress shows that long work is going on: a spinner on a terminal, a line
// now and then elsewhere. Work that ends quickly shows nothing.
type Progress struct {
	out      io.Writer
	terminal bool
	stop     chan struct{}

	mu      sync.Mutex
	label   string
	drawn   bool
	stopped bool
}

// StartProgress shows label on out until Stop.
func StartProgress(out io.Writer, label string) *Progress {
	p := &Progress{out: out, terminal: IsTerminal(out), label: label, stop: make(chan struct{})}
	go p.run()
	return p
}

func (p *Progress) run() {
	interval := logInterval
	if p.terminal {
		interval = spinInterval
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	start := time.Now()
	for tick := 0; ; tick++ {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.draw(spinner[tick%len(spinner)], int(time.Since(start).Seconds()))
		}
	}
}

func (p *Progress) draw(mark rune, seconds int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch label := Cut(Safe(p.label), 68); {
	case p.stopped:
	case p.terminal:
		_, _ = fmt.Fprintf(p.out, "%s%c %s (%d s)", eraseLine, mark, label, seconds)
		p.drawn = true
	default:
		_, _ = fmt.Fprintf(p.out, "%s (%d s)\n", label, seconds)
	}
}

// Set changes the label.
func (p *Progress) Set(label string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.label = label
}

// Aside lets write print without the spinner in its way.
func (p *Progress) Aside(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		_, _ = io.WriteString(p.out, eraseLine)
		p.drawn = false
	}
	write()
}

// Stop removes the spinner. It may be called more than once.
func (p *Progress) Stop() {
	p.Aside(func() {
		if !p.stopped {
			p.stopped = true
			close(p.stop)
		}
	})
}
