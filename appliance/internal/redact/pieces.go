package redact

import (
	"encoding/binary"
	"strings"
)

// A piece is what is left of a secret in text that was cut, wrapped or masked.
const (
	shortestPiece = 12
	gramSize      = 8
	// Every piece holds a gram that begins at a multiple of gramStride.
	gramStride = shortestPiece - gramSize + 1
)

// pieces finds parts of the random secrets, by any eight of their bytes.
type pieces struct {
	grams  map[uint64][]gram
	filter [1 << 16]bool
	// ids stay, though a secret may hold one.
	ids map[string]bool
}

type gram struct {
	entry  *entry
	offset int
}

func filterIndex(bytes uint64) uint64 { return bytes * 0x9e3779b97f4a7c15 >> 48 }

func (p *pieces) add(e *entry) {
	if e.reach != everywhere || !e.random || len(e.Value) <= shortestPiece || len(e.StandIn) != len(e.Value) {
		return
	}
	if p.grams == nil {
		p.grams = map[uint64][]gram{}
	}
	// Secrets of one format share their first bytes, and would all be tried there.
	const mostAlike = 16
	value := []byte(e.Value)
	for offset := 0; offset+gramSize <= len(value); offset++ {
		if bytes := binary.LittleEndian.Uint64(value[offset:]); len(p.grams[bytes]) < mostAlike {
			p.grams[bytes], p.filter[filterIndex(bytes)] = append(p.grams[bytes], gram{e, offset}), true
		}
	}
}

// edits puts in place of each piece the same part of the stand-in, as the page would cut it.
func (p *pieces) edits(text []byte) []edit {
	var found []edit
	done := 0
	for at := 0; p.grams != nil && at+gramSize <= len(text); at += gramStride {
		bytes := binary.LittleEndian.Uint64(text[at:])
		if at < done || !p.filter[filterIndex(bytes)] {
			continue
		}
		var best edit
		for _, g := range p.grams[bytes] {
			if e, ok := p.pieceAt(text, at, g); ok && e.start >= done && len(e.with) > len(best.with) {
				best = e
			}
		}
		if best.with != nil {
			found, done = append(found, best), best.end
		}
	}
	return found
}

func (p *pieces) pieceAt(text []byte, at int, g gram) (edit, bool) {
	value, shift := g.entry.Value, at-g.offset
	from, to := g.offset, g.offset+gramSize
	for from > 0 && from+shift > 0 && text[from+shift-1] == value[from-1] && value[from-1] != '\n' {
		from--
	}
	for to < len(value) && to+shift < len(text) && text[to+shift] == value[to] && value[to] != '\n' {
		to++
	}
	// Text that goes on in another way is another value that begins or ends alike.
	goesOn := func(i int) bool {
		return i >= 0 && i < len(value) && isAlnum(rune(value[i])) && i+shift >= 0 && i+shift < len(text) && isAlnum(rune(text[i+shift]))
	}
	if goesOn(from-1) && !opensEscapeBefore(string(text[max(0, from+shift-12):from+shift])) || goesOn(to) {
		return edit{}, false
	}
	piece := value[from:to]
	// A session cookie may hold its user's address, or a time.
	isTelling := 2*len(piece) > len(value) || isRandom(piece) || hexShape.MatchString(piece) && strings.ContainsFunc(piece, isLetter)
	ok := len(piece) >= shortestPiece && !p.ids[piece] && isTelling && !notAToken.MatchString(piece) && !strings.Contains(piece, "\n")
	return edit{start: from + shift, end: to + shift, with: []byte(g.entry.StandIn[from:to]), hits: []*entry{g.entry}}, ok
}
