package stage_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestThePageReadsTheServersOwnEncodingAndLength(t *testing.T) {
	s := newSite(t)
	plain := []byte(strings.Repeat("a row of the sheet\n", 20_000))
	// The newline is what a careless script prints after the data.
	packed := append(contentcoding.Pack(plain, "gzip"), '\n')
	s.HandleFunc("/sheet", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		if r.URL.RawQuery == "" {
			w.Header().Set("Content-Length", fmt.Sprint(len(packed)))
		}
		_ = http.NewResponseController(w).Flush()
		_, _ = w.Write(packed)
	})
	s.page("/", "", `for (const [url, method] of [['/sheet', 'GET'], ['/sheet', 'HEAD'], ['/sheet?chunked', 'GET']]) {
		const r = await fetch(url, { method });
		log(r.headers.get('content-encoding'), String(r.headers.get('content-length')), (await r.text()).length);
	}`)
	want := fmt.Sprintf("gzip %d %d gzip %[1]d 0 gzip null %[2]d", len(packed), len(plain))
	s.capture(t, logIs(want)).replaysExactly(t, evidence.Options{})
}

func TestThePageReadsWhichBrowserItIsIn(t *testing.T) {
	s := newSite(t)
	s.page("/", "", `const data = navigator.userAgentData, { fullVersionList } = await data.getHighEntropyValues(['fullVersionList']);
		log(data.brands[0].brand, navigator.userAgent.includes('Chrome/' + fullVersionList[0].version), data.mobile, data.platform !== '');`)
	s.capture(t, logIs("Chromium true false true")).replaysExactly(t, evidence.Options{})
}
