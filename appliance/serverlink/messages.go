package serverlink

import (
	"strings"
	"time"
)

// What the appliance asks of the caller. All but PathPass take and give JSON, or
// fail with a [Failure].
const (
	// PathReserve takes a [Reservation], and waits until no other run has the port.
	PathReserve = "/reserve"
	// PathStart takes a [Start], and waits until the server listens.
	PathStart = "/start"
	// PathReport takes whether the server is suspected to be ending, and gives a [Report].
	PathReport = "/report"
	// PathPass sends the call that HeaderTicket names to its real backend. The
	// caller keeps the address, so the appliance reaches nothing of its own choice.
	PathPass = "/pass"
)

// PathCall is where the caller sends the server's calls.
const PathCall = "/call"

// The headers that go with a call.
const (
	// HeaderURL is the address that the server asked for.
	HeaderURL    = "Reprobox-Url"
	HeaderTicket = "Reprobox-Ticket"
	// HeaderCause is the method and path of the request that a Node server was answering.
	HeaderCause = "Reprobox-Cause"
	// HeaderMinted holds a Node server's latest clock readings and random values, as JSON.
	HeaderMinted = "Reprobox-Minted"
	// HeaderFailure, on an answer of PathPass, says why the backend gave none.
	HeaderFailure = "Reprobox-Failure"
)

// HeaderTime, on a request to the server, is the page's clock in milliseconds since 1970.
const HeaderTime = "Reprobox-Time"

// Reservation names where the server will listen.
type Reservation struct {
	URL string `json:"url"`
	// Open is set for a stage that stays open until somebody closes it. Others are refused, not kept waiting.
	Open bool `json:"open,omitempty"`
}

// Start says in what world the server runs.
type Start struct {
	// Sealed is set in a replay: the server may reach nothing but the link.
	Sealed bool   `json:"sealed,omitempty"`
	Seed   string `json:"seed"`
	// Time is where a sealed server's clock starts.
	Time time.Time `json:"time,omitzero"`
}

// Report is how the server stands.
type Report struct {
	// Attached says how its calls come to the link.
	Attached string `json:"attached"`
	// Watched is set when a preload notes every connection that goes another way.
	Watched bool `json:"watched,omitempty"`
	// Output is the end of what it printed.
	Output string `json:"output,omitempty"`
	// Exit is set once it has ended by itself.
	Exit string `json:"exit,omitempty"`
	// Outside lists the connections and database files that it opened past the link, or tried to.
	Outside []Outside `json:"outside,omitempty"`
}

// Outside is something that a card cannot hold.
type Outside struct {
	// Name is a host and port, or a file.
	Name string `json:"name"`
	// NotHTTP is set when it is known to be a database or the like, which no proxy could have taken.
	NotHTTP bool `json:"not_http,omitempty"`
	// Refused is set when the server did not get it.
	Refused bool `json:"refused,omitempty"`
}

// Failure is why the caller could not do what was asked.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Output  string `json:"output,omitempty"`
}

func (f *Failure) Error() string {
	if f.Output == "" {
		return f.Message
	}
	return f.Message + "\nIts output ends:\n" + f.Output
}

// LastLines is as much of an output as a [Failure] shows.
func LastLines(output string) string {
	const shown = 20
	lines := strings.Split(output, "\n")
	return strings.Join(lines[max(0, len(lines)-shown):], "\n")
}
