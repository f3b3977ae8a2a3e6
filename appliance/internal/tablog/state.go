package tablog

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// state gathers what the browser remembered, before the recording and at its end.
type state struct {
	// origins holds the storage of each as its first document began.
	origins     []card.OriginState
	limitations []card.Limitation
	told        card.Environment
	lastAt      float64
	last        struct {
		View    *card.State
		Origins []card.OriginState
		Cookies []cookie
		Picture []byte
	}
}

// cookie is one as DevTools tells it.
type cookie struct {
	Name, Value, Domain, Path, SameSite string
	Expires                             float64
	HTTPOnly, Secure                    bool
	PartitionKey                        struct {
		TopLevelSite         string
		HasCrossSiteAncestor bool
	}
}

func (k cookie) isSame(other cookie) bool {
	return k.Name == other.Name && k.Domain == other.Domain && k.Path == other.Path && k.PartitionKey == other.PartitionKey
}

func cookiesOf(told []cookie) (cookies []card.Cookie) {
	for _, k := range told {
		cookies = append(cookies, card.Cookie{
			Name: k.Name, Value: k.Value, Domain: k.Domain, Path: k.Path, Expires: max(0, k.Expires), HTTPOnly: k.HTTPOnly, Secure: k.Secure, SameSite: k.SameSite,
			PartitionSite: k.PartitionKey.TopLevelSite, CrossSiteAncestor: k.PartitionKey.HasCrossSiteAncestor,
		})
	}
	return cookies
}

// take keeps the viewport that the first step met: Chrome's own bar changes it as a recording starts.
func (s *state) take(n notice, hasSteps bool) {
	if n.Environment != nil && (!hasSteps || s.told.UserAgent == "") {
		s.told = *n.Environment
	}
	if n.Storage != nil {
		s.origins, s.limitations = withOrigins(s.origins, *n.Storage), append(s.limitations, n.Limitations...)
	}
}

// withOrigins adds those that are new.
func withOrigins(origins []card.OriginState, more ...card.OriginState) []card.OriginState {
	for _, state := range more {
		if card.CheckURL(state.Origin) == nil && !slices.ContainsFunc(origins, func(known card.OriginState) bool { return known.Origin == state.Origin }) {
			origins = append(origins, state)
		}
	}
	return origins
}

func (s *state) environment() card.Environment {
	const smallest, largest = 320, 7680
	e := s.told.OrDefault()
	e.Viewport.Width, e.Viewport.Height = min(max(e.Viewport.Width, smallest), largest), min(max(e.Viewport.Height, smallest), largest)
	return e
}

func (s *state) fill(c *card.Card, carried []cookie, startMS float64, blobs card.BlobStore) (err error) {
	for _, l := range s.limitations {
		addLimitation(c, card.Limitation{Code: l.Code, Detail: l.Detail})
	}
	isEmpty := func(o card.OriginState) bool { return len(o.Local)+len(o.Session)+len(o.Databases) == 0 }
	if origins := slices.DeleteFunc(s.origins, isEmpty); len(origins)+len(carried) > 0 {
		c.Initial = &card.State{Cookies: cookiesOf(carried), Origins: origins}
	}
	if c.Final = s.last.View; c.Final == nil {
		return nil // The tab was closed.
	}
	c.Final.AtMS, c.Final.Cookies, c.Final.Origins = s.lastAt-startMS, cookiesOf(s.last.Cookies), slices.DeleteFunc(withOrigins(nil, s.last.Origins...), isEmpty)
	c.Picture, err = card.PutBytes(blobs, s.last.Picture)
	return err
}
