package importer

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// dropWorkerCopies leaves one entry where Chrome lists two: the page's request,
// and the one by which a service worker passed it on. The page's stays, since a
// replay may have no service worker yet, and gets what only the network saw.
func (a *archive) dropWorkerCopies() {
	// A worker that answers from its cache asks the network just afterwards.
	const slackMS = 100
	key := func(e *entry) [3]string {
		k := [3]string{e.Request.Method, e.Request.URL}
		if e.Request.Body != nil && !e.lostRequestBody {
			k[2] = e.Request.Body.SHA256
		}
		return k
	}
	direct := map[[3]string][]*entry{}
	for _, e := range a.entries {
		if !e.viaServiceWorker {
			direct[key(e)] = append(direct[key(e)], e)
		}
	}
	copies := map[*entry]bool{}
	for _, e := range a.entries {
		if !e.viaServiceWorker {
			continue
		}
		for _, k := range [][3]string{key(e), {e.Request.Method, e.Request.URL}} {
			i := slices.IndexFunc(direct[k], func(other *entry) bool {
				// What was over before the page asked was not asked on its behalf.
				overBefore := other.Ending != card.EndOpen && other.End.MS < e.Start.MS
				return !overBefore && other.Start.MS >= e.Start.MS-slackMS && (e.Ending == card.EndOpen || other.Start.MS <= e.End.MS+slackMS)
			})
			if i >= 0 {
				e.completeFrom(direct[k][i])
				copies[direct[k][i]] = true
				direct[k] = slices.Delete(direct[k], i, i+1)
				break
			}
		}
	}
	a.entries = slices.DeleteFunc(a.entries, func(e *entry) bool { return copies[e] })
}

func (e *entry) completeFrom(passed *entry) {
	for _, name := range []string{"Cookie", "User-Agent", "Accept-Language"} {
		if e.Request.Header[name] == nil && passed.Request.Header[name] != nil {
			e.Request.Header[name] = passed.Request.Header[name]
		}
	}
	if len(e.cookies) == 0 {
		e.cookies = passed.cookies
	}
	if e.Response == nil || passed.Response == nil {
		return
	}
	if cookies := passed.Response.Header["Set-Cookie"]; cookies != nil {
		e.Response.Header["Set-Cookie"] = cookies
	}
	if !e.hasBody() && passed.hasBody() && e.Response.Status == passed.Response.Status {
		borrow(e.Response, passed.Response)
	}
}
