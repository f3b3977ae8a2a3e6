package match

import (
	"encoding/binary"
	"math/bits"
)

// gram is the shortest text that a tape can find.
const gram = 5

// tape holds many strings and finds any part of one, through chains of the
// places at which the same gram starts. It grows without being rebuilt each time.
type tape struct {
	text []byte
	// head holds the last place of each hash and earlier the one before it, both plus 1.
	head    []int32
	earlier []int32
}

func (t *tape) add(text string) {
	if len(text) >= gram {
		t.text = append(append(t.text, text...), 0)
	}
}

func (t *tape) slot(first uint32, fifth byte) uint64 {
	return (uint64(first)<<8 | uint64(fifth)) * 0x9E3779B97F4A7C15 >> (65 - bits.Len(uint(len(t.head))))
}

func (t *tape) index() {
	if len(t.text) > 2*len(t.head) {
		t.head, t.earlier = make([]int32, 1<<bits.Len(uint(len(t.text)))), t.earlier[:0]
	}
	for at := len(t.earlier); at+gram <= len(t.text); at++ {
		slot := t.slot(binary.LittleEndian.Uint32(t.text[at:]), t.text[at+4])
		t.earlier = append(t.earlier, t.head[slot])
		t.head[slot] = int32(at + 1) //nolint:gosec // maxDraws keeps a tape far below 2 GB
	}
}

// longest is the length of the longest start of text that is on the tape, or 0.
func (t *tape) longest(text string) int {
	if len(text) < gram || len(t.text) == 0 {
		return 0
	}
	t.index()
	best := 0
	for at := t.head[t.slot(firstFour(text), text[4])]; at > 0 && best < len(text); at = t.earlier[at-1] {
		rest, n := t.text[at-1:], 0
		for n < len(text) && rest[n] == text[n] && rest[n] != 0 {
			n++
		}
		best = max(best, n)
	}
	if best < gram {
		return 0
	}
	return best
}

func firstFour[T string | []byte](text T) uint32 {
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
}
