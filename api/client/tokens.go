package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
)

// Named tokens.
type (
	Token        = model.Token
	TokenRequest = model.TokenRequest
	Role         = model.Role
)

// The roles of a token.
const (
	RoleRecord = model.RoleRecord
	RoleRead   = model.RoleRead
	RoleRun    = model.RoleRun
	RoleAdmin  = model.RoleAdmin
)

// CreateToken makes a named token. Its Secret is told only here.
func (c *Client) CreateToken(ctx context.Context, req TokenRequest) (Token, error) {
	return decode[Token](c.rest.CreateToken(ctx, req))
}

// ListTokens returns the named tokens, without their secrets.
func (c *Client) ListTokens(ctx context.Context) ([]Token, error) {
	list, err := decode[model.TokenList](c.rest.ListTokens(ctx))
	return list.Tokens, err
}

// RevokeToken ends a named token at once.
func (c *Client) RevokeToken(ctx context.Context, name string) error {
	return discard(c.rest.RevokeToken(ctx, name))
}
