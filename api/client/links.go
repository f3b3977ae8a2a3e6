package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// IsLink reports whether ref is a share link, not a file or an id.
func IsLink(ref string) bool {
	return strings.HasPrefix(ref, "http://") || strings.HasPrefix(ref, "https://")
}

var linkPath = regexp.MustCompile(`^.*?/s/[^/]+`)

// linkPage takes any address that a link leads to, such as a step's or a live stage's, back to the link.
func linkPage(link string) (*url.URL, error) {
	u, err := url.Parse(link)
	if err != nil || !IsLink(link) || !linkPath.MatchString(u.Path) {
		return nil, inputErrorf("that URL is not a share link; one looks like https://HOST/s/TOKEN")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: linkPath.FindString(u.Path)}, nil
}

// OpenLink streams the card file behind a share link. It sends no token, and
// its errors do not repeat the link, which is a secret.
func OpenLink(ctx context.Context, link string) (io.ReadCloser, error) {
	u, err := linkPage(link)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String()+"/card", nil)
	if err != nil {
		return nil, err
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, inputErrorf("the link's server %s does not answer: %w", u.Host, errors.Unwrap(err))
	}
	if res.StatusCode != http.StatusOK {
		_ = res.Body.Close()
		return nil, inputErrorf("the link's server %s answered %s; the link may have expired or been revoked, so ask for a new one", u.Host, res.Status)
	}
	return res.Body, nil
}

// OpenOwnLink is [OpenLink] for a link that this appliance made. It asks the
// appliance, whatever host the link names.
func (c *Client) OpenOwnLink(ctx context.Context, link string) (io.ReadCloser, error) {
	u, err := linkPage(link)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+"/s/"+url.PathEscape(path.Base(u.Path))+"/card", nil)
	if err != nil {
		return nil, err
	}
	res, err := c.http.Do(req)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	if res.StatusCode != http.StatusOK {
		_ = res.Body.Close()
		return nil, inputErrorf("the link has expired or been revoked, or another appliance made it; ask for a new one, or upload its card")
	}
	return res.Body, nil
}
