package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
)

// Credentials and profiles. Their content never leaves the appliance.
type (
	CredentialRequest = model.CredentialRequest
	SecretStatus      = model.SecretStatus
)

// SetCredential stores text for fill steps to name.
func (c *Client) SetCredential(ctx context.Context, name string, req CredentialRequest) (SecretStatus, error) {
	return decode[SecretStatus](c.rest.SetCredential(ctx, name, req))
}

// ListCredentials returns the status of every credential.
func (c *Client) ListCredentials(ctx context.Context) ([]SecretStatus, error) {
	list, err := decode[model.SecretList](c.rest.ListCredentials(ctx))
	return list.Items, err
}

// DeleteCredential deletes a credential.
func (c *Client) DeleteCredential(ctx context.Context, name string) error {
	return discard(c.rest.DeleteCredential(ctx, name))
}

// ListProfiles returns the status of every browser profile.
func (c *Client) ListProfiles(ctx context.Context) ([]SecretStatus, error) {
	list, err := decode[model.SecretList](c.rest.ListProfiles(ctx))
	return list.Items, err
}

// DeleteProfile deletes a browser profile.
func (c *Client) DeleteProfile(ctx context.Context, name string) error {
	return discard(c.rest.DeleteProfile(ctx, name))
}
