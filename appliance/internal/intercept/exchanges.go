package intercept

import (
	"cmp"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// A part this large that is followed at once was cut by the network, not by the server.
	packetSize = 1200
	atOnceMS   = 8
	// A browser parses a document as it comes; only real pauses in it matter.
	documentPauseMS = 100
)

func appendChunk(chunks []card.Chunk, next card.Chunk) []card.Chunk {
	if n := len(chunks); n > 0 && chunks[n-1].Size >= packetSize && next.At.MS-chunks[n-1].At.MS < atOnceMS {
		chunks[n-1] = card.Chunk{At: next.At, Size: chunks[n-1].Size + next.Size}
		return chunks
	}
	return append(chunks, next)
}

// InFlight lists the exchanges that are neither over nor given up.
func (r *Recorder) InFlight(kindOf KindOf) []card.Exchange {
	var open []card.Exchange
	for _, x := range r.snapshot(kindOf) {
		if !x.over {
			open = append(open, x.Exchange)
		}
	}
	return open
}

// KindOf tells what the page wanted its nth request with this method and URL for.
type KindOf func(method, url string, nth int) card.Kind

// Exchanges lists what has been recorded so far, in the order it was sent.
func (r *Recorder) Exchanges(kindOf KindOf) []card.Exchange {
	recordings := r.snapshot(kindOf)
	exchanges := make([]card.Exchange, len(recordings))
	for i, x := range recordings {
		exchanges[i] = x.Exchange
		if x.Response != nil {
			x.Response.Chunks = KeptChunks(x.Exchange)
		}
	}
	return exchanges
}

func (r *Recorder) snapshot(kindOf KindOf) []recording {
	r.mu.Lock()
	recordings := make([]recording, len(r.recordings))
	for i, x := range r.recordings {
		// Redaction rewrites the copy in place, while the recording goes on.
		recordings[i] = *x
		recordings[i].Request.Header, recordings[i].Messages = x.Request.Header.Clone(), slices.Clone(x.Messages)
		if x.Response != nil {
			response := *x.Response
			response.Header, response.Chunks = response.Header.Clone(), slices.Clone(response.Chunks)
			recordings[i].Response = &response
		}
	}
	r.mu.Unlock()

	places := map[[2]string][]int{}
	for i, x := range recordings {
		key := [2]string{x.Request.Method, x.Request.URL}
		places[key] = append(places[key], i)
	}
	for key, equal := range places {
		restoreOrder(recordings, equal)
		for nth, i := range equal {
			switch x := &recordings[i]; {
			case x.Kind != card.KindOther:
			case x.Request.Header.Get("Access-Control-Request-Method") != "":
				x.Kind = card.KindPreflight
			default:
				x.Kind = kindOf(key[0], key[1], nth)
			}
		}
	}
	return recordings
}

// restoreOrder puts equal requests that arrived together back in the order the
// browser sent them, which decides who gets which answer in a replay.
func restoreOrder(recordings []recording, equal []int) {
	for len(equal) > 0 {
		n := 1
		for n < len(equal) && together(recordings[equal[0]], recordings[equal[n]]) {
			n++
		}
		group := make([]recording, n)
		for i, place := range equal[:n] {
			group[i] = recordings[place]
		}
		slices.SortStableFunc(group, func(a, b recording) int { return cmp.Compare(a.order, b.order) })
		for i, place := range equal[:n] {
			group[i].Start = recordings[place].Start
			recordings[place] = group[i]
		}
		equal = equal[n:]
	}
}

func together(first, later recording) bool {
	const withinMS = 50
	return later.Start.MS-first.Start.MS < withinMS && (first.Response == nil || later.Start.MS <= first.Response.At.MS)
}

// KeptChunks keeps the parts of a body only where the page can tell them apart.
func KeptChunks(x card.Exchange) []card.Chunk {
	chunks := x.Response.Chunks
	if x.Ending != card.EndComplete {
		return chunks
	}
	switch x.Kind {
	case card.KindFetch, card.KindXHR, card.KindEventSource:
	case card.KindDocument:
		chunks = joinChunks(chunks, documentPauseMS)
	default:
		return nil
	}
	if len(chunks) == 1 && x.End.MS-x.Response.At.MS < documentPauseMS {
		return nil
	}
	return chunks
}

func joinChunks(chunks []card.Chunk, withinMS float64) []card.Chunk {
	var joined []card.Chunk
	for _, chunk := range chunks {
		if n := len(joined); n > 0 && chunk.At.MS-joined[n-1].At.MS < withinMS {
			joined[n-1] = card.Chunk{At: chunk.At, Size: joined[n-1].Size + chunk.Size}
		} else {
			joined = append(joined, chunk)
		}
	}
	return joined
}
