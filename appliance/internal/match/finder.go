package match

import "slices"

// shortestMark is the fewest bytes that a finder can look for.
const shortestMark = 4

// finder looks for many strings in one pass. Its zero value finds nothing.
type finder struct {
	texts map[string]bool
	// lengths holds, longest first, the lengths of the texts with each start.
	lengths map[uint32][]int
	// maybe rules out most starts without a look at the map.
	maybe [64]uint64
}

func newFinder(texts []string) *finder {
	f := &finder{}
	for _, text := range texts {
		f.add(text)
	}
	return f
}

func filterBit(start uint32) (word uint32, bit uint64) {
	hash := start * 0x9E3779B1 >> 20
	return hash / 64, 1 << (hash % 64)
}

func (f *finder) add(text string) {
	if len(text) < shortestMark {
		return
	}
	if f.texts == nil {
		f.texts, f.lengths = map[string]bool{}, map[uint32][]int{}
	}
	f.texts[text] = true
	start := firstFour(text)
	word, bit := filterBit(start)
	f.maybe[word] |= bit
	if at, known := slices.BinarySearchFunc(f.lengths[start], len(text), func(a, b int) int { return b - a }); !known {
		f.lengths[start] = slices.Insert(f.lengths[start], at, len(text))
	}
}

func (f *finder) empty() bool { return len(f.texts) == 0 }

// find returns the places of the finders' strings, the longest at each. A short
// number is not found inside a longer one.
func find[T string | []byte](text T, finders ...*finder) []span {
	var maybe [64]uint64
	for _, f := range finders {
		for i, word := range f.maybe {
			maybe[i] |= word
		}
	}
	var found []span
	for at := 0; at+shortestMark <= len(text); at++ {
		start := firstFour(text[at:])
		if word, bit := filterBit(start); maybe[word]&bit == 0 {
			continue
		}
		end := at
		for _, f := range finders {
			for _, length := range f.lengths[start] {
				if next := at + length; next > end && next <= len(text) && f.texts[string(text[at:next])] && !inNumber(text, at, next) {
					end = next
				}
			}
		}
		if end > at {
			found, at = append(found, span{at, end}), end-1
		}
	}
	return found
}

func inNumber[T string | []byte](text T, start, end int) bool {
	const unmistakable = 12
	if end-start >= unmistakable {
		return false
	}
	for i := start; i < end; i++ {
		if !isDigit(text[i]) && text[i] != '.' {
			return false
		}
	}
	escaped := start >= 3 && text[start-3] == '%'
	return start > 0 && isDigit(text[start-1]) && !escaped || end < len(text) && isDigit(text[end])
}
