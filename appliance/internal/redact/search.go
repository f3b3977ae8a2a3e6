package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// scope is the sort of text that is searched.
type scope int

const (
	inData scope = iota
	inMarkup
	inCode
)

// place is what is known about a text besides its bytes.
type place struct {
	scope scope
	// name is the header, cookie or storage item whose value the text is.
	name string
	// base64Depth counts the layers of base64 that were taken off.
	base64Depth int
}

// An edit replaces text[start:end]. The first edit of each occurrence names its entry.
type edit struct {
	start, end int
	with       []byte
	hits       []*entry
}

// A needle is one form of a secret, and the same form of its stand-in.
type needle struct {
	from, to []rune
	entry    *entry
}

type trie struct {
	chars    []rune
	children []*trie
	needle   *needle
}

func (t *trie) child(char rune) *trie {
	if i := slices.Index(t.chars, char); i >= 0 {
		return t.children[i]
	}
	return nil
}

// index finds all needles in one pass over a text.
type index struct {
	root trie
	// opening tells by two bytes whether a needle may begin with them.
	opening  [1 << 16]bool
	shortest int
	pieces   pieces
}

func newIndex() *index {
	x := &index{}
	for second := range 256 {
		char := rune(second)
		x.opening['%'<<8|second] = isAlnum(char)
		x.opening['\\'<<8|second] = isAlnum(char) || strings.ContainsRune(`"'\/%&`, char)
		x.opening['&'<<8|second] = isAlnum(char) || strings.ContainsRune(`#%\`, char)
	}
	return x
}

func (x *index) add(from, to string, e *entry) {
	n := &needle{[]rune(from), []rune(to), e}
	node := &x.root
	for _, char := range n.from {
		next := node.child(char)
		if next == nil {
			next = &trie{}
			node.chars, node.children = append(node.chars, char), append(node.children, next)
		}
		node = next
	}
	node.needle = n
	if x.shortest == 0 || len(n.from) < x.shortest {
		x.shortest = len(n.from)
	}
	firsts := []byte{from[0], byte(n.from[0])}
	if from[0] == ' ' {
		firsts = append(firsts, '+')
	}
	for _, first := range firsts {
		for second := range 256 {
			if len(n.from) == 1 || from[0] >= utf8.RuneSelf || opensEscape(byte(second)) ||
				byte(second) == from[1] || rune(second) == n.from[1] {
				x.opening[int(first)<<8|second] = true
			}
		}
	}
}

// edits lists, in order, the changes that take every secret out of text.
func (x *index) edits(text []byte, p place) []edit {
	if x.shortest == 0 {
		return nil
	}
	var found []edit
	s := search{text: text, place: p}
	for at := 0; at < len(text); at++ {
		if at+1 < len(text) && !x.opening[int(text[at])<<8|int(text[at+1])] {
			continue
		}
		s.best, s.path = nil, append(s.path[:0], at)
		if s.descend(&x.root); s.best != nil {
			found = append(found, s.edit())
			at = s.bestPath[len(s.bestPath)-1] - 1
		}
	}
	return merge(merge(found, x.pieces.edits(text)), x.base64Edits(text, p))
}

// merge adds the edits of second that touch none of first.
func merge(first, second []edit) []edit {
	if len(second) == 0 {
		return first
	}
	var all []edit
	for _, e := range second {
		for len(first) > 0 && first[0].end <= e.start {
			all, first = append(all, first[0]), first[1:]
		}
		if len(first) == 0 || e.end <= first[0].start {
			all = append(all, e)
		}
	}
	return append(all, first...)
}

func apply(text []byte, edits []edit) []byte {
	if len(edits) == 0 {
		return text
	}
	out, done := make([]byte, 0, len(text)), 0
	for _, e := range edits {
		out = append(append(out, text[done:e.start]...), e.with...)
		done = e.end
	}
	return append(out, text[done:]...)
}

// search looks for the longest needle at one offset. A path holds the offset
// of each character matched and of the end.
type search struct {
	text     []byte
	place    place
	path     []int
	best     *needle
	bestPath []int
}

func (s *search) descend(node *trie) {
	at := s.path[len(s.path)-1]
	if n := node.needle; n != nil && len(s.path) >= s.bestLength() && n.entry.appliesAt(s.text, s.path[0], at, s.place) {
		s.best, s.bestPath = n, append(s.bestPath[:0], s.path...)
	}
	if at >= len(s.text) || len(node.chars) == 0 {
		return
	}
	if !opensEscape(s.text[at]) {
		s.follow(node, literal(s.text, at))
		return
	}
	for _, r := range readings(s.text, at, escapeLayers) {
		s.follow(node, r)
	}
}

func (s *search) bestLength() int {
	if s.best == nil {
		return 0
	}
	return len(s.bestPath)
}

func (s *search) follow(node *trie, r reading) {
	if next := node.child(r.char); next != nil {
		s.path = append(s.path, r.end)
		s.descend(next)
		s.path = s.path[:len(s.path)-1]
	}
}

// edit writes the stand-in with the escapes that the secret had, so that it
// equals what the page's own encoder will make of it.
func (s *search) edit() edit {
	n, path := s.best, s.bestPath
	e := edit{start: path[0], end: path[len(path)-1], hits: []*entry{n.entry}}
	if !sameEscapes(n.from, n.to) {
		e.with = []byte(s.escapeAsSurroundings(string(n.to), e.start))
		return e
	}
	for i := range n.from {
		e.with = append(e.with, respell(s.text[path[i]:path[i+1]], n.from[i], n.to[i])...)
	}
	return e
}

// sameEscapes reports whether to has punctuation only where from has the same.
func sameEscapes(from, to []rune) bool {
	return slices.EqualFunc(from, to, func(a, b rune) bool {
		return a == b || isAlnum(b) || b >= utf8.RuneSelf && utf8.RuneLen(a) == utf8.RuneLen(b)
	})
}

var queryKeyBefore = regexp.MustCompile(`(^|[?&#])[\w.%\[\]-]+=$`)

// escapeAsSurroundings encodes an older card's stand-in, whose shape may differ from the secret's.
func (s *search) escapeAsSurroundings(standIn string, start int) string {
	before := s.text[max(0, start-contextBytes):start]
	switch {
	case queryKeyBefore.Match(before) && !strings.EqualFold(s.place.name, "cookie") && !strings.EqualFold(s.place.name, "set-cookie"):
		return url.QueryEscape(standIn)
	case strings.HasSuffix(string(before), `"`):
		quoted, _ := json.Marshal(standIn)
		return string(quoted[1 : len(quoted)-1])
	}
	return standIn
}
