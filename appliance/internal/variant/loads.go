package variant

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

const (
	// largestBody bounds the bodies that are read as JSON.
	largestBody  = 8 << 20
	longestLabel = 100
)

// load is an exchange that gave the page data in the plain run.
type load struct {
	index    int
	exchange *card.Exchange
	url      string
	// label names the request, and endpoint does so without the query.
	label, endpoint string
	// asked is equal for equal requests.
	asked string
	// body is that of the answer, or of the earlier one that a 304 confirms.
	body           *card.Blob
	status         int
	isWrite        bool
	step           int
	startMS, endMS float64
}

// loadsOf lists loads in the order the page sent them.
func loadsOf(in Input) ([]load, error) {
	var loads []load
	used := map[int]bool{}
	for _, r := range in.Plain.Requests {
		isData := r.Kind == card.KindFetch || r.Kind == card.KindXHR || r.Kind == card.KindServer
		if !isData || r.From != evidence.FromCard || r.Exchange == nil || r.EndMS == nil || r.Failed || r.Status/100 == 3 && r.Status != http.StatusNotModified || used[*r.Exchange] {
			continue
		}
		used[*r.Exchange] = true
		x := &in.Card.Exchanges[*r.Exchange]
		l := load{index: *r.Exchange, exchange: x, url: x.Request.URL, status: r.Status, step: r.Step, startMS: r.StartMS, endMS: *r.EndMS}
		l.body = bodyOf(in.Card.Exchanges[:l.index+1])
		if err := l.name(in); err != nil {
			return nil, err
		}
		loads = append(loads, l)
	}
	return loads, nil
}

// bodyOf finds the body with which the last of the exchanges answers.
func bodyOf(exchanges []card.Exchange) *card.Blob {
	address := exchanges[len(exchanges)-1].Request.URL
	for _, x := range slices.Backward(exchanges) {
		if x.Request.URL == address && x.Response != nil && (x.Response.Status != http.StatusNotModified || x.Response.Body != nil) {
			return x.Response.Body
		}
	}
	return nil
}

var graphQLOperation = regexp.MustCompile(`^\s*(?:(query|mutation)\b\s*(\w*)|\{)`)

func (l *load) name(in Input) error {
	request := l.exchange.Request
	u, err := weburl.Parse(request.URL)
	if err != nil {
		return err
	}
	l.endpoint = request.Method + " " + u.Host + u.Path
	if u.Scheme+"://"+u.Host == in.Card.Origin {
		l.endpoint = request.Method + " " + u.Path
	}
	l.label, l.asked = l.endpoint, request.Method+" "+l.unminted(request.URL)
	if u.RawQuery != "" {
		l.label += "?" + l.unminted(u.RawQuery)
	}
	l.isWrite = !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method)
	if request.Body != nil && request.Body.Size <= largestBody {
		body, err := card.ReadBlob(in.Bodies, request.Body)
		if err != nil {
			return err
		}
		l.asked += " " + l.unminted(string(body))
		var call struct{ OperationName, Query string }
		_ = json.Unmarshal(body, &call) // Any other body is no GraphQL.
		if parts := graphQLOperation.FindStringSubmatch(call.Query); parts != nil {
			operation := " " + cmp.Or(call.OperationName, parts[2], "query")
			l.label, l.endpoint, l.isWrite = l.label+operation, l.endpoint+operation, parts[1] == "mutation"
		}
	}
	if runes := []rune(l.label); len(runes) > longestLabel {
		l.label = string(runes[:longestLabel]) + "…"
	}
	return nil
}

// unminted leaves out what the page made from its clock or by chance: a cache buster asks nothing else.
func (l load) unminted(text string) string {
	for _, value := range l.exchange.Minted {
		text = strings.NewReplacer(value, "*", url.QueryEscape(value), "*").Replace(text)
	}
	return text
}

func (l load) sameAnswer(other load) bool {
	return l.status == other.status && (l.body == other.body || l.body != nil && other.body != nil && *l.body == *other.body)
}

// answer is the loads that asked the same and were told the same. They change
// together, or else the second of React's two reads would undo the first.
type answer struct {
	load
	exchanges []int
}

func answersOf(loads []load) []answer {
	return merged(loads, func(a answer, l load) bool { return a.asked == l.asked && a.sameAnswer(l) })
}

func merged(loads []load, belongs func(answer, load) bool) []answer {
	var answers []answer
	for _, l := range loads {
		if i := slices.IndexFunc(answers, func(a answer) bool { return belongs(a, l) }); i >= 0 {
			answers[i].exchanges, answers[i].endMS = append(answers[i].exchanges, l.index), max(answers[i].endMS, l.endMS)
		} else {
			answers = append(answers, answer{l, []int{l.index}})
		}
	}
	return answers
}

// document returns the answer's body if that is a JSON object or list, whatever its Content-Type says.
func (a answer) document(bodies card.Blobs) (any, bool) {
	if a.body == nil || a.body.Size > largestBody || a.status >= http.StatusBadRequest {
		return nil, false
	}
	data, err := card.ReadBlob(bodies, a.body)
	if err != nil || !json.Valid(data) {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var document any
	_ = decoder.Decode(&document) // It is valid.
	switch document.(type) {
	case map[string]any, []any:
		return document, true
	}
	return nil, false
}
