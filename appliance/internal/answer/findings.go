package answer

import (
	"cmp"
	"slices"
	"sync"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// findings is what the answers of a run showed about its app.
type findings struct {
	mu      sync.Mutex
	headers []evidence.HeaderChange
	kept    []evidence.KeptCode
	// files is by URL.
	files map[string]ownership
	// posts is by exchange.
	posts map[int]*post
}

// addHeader keeps a change once, under the first URL in alphabetical order, however many files have it.
func (f *findings) addHeader(change evidence.HeaderChange) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.IndexFunc(f.headers, func(old evidence.HeaderChange) bool {
		return old.Name == change.Name && old.Recorded == change.Recorded && old.Sent == change.Sent
	})
	if i < 0 {
		f.headers = append(f.headers, change)
	} else if change.URL < f.headers[i].URL {
		f.headers[i] = change
	}
}

func (f *findings) addKept(code evidence.KeptCode) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Contains(f.kept, code) {
		f.kept = append(f.kept, code)
	}
}

// Report adds what only the answers know to a run that has its requests and code.
func (s *Source) Report(run *evidence.Run) {
	run.Overlays = s.Overlays()
	s.pages.change(func() { run.Pages = s.pages.facts })
	s.reportRules(run)
	s.findings.mu.Lock()
	defer s.findings.mu.Unlock()
	s.findings.markRepeats(run.Requests)
	run.ChangedHeaders = slices.SortedFunc(slices.Values(s.findings.headers), func(a, b evidence.HeaderChange) int {
		return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Sent, b.Sent))
	})
	run.KeptCode = append(slices.Clone(s.findings.kept), s.keptBundles(run.Code)...)
}
