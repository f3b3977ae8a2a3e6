package mcpapp

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

const policyHeader = "Content-Security-Policy"

// domains is a resource's _meta.ui.csp.
type domains struct {
	Connect  []string `json:"connectDomains,omitempty"`
	Resource []string `json:"resourceDomains,omitempty"`
	Frame    []string `json:"frameDomains,omitempty"`
	BaseURI  []string `json:"baseUriDomains,omitempty"`
}

// hostSource admits no keyword, no bare scheme or *, and nothing that could start another directive.
var hostSource = regexp.MustCompile(`^(?i:(?:https?|wss?)://)?(?:\*\.)?[A-Za-z0-9][A-Za-z0-9.-]*(?::(?:\d+|\*))?(?:/[\w./%~@+-]*)?$`)

// keepValid removes and returns the entries that name no host.
func (d *domains) keepValid() (refused []string) {
	for _, list := range []*[]string{&d.Connect, &d.Resource, &d.Frame, &d.BaseURI} {
		*list = slices.DeleteFunc(*list, func(entry string) bool {
			valid := hostSource.MatchString(entry)
			if !valid {
				refused = append(refused, entry)
			}
			return !valid
		})
	}
	return refused
}

// policy is the extension's restrictive default, opened for the declared domains alone.
func (d domains) policy() string {
	resources := func(directive string) string { return strings.Join(append([]string{directive}, d.Resource...), " ") }
	only := func(list []string, otherwise string) string { return cmp.Or(strings.Join(list, " "), otherwise) }
	return strings.Join([]string{
		"default-src 'none'",
		resources("script-src 'self' 'unsafe-inline'"),
		resources("style-src 'self' 'unsafe-inline'"),
		resources("img-src 'self' data:"),
		resources("media-src 'self' data:"),
		"font-src " + only(d.Resource, "'none'"),
		"connect-src " + only(d.Connect, "'none'"),
		"frame-src " + only(d.Frame, "'none'"),
		"base-uri " + only(d.BaseURI, "'self'"),
		"object-src 'none'",
		"form-action 'none'",
	}, "; ")
}

// Confine puts the documents of an app under test under the policy that the server declares for each widget.
func (b *Bridge) Confine(app http.RoundTripper) http.RoundTripper {
	return confinedApp{app, func(address string) string {
		if w := b.widgetAt(address); w != nil {
			return w.CSP.policy()
		}
		return ""
	}}
}

// Confine puts the documents of an app under test under the policy that each widget had in the card.
func Confine(app http.RoundTripper, c *card.Card) http.RoundTripper {
	return confinedApp{app, func(address string) string {
		for _, x := range c.Exchanges {
			if x.Request.URL == address && x.Response != nil {
				return x.Response.Header.Get(policyHeader)
			}
		}
		return ""
	}}
}

type confinedApp struct {
	app      http.RoundTripper
	policyOf func(address string) string
}

func (c confinedApp) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.app.RoundTrip(request)
	if err != nil || request.Header.Get("Sec-Fetch-Dest") != "document" {
		return response, err
	}
	policy := c.policyOf(request.URL.String())
	if policy != "" && response.StatusCode == http.StatusNotFound {
		// The usual fallback would ask for the index without saying for which widget.
		index := request.Clone(request.Context())
		index.URL.Path, index.URL.RawPath = "/", ""
		_ = response.Body.Close()
		if response, err = c.app.RoundTrip(index); err != nil {
			return nil, err
		}
	}
	response.Header.Set(policyHeader, cmp.Or(policy, domains{}.policy()))
	return response, nil
}
