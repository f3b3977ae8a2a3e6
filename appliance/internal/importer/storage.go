package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/card/jsonc"
	"github.com/reprobox/reprobox/internal/weburl"
)

// jsonCookie is a cookie as HAR, Playwright, Puppeteer, Selenium and browser extensions write it.
type jsonCookie struct {
	Name           text            `json:"name"`
	Value          text            `json:"value"`
	Domain         string          `json:"domain,omitempty"`
	Path           string          `json:"path,omitempty"`
	URL            string          `json:"url,omitempty"`
	Expires        text            `json:"expires,omitempty"`
	ExpirationDate text            `json:"expirationDate,omitempty"`
	Expiry         text            `json:"expiry,omitempty"`
	HostOnly       *bool           `json:"hostOnly,omitempty"`
	HTTPOnly       bool            `json:"httpOnly,omitempty"`
	Secure         bool            `json:"secure,omitempty"`
	SameSite       text            `json:"sameSite,omitempty"`
	PartitionKey   json.RawMessage `json:"partitionKey,omitempty"`
	CrossSite      bool            `json:"_crHasCrossSiteAncestor,omitempty"`
}

func (j jsonCookie) cookie() card.Cookie {
	c := card.Cookie{
		Name: string(j.Name), Value: string(j.Value), Domain: strings.ToLower(j.Domain), Path: cmp.Or(j.Path, "/"),
		HTTPOnly: j.HTTPOnly, Secure: j.Secure, Expires: expiry(string(cmp.Or(j.Expires, j.ExpirationDate, j.Expiry))),
		SameSite: map[string]string{"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}[strings.ToLower(string(j.SameSite))],
	}
	if u, err := url.Parse(j.URL); err == nil && c.Domain == "" {
		c.Domain = u.Hostname()
	}
	if j.HostOnly != nil && c.Domain != "" {
		if c.Domain = strings.TrimPrefix(c.Domain, "."); !*j.HostOnly {
			c.Domain = "." + c.Domain
		}
	}
	if c.SameSite == "None" && !c.Secure { // Firefox's default, which Chromium would refuse
		c.SameSite = ""
	}
	var key struct {
		TopLevelSite         string
		HasCrossSiteAncestor bool
	}
	if json.Unmarshal(j.PartitionKey, &c.PartitionSite) != nil && json.Unmarshal(j.PartitionKey, &key) == nil {
		c.PartitionSite = key.TopLevelSite
	}
	c.CrossSiteAncestor = key.HasCrossSiteAncestor || j.CrossSite
	return c
}

// expiry reads seconds or milliseconds since 1970, or a date; 0 is a session cookie.
func expiry(value string) float64 {
	const firstMilliseconds = 1e12
	var seconds number
	if _ = seconds.UnmarshalJSON([]byte(value)); seconds >= firstMilliseconds {
		seconds /= 1000
	}
	if date := parseTime(value); !date.IsZero() {
		return float64(date.Unix())
	}
	return max(float64(seconds), 0)
}

type storageState struct {
	Cookies []jsonCookie    `json:"cookies"`
	Origins []storageOrigin `json:"origins"`
}

type storageOrigin struct {
	Origin  string            `json:"origin"`
	Local   []card.Item       `json:"localStorage"`
	Session []card.Item       `json:"sessionStorage,omitempty"`
	Indexed []storageDatabase `json:"indexedDB,omitempty"`
}

const storageFix = "give a Playwright storage state, a JSON list of cookies, or a cookies.txt"

// Storage reads a Playwright storage state, a JSON list of cookies or a
// Netscape cookies.txt, and lists what it left out.
func Storage(data []byte) (*card.State, []string, error) {
	var saved storageState
	var err error
	switch data = jsonc.Text(data); {
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")):
		err = decodeLoosely(data, &saved.Cookies)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		err = decodeLoosely(data, &saved)
	default:
		saved.Cookies, err = cookieLines(string(data))
	}
	if err == nil && saved.Cookies == nil && saved.Origins == nil {
		err = errors.New("it has no cookies and no origins")
	}
	if err != nil {
		return nil, nil, &card.Error{Code: CodeStorage, Cause: "the file is not a saved state: " + err.Error(), Fix: storageFix}
	}
	state := &card.State{}
	var w warnings
	for i, j := range saved.Cookies {
		if cookie := j.cookie(); cookie.Name == "" || cookie.Domain == "" {
			w.add("cookie %d is left out: it needs a name and a domain", i+1)
		} else {
			state.Cookies = append(state.Cookies, cookie)
		}
	}
	for _, o := range saved.Origins {
		if card.CheckURL(o.Origin) != nil {
			w.add("the storage of %s is left out: that is not an http origin", quote(o.Origin))
			continue
		}
		origin := card.OriginState{Origin: weburl.Origin(o.Origin), Local: o.Local, Session: o.Session}
		for _, db := range o.Indexed {
			origin.Databases = append(origin.Databases, db.database(&w))
		}
		state.Origins = append(state.Origins, origin)
	}
	return state, w.all(), nil
}

// decodeLoosely takes comments and fields that it does not know, and says where JSON is broken.
func decodeLoosely(data []byte, target any) error {
	standard, err := hujson.Standardize(bytes.Clone(data))
	if err != nil {
		// The parser's own words may quote a value, which may be a secret.
		place, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ":")
		return fmt.Errorf("its JSON is broken or cut off at %s", place)
	}
	err = json.Unmarshal(standard, target)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "its content"), wrong.Value)
	}
	return err
}

