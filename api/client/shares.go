package client

import (
	"context"
	"path"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// Links to cards, and to the appliance's own pages.
type (
	Share        = model.Share
	ShareRequest = model.ShareRequest
	SignIn       = model.SignIn
)

// CreateShare makes a link to one revision of a card. Only this answer holds its URL.
func (c *Client) CreateShare(ctx context.Context, cardID string, req ShareRequest) (Share, error) {
	return decode[Share](c.rest.CreateShare(ctx, cardID, req))
}

// ListShares returns the links to every revision of a card, or all links when cardID is empty.
func (c *Client) ListShares(ctx context.Context, cardID string) ([]Share, error) {
	list, err := decode[model.ShareList](c.rest.ListShares(ctx, &rest.ListSharesParams{Card: cardID}))
	return list.Shares, err
}

// RevokeShare ends a link and closes its stages. It takes the link's id or its URL.
func (c *Client) RevokeShare(ctx context.Context, id string) error {
	if page, err := linkPage(id); err == nil {
		_, id = model.HashLinkToken(path.Base(page.Path))
	}
	return discard(c.rest.RevokeShare(ctx, id))
}

// SignInLink returns a link that signs one browser in with this client's token,
// and then shows the page at the path next.
func (c *Client) SignInLink(ctx context.Context, next string) (SignIn, error) {
	return decode[SignIn](c.rest.CreateSignIn(ctx, model.SignInRequest{Next: next}))
}
