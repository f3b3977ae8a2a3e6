package client

import (
	"context"

	"github.com/reprobox/reprobox/appliance/model"
)

// What agents may do.
type (
	AgentSettings       = model.AgentSettings
	AgentSettingsChange = model.AgentSettingsChange
)

// CodeAgentForbidden is the code of a stage that the agent settings refuse.
const CodeAgentForbidden = model.CodeAgentForbidden

// GetAgentSettings returns what agents may do.
func (c *Client) GetAgentSettings(ctx context.Context) (AgentSettings, error) {
	return decode[AgentSettings](c.rest.GetAgentSettings(ctx))
}

// ChangeAgentSettings changes the settings that change names, and closes the
// stages that agents may no longer have.
func (c *Client) ChangeAgentSettings(ctx context.Context, change AgentSettingsChange) (AgentSettings, error) {
	return decode[AgentSettings](c.rest.ChangeAgentSettings(ctx, change))
}