func cookieLines(file string) ([]jsonCookie, error) {
	var cookies []jsonCookie
	for i, line := range strings.Split(file, "\n") {
		line, httpOnly := strings.CutPrefix(line, "#HttpOnly_")
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
			continue
		}
		const fieldsWithoutValue = 6
		f := strings.Split(line, "\t")
		if len(f) < fieldsWithoutValue {
			return nil, fmt.Errorf("it is not JSON, and line %d is not a cookie's seven fields with tabs between", i+1)
		}
		subdomains, _ := strconv.ParseBool(f[1])
		secure, _ := strconv.ParseBool(f[3])
		cookies = append(cookies, jsonCookie{
			Domain: f[0], HostOnly: new(!subdomains), Path: f[2], Secure: secure, Expires: text(f[4]),
			Name: text(f[5]), Value: text(strings.Join(f[6:], "\t")), HTTPOnly: httpOnly,
		})
	}
	return cookies, nil
}

type playwrightCookie struct {
	Name         string  `json:"name"`
	Value        string  `json:"value"`
	Domain       string  `json:"domain"`
	Path         string  `json:"path"`
	Expires      float64 `json:"expires"`
	HTTPOnly     bool    `json:"httpOnly"`
	Secure       bool    `json:"secure"`
	SameSite     string  `json:"sameSite"`
	PartitionKey string  `json:"partitionKey,omitempty"`
	CrossSite    bool    `json:"_crHasCrossSiteAncestor,omitempty"`
}

// ExportStorage writes a state, which may be nil, as a Playwright storage
// state, and lists what that cannot hold. Every cookie becomes a session
// cookie, because Playwright would drop one that has expired since the capture.
// Session storage is written as "sessionStorage", which Playwright ignores.
func ExportStorage(out io.Writer, state *card.State) ([]string, error) {
	saved := struct {
		Cookies []playwrightCookie `json:"cookies"`
		Origins []storageOrigin    `json:"origins"`
	}{[]playwrightCookie{}, []storageOrigin{}}
	state = cmp.Or(state, &card.State{})
	for _, c := range state.Cookies {
		saved.Cookies = append(saved.Cookies, playwrightCookie{
			c.Name, c.Value, c.Domain, cmp.Or(c.Path, "/"), -1, c.HTTPOnly, c.Secure, cmp.Or(c.SameSite, "Lax"), c.PartitionSite, c.CrossSiteAncestor,
		})
	}
	var w warnings
	for _, o := range state.Origins {
		origin := storageOrigin{Origin: o.Origin, Local: append([]card.Item{}, o.Local...), Session: o.Session}
		for _, db := range o.Databases {
			origin.Indexed = append(origin.Indexed, exportDatabase(db, &w))
		}
		saved.Origins = append(saved.Origins, origin)
	}
	return w.all(), newEncoder(out, "").Encode(saved)
}

func newEncoder(out io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	return encoder
}
