package readings

import (
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// blobUse is what became of one blob URL.
type blobUse struct {
	// used counts the times that the page handed it to a place where a replay puts the real one back.
	used, loaded int
	shown        bool
}

// Loaded notes that the browser began to load or to download an address.
func (l *Log) Loaded(address string) {
	if !strings.HasPrefix(address, "blob:") {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	address, _, _ = strings.Cut(address, "#")
	l.blob(address).loaded++
}

func (l *Log) blob(url string) *blobUse {
	if l.blobs[url] == nil {
		l.blobs[url] = &blobUse{}
	}
	return l.blobs[url]
}

// ShowsNewBlobURL reports whether the page's text held a blob URL that a replay cannot repeat.
func (l *Log) ShowsNewBlobURL() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, use := range l.blobs {
		if use.shown && use.loaded > use.used {
			return true
		}
	}
	return false
}

// repeatable empties the blob URLs that a replay must not repeat. One that is loaded
// is repeated only where its text counts, since a load may be hidden from us.
func (l *Log) repeatable(urls []string, c *card.Card) []string {
	kept := make([]string, len(urls))
	for i, url := range urls {
		use := l.blob(url)
		sent := func(x card.Exchange) bool {
			return slices.ContainsFunc(x.Minted, func(part string) bool { return strings.HasSuffix(url, part) })
		}
		if use.loaded <= use.used && (use.used == 0 || use.shown || slices.ContainsFunc(c.Exchanges, sent)) {
			kept[i] = url
		}
	}
	if !slices.ContainsFunc(kept, func(url string) bool { return url != "" }) {
		return nil
	}
	return kept
}
