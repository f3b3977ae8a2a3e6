package main

import (
	"strings"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/config"
)

// checkFleet refuses a role unless the node shares with the others all that it must.
func checkFleet(s config.Config) error {
	if err := config.CheckRole(s.Role); err != nil {
		return badInput("--role: %w", err)
	}
	var missing []string
	for _, setting := range []struct {
		variable string
		lacking  bool
	}{
		{"REPROBOX_NATS_URL", s.NATSURL == ""},
		{"REPROBOX_S3_ENDPOINT", s.S3.Endpoint == ""},
		{"REPROBOX_SECRET_KEY", s.SecretKey == ""},
		{"REPROBOX_TOKEN", s.Token == "" && s.Role == string(appliance.RoleAPI)},
	} {
		if setting.lacking {
			missing = append(missing, setting.variable)
		}
	}
	if s.Role != "" && len(missing) > 0 {
		return badInput("the role %s is part of a fleet, whose nodes share a queue, a store and their secrets; set %s to the same on every node", s.Role, strings.Join(missing, ", "))
	}
	return nil
}
