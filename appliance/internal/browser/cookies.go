package browser

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Cookies lists the context's cookies.
func (c *Context) Cookies(ctx context.Context) ([]card.Cookie, error) {
	jar, err := send(c.process.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: c.id}).wait(ctx)
	var cookies []card.Cookie
	for _, k := range jar.Cookies {
		cookie := card.Cookie{
			Name: k.Name, Value: k.Value, Domain: k.Domain, Path: k.Path, Expires: max(0, k.Expires),
			HTTPOnly: k.HTTPOnly, Secure: k.Secure, SameSite: string(k.SameSite),
		}
		if k.PartitionKey != nil {
			cookie.PartitionSite, cookie.CrossSiteAncestor = k.PartitionKey.TopLevelSite, k.PartitionKey.HasCrossSiteAncestor
		}
		cookies = append(cookies, cookie)
	}
	slices.SortStableFunc(cookies, func(a, b card.Cookie) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Name, b.Name))
	})
	return cookies, err
}

// SetCookie stores one cookie.
func (c *Context) SetCookie(ctx context.Context, k card.Cookie) error {
	cookie := &network.CookieParam{
		Name: k.Name, Value: k.Value, Path: cmp.Or(k.Path, "/"), Secure: k.Secure, HTTPOnly: k.HTTPOnly,
		SameSite: network.CookieSameSite(k.SameSite), Expires: cdp.TimeSinceEpoch(k.Expires),
	}
	// Only a URL makes a host-only cookie, which __Host- demands.
	switch {
	case strings.HasPrefix(k.Domain, "."):
		cookie.Domain = k.Domain
	case k.Secure:
		cookie.URL = "https://" + k.Domain + "/"
	default:
		cookie.URL = "http://" + k.Domain + "/"
	}
	if k.PartitionSite != "" {
		cookie.PartitionKey = &network.CookiePartitionKey{TopLevelSite: k.PartitionSite, HasCrossSiteAncestor: k.CrossSiteAncestor}
	}
	return send(c.process.root, storage.SetCookies, storage.SetCookiesParams{Cookies: []*network.CookieParam{cookie}, BrowserContextID: c.id}).finish(ctx)
}
