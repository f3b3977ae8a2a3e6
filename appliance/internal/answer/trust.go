package answer

import (
	"bytes"
	"slices"
	"strings"
)

// guarded is content that a policy can allow by a nonce or by a hash.
type guarded struct {
	tag *tag
	// identity is the content, or a file's name without a bundler's hash.
	identity string
	hashes   []string
}

// guardedSort is one sort of such content. Only content of one sort is compared.
type guardedSort struct {
	governedBy fallbacks
	takesNonce bool
	find       func(*tag) []guarded
}

var guardedSorts = []guardedSort{
	{scriptElements, true, inlineContent((*tag).isScript)},
	{scriptElements, true, loadedFile((*tag).isScript)},
	{styleElements, true, inlineContent((*tag).isStyle)},
	{styleElements, true, loadedFile((*tag).isStyle)},
	{scriptAttribute, false, attributeContent(func(name string) bool { return strings.HasPrefix(name, "on") })},
	{styleAttribute, false, attributeContent(func(name string) bool { return name == "style" })},
}

func inlineContent(is func(*tag) bool) func(*tag) []guarded {
	return func(t *tag) []guarded {
		if !is(t) || t.address() != "" {
			return nil
		}
		return []guarded{{t, t.text, hashSources(t.text)}}
	}
}

func loadedFile(is func(*tag) bool) func(*tag) []guarded {
	return func(t *tag) []guarded {
		if !is(t) || t.address() == "" {
			return nil
		}
		path, _, _ := strings.Cut(t.address(), "?")
		g := guarded{tag: t, identity: withoutHash(path)}
		for hash := range strings.FieldsSeq(t.get("integrity")) {
			g.hashes = append(g.hashes, "'"+hash+"'")
		}
		return []guarded{g}
	}
}

func attributeContent(is func(name string) bool) func(*tag) []guarded {
	return func(t *tag) (found []guarded) {
		for _, a := range t.attributes {
			if is(a.Key) {
				found = append(found, guarded{t, a.Val, hashSources(a.Val)})
			}
		}
		return found
	}
}

func (s guardedSort) in(m *markup) (found []guarded) {
	for _, t := range m.tags {
		found = append(found, s.find(t)...)
	}
	return found
}

// predecessors gives each of the app's pieces the recorded ones whose standing it takes: its
// equal, else the one in its place among the changed ones. A new piece gets all of its sort.
func predecessors(recorded, current []guarded) [][]guarded {
	found, left := make([][]guarded, len(current)), slices.Clone(recorded)
	for i, g := range current {
		if at := slices.IndexFunc(left, func(old guarded) bool { return old.identity == g.identity }); at >= 0 {
			found[i] = []guarded{left[at]}
			left = slices.Delete(left, at, at+1)
		}
	}
	for i := range current {
		switch {
		case found[i] != nil:
		case len(left) > 0:
			found[i], left = left[:1], left[1:]
		default:
			found[i] = recorded
		}
	}
	return found
}

func all(pieces []guarded, holds func(guarded) bool) bool {
	return len(pieces) > 0 && !slices.ContainsFunc(pieces, func(g guarded) bool { return !holds(g) })
}

// carryNonces does to the app's page what the server did to the recorded one. A page that
// marks where nonces go gets them there. One that does not gets them where the recorded page had them.
func carryNonces(p *csp, recorded, page *markup, isMarked bool) {
	for _, sort := range guardedSorts {
		nonce := p.nonce(sort.governedBy)
		if nonce == "" || !sort.takesNonce {
			continue
		}
		hadNonce := func(old guarded) bool { return p.has(sort.governedBy, nonceSource(old.tag.get("nonce"))) }
		olds, current := sort.in(recorded), sort.in(page)
		for i, before := range predecessors(olds, current) {
			mark, marked := current[i].tag.lookup("nonce")
			if len(olds) == 0 {
				before = nonceTakers(recorded, sort.governedBy)
			}
			// A mark that the server left as it was is the bug, or part of it.
			wasLeft := slices.ContainsFunc(before, func(old guarded) bool {
				left, has := old.tag.lookup("nonce")
				return has && left == mark && !hadNonce(old)
			})
			if marked && !wasLeft || !isMarked && all(before, hadNonce) {
				page.set(current[i].tag, "nonce", nonce)
			}
		}
	}
}

func marksNonces(page *markup) bool {
	return slices.ContainsFunc(page.tags, func(t *tag) bool {
		_, has := t.lookup("nonce")
		return has && (t.isScript() || t.isStyle())
	})
}

func nonceTakers(m *markup, governedBy fallbacks) (found []guarded) {
	for _, sort := range guardedSorts {
		if sort.governedBy[0] == governedBy[0] {
			found = append(found, sort.in(m)...)
		}
	}
	return found
}

// nonceMarks lists the placeholders that a page has for its nonce, and that the recorded page no longer had.
func nonceMarks(recorded, page *markup) (marks []string) {
	const distinctive = 6
	for _, t := range page.tags {
		for _, a := range t.attributes {
			isMark := strings.HasSuffix(a.Key, "nonce") || a.Key == "content" && strings.Contains(t.get("name")+t.get("property"), "csp-nonce")
			if isMark && len(a.Val) >= distinctive && !bytes.Contains(recorded.text, []byte(a.Val)) {
				marks = append(marks, a.Val)
			}
		}
	}
	return marks
}

// fillNonceMarks reaches the places from which scripts take the nonce for what they add to the page.
func fillNonceMarks(text []byte, marks []string, nonce string) []byte {
	for _, mark := range marks {
		for _, quote := range []string{`"`, `'`} {
			text = bytes.ReplaceAll(text, []byte(quote+mark+quote), []byte(quote+nonce+quote))
		}
	}
	return text
}

// carryHashes lists the app's content wherever the policy listed what it replaces, as the app's build would.
func carryHashes(p *csp, recorded, page *markup) {
	var additions []func()
	for _, sort := range guardedSorts {
		isListed := func(g guarded) bool {
			return slices.ContainsFunc(g.hashes, func(hash string) bool { return p.has(sort.governedBy, hash) })
		}
		current := sort.in(page)
		for i, before := range predecessors(sort.in(recorded), current) {
			if g := current[i]; all(before, isListed) && !isListed(g) {
				if g.tag.address() == "" || !sort.takesNonce {
					g.hashes = g.hashes[:1]
				}
				additions = append(additions, func() { p.allow(sort.governedBy, g.hashes...) })
			}
		}
	}
	for _, add := range additions {
		add()
	}
}
