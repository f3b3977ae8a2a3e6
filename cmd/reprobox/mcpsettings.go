package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

func mcpSettingsCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "settings",
		Short: "Show or change what agents may do",
		Long: `Show or change what agents may do. Turn a setting off with =false; that also closes the
browsers in which agents are using it.`,
		Example: "  reprobox mcp settings --capture=false\n  reprobox mcp settings --save-unasked",
		Args:    takes(0, 0),
	}
	flags := cmd.Flags()
	flags.Bool("capture", false, "let agents use the real app and record it")
	flags.Bool("replay-control", false, "let agents open a replay and click and type in it")
	flags.Bool("save-unasked", false, "tell agents to save a reproduction without asking")
	given := func(name string) *bool {
		if value, _ := flags.GetBool(name); flags.Changed(name) {
			return &value
		}
		return nil
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, _ []string) (err error) {
		var settings client.AgentSettings
		change := client.AgentSettingsChange{Capture: given("capture"), ReplayControl: given("replay-control"), SaveUnasked: given("save-unasked")}
		if change == (client.AgentSettingsChange{}) {
			settings, err = api.GetAgentSettings(ctx)
		} else {
			settings, err = api.ChangeAgentSettings(ctx, change)
		}
		if err != nil {
			return err
		}
		return c.print(settings, func() {
			words := map[bool]string{true: "on", false: "off"}
			c.out.Line("capture         %s", words[settings.Capture])
			c.out.Line("replay-control  %s", words[settings.ReplayControl])
			c.out.Line("save-unasked    %s", words[settings.SaveUnasked])
		})
	})
	c.addJSONFlag(cmd)
	return cmd
}
