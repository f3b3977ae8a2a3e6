package mcpapp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Exchange is one request of the host page to the server, as the page or a card tells it.
type Exchange struct {
	URL     string `json:"url"`
	Request string `json:"request"`
	Ended   bool   `json:"ended"`
	// Status is 0 when no answer came.
	Status   int    `json:"status"`
	Response string `json:"response"`
	// Widget is the answer's widgetHeader.
	Widget string `json:"widget"`
}

// subject is what an address asks the server for. The list of tools is the host's own business, and has no kind.
func subject(address string) (kind evidence.CallKind, name string) {
	u, err := url.Parse(address)
	if err != nil || u.Host != hostName {
		return "", ""
	}
	switch tool, isTool := strings.CutPrefix(u.Path, toolsPath+"/"); {
	case isTool:
		return evidence.ToolCall, tool
	case u.Path == resourcesPath:
		return evidence.ResourceCall, u.Query().Get("uri")
	case u.Path == widgetsPath:
		return evidence.WidgetCall, u.Query().Get("uri")
	}
	return "", ""
}

// ReachesWidget reports whether a change to one of a card's answers tests the
// widget and not the host. When a step's own call fails, no widget is drawn.
func ReachesWidget(c *card.Card, exchange int, failed bool) bool {
	x := c.Exchanges[exchange]
	if c.MCP == nil || !strings.HasPrefix(x.Request.URL, HostURL) {
		return true
	}
	kind, name := subject(x.Request.URL)
	if n := x.Start.Step; n > 0 && n <= len(c.Journey) && name == c.Journey[n-1].Tool+c.Journey[n-1].URI {
		return kind == evidence.ToolCall && !failed
	}
	return kind == evidence.ToolCall || kind == evidence.ResourceCall
}

// Name is the tool or the URI that the exchange is about.
func (x Exchange) Name() string {
	_, name := subject(x.URL)
	return name
}

// Describe names the exchange in an error.
func (x Exchange) Describe() string {
	if kind, name := subject(x.URL); kind != "" {
		return fmt.Sprintf("%s %s", kind, name)
	}
	return "the list of tools"
}

// Failure is nil unless the bridge says that the server failed.
func (x Exchange) Failure() *Failure {
	var failure Failure
	if x.Status != http.StatusBadGateway || json.Unmarshal([]byte(x.Response), &failure) != nil || failure.Code == "" {
		return nil
	}
	return &failure
}

// Call is false for an exchange that is no call.
func (x Exchange) Call(step int) (evidence.Call, bool) {
	call := evidence.Call{Step: step, Arguments: compact(x.Request)}
	call.Kind, call.Name = subject(x.URL)
	call.Widget, _ = url.PathUnescape(x.Widget)
	var answer struct {
		IsError bool
		Code    any
		Message string
	}
	_ = json.Unmarshal([]byte(x.Response), &answer) // An overlay may have put anything there.
	switch {
	case x.Status == http.StatusOK:
		call.OK, call.Result = !answer.IsError, compact(x.Response)
	case x.Status == 0:
		call.Error = "no answer"
	case answer.Code == nil:
		call.Error = fmt.Sprint("status ", x.Status)
	default:
		call.Error = fmt.Sprintf("%v: %s", answer.Code, answer.Message)
	}
	return call, call.Kind != ""
}

func compact(text string) json.RawMessage {
	var out bytes.Buffer
	if json.Compact(&out, []byte(text)) != nil {
		return nil
	}
	return out.Bytes()
}

// Cause is the step that set off what happened in step n: the last one that acted.
func Cause(journey []card.Step, n int) int {
	for n > 0 && n <= len(journey) && journey[n-1].Action.Watches() {
		n--
	}
	return n
}

// RecordedCalls lists the calls that a card holds.
func RecordedCalls(c *card.Card, blobs card.Blobs) ([]evidence.Call, error) {
	if c.MCP == nil {
		return nil, nil
	}
	var calls []evidence.Call
	for _, recorded := range c.Exchanges {
		if kind, _ := subject(recorded.Request.URL); kind == "" {
			continue
		}
		request, err := card.ReadBlob(blobs, recorded.Request.Body)
		if err != nil {
			return nil, err
		}
		x := Exchange{URL: recorded.Request.URL, Request: string(request)}
		if r := recorded.Response; r != nil && recorded.Ending == card.EndComplete {
			response, err := card.ReadBlob(blobs, r.Body)
			if err != nil {
				return nil, err
			}
			x.Status, x.Response, x.Widget = r.Status, string(response), r.Header.Get(widgetHeader)
		}
		call, _ := x.Call(Cause(c.Journey, recorded.Start.Step))
		calls = append(calls, call)
	}
	return calls, nil
}
