package answer

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/cardstore/card"
)

// renames makes a recorded page load another build: a bundler names each file by its content.
type renames struct{ forward, backward *strings.Replacer }

var (
	assetName = regexp.MustCompile(`[\w~-][\w.~-]*\.(?:m?js|css)\b`)
	assetTag  = regexp.MustCompile(`<(?:script|link)\b[^>]*\sintegrity=[^>]*>`)
	integrity = regexp.MustCompile(`\sintegrity=(?:"[^"]*"|'[^']*')`)
	foreign   = regexp.MustCompile(`\s(?:src|href)=["']?(?:https?:)?//`)
	codeWord  = regexp.MustCompile(`[\w$]{3,}`)
)

const (
	// mostAssets bounds the app's files that are read in the search for renamed ones.
	mostAssets = 400
	// leastLikeness is the share of their words that two files must have in common to be one, renamed.
	leastLikeness = 0.5
)

// asset is a script or a style sheet, as the set of its words.
type asset struct {
	path  string
	words map[string]bool
}

func newAsset(path string, code []byte) asset {
	a := asset{path, map[string]bool{}}
	// The names of the files that it loads have changed too.
	for _, word := range codeWord.FindAll(assetName.ReplaceAll(code, nil), -1) {
		a.words[string(word)] = true
	}
	return a
}

func likeness(a, b asset) float64 {
	if path.Dir(a.path) != path.Dir(b.path) || path.Ext(a.path) != path.Ext(b.path) {
		return 0
	}
	shared := 0
	for word := range a.words {
		if b.words[word] {
			shared++
		}
	}
	alike := float64(shared+1) / float64(len(a.words)+len(b.words)-shared+1)
	if withoutHash(a.path) == withoutHash(b.path) {
		alike += leastLikeness
	}
	return alike
}

// findRenames pairs the card's files that the app's pages no longer name with those that they name instead.
// A page names its files even when it shows an error. What stays unpaired is asked for as it was, and may miss.
func (s *Source) findRenames(ctx context.Context, probes []probe) (*renames, error) {
	pairs, named := map[string]string{}, map[string]bool{}
	for _, p := range probes {
		maps.Copy(pairs, framework.BuildNames(p.recorded, p.app.body.data))
		for _, name := range assetName.FindAll(p.app.body.data, -1) {
			named[string(name)] = true
		}
	}
	var old []asset
	recorded := map[string]bool{}
	for _, file := range slices.Sorted(maps.Keys(s.pages.byPath())) {
		x := &s.card.Exchanges[s.pages.byPath()[file][0]]
		if recorded[path.Base(file)] = true; x.Response != nil && (x.Kind == card.KindScript || x.Kind == card.KindStylesheet) && !named[path.Base(file)] {
			code, err := card.ReadBlob(s.bodies, x.Response.Body)
			if err != nil {
				return nil, err
			}
			old = append(old, newAsset(file, code))
		}
	}
	fresh, err := s.freshAssets(ctx, old, named, recorded)
	if err != nil {
		return nil, err
	}
	old = slices.DeleteFunc(old, func(a asset) bool { return named[path.Base(a.path)] })
	maps.Copy(pairs, pairAssets(old, fresh))
	var forward, backward []string
	for _, before := range slices.SortedFunc(maps.Keys(pairs), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		forward, backward = append(forward, before, pairs[before]), append(backward, pairs[before], before)
	}
	return &renames{strings.NewReplacer(forward...), strings.NewReplacer(backward...)}, nil
}

// freshAssets looks for each new name in the folders of the old files, and adds to named what those files name in turn.
func (s *Source) freshAssets(ctx context.Context, old []asset, named, recorded map[string]bool) (fresh []asset, err error) {
	var folders []string
	for _, a := range old {
		// A name without a hash never changes.
		if folder := path.Dir(a.path); !slices.Contains(folders, folder) && hasHash(a.path) {
			folders = append(folders, folder)
		}
	}
	for queue := slices.Sorted(maps.Keys(named)); len(queue) > 0 && len(fresh) < mostAssets; queue = queue[1:] {
		for _, folder := range folders {
			if recorded[queue[0]] || !hasHash(queue[0]) {
				break
			}
			file := path.Join(folder, queue[0])
			d, err := s.app.file(ctx, Request{Method: http.MethodGet, URL: s.app.origin + file, Header: http.Header{}, Kind: card.KindOther})
			if err != nil {
				return nil, err
			}
			if d.Status != http.StatusOK || isHTML(d.Header) {
				continue
			}
			fresh = append(fresh, newAsset(file, d.body.data))
			for _, name := range assetName.FindAllString(string(d.body.data), -1) {
				if !named[name] {
					named[name], queue = true, append(queue, name)
				}
			}
			break
		}
	}
	return fresh, nil
}

// bareHash is a name that is nothing but a hash, as Turbopack and SvelteKit give.
var bareHash = regexp.MustCompile(`(?:^|[/.-])[\w~-]*(?:\d|[a-z][A-Z]|[A-Z]{2})[\w~.-]*\.\w+$`)

func hasHash(file string) bool {
	const shortest = len("12345678.js")
	name := path.Base(file)
	return withoutHash(name) != name || len(name) >= shortest && bareHash.MatchString(name)
}

// pairAssets takes the most alike first, and each file once.
func pairAssets(old, fresh []asset) map[string]string {
	type pair struct {
		before, after string
		likeness      float64
	}
	var candidates []pair
	for _, a := range old {
		for _, b := range fresh {
			if alike := likeness(a, b); alike >= leastLikeness && hasHash(a.path) {
				candidates = append(candidates, pair{path.Base(a.path), path.Base(b.path), alike})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b pair) int { return cmp.Compare(b.likeness, a.likeness) })
	pairs, taken := map[string]string{}, map[string]bool{}
	for _, c := range candidates {
		if pairs[c.before] == "" && !taken[c.after] {
			pairs[c.before], taken[c.after] = c.after, true
		}
	}
	return pairs
}

func (n *renames) undo(address string) string { return n.backward.Replace(address) }

// apply also frees a page's own files of their digests, which are the old build's.
func (n *renames) apply(d *draft, isPage bool) error {
	for i, link := range d.Header["Link"] {
		d.Header["Link"][i] = n.forward.Replace(link)
	}
	if d.body.size == 0 || !textType.MatchString(d.Header.Get("Content-Type")) {
		return nil
	}
	data, err := d.body.read()
	if err != nil {
		return err
	}
	text := n.forward.Replace(string(data))
	if isPage {
		text = assetTag.ReplaceAllStringFunc(text, func(tag string) string {
			if foreign.MatchString(tag) {
				return tag
			}
			return integrity.ReplaceAllString(tag, "")
		})
	}
	switch {
	case text == string(data):
	case len(text) == len(data):
		d.body, d.late = inMemory([]byte(text)), nil
	default:
		d.replaceBody([]byte(text))
	}
	return nil
}
