package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/cardstore/card"
)

// buildVersion is set by the linker: -X main.buildVersion=v1.2.3.
var buildVersion string

func version() string {
	if buildVersion != "" {
		return buildVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:         "version",
		Short:       "Print the version",
		Args:        takes(0, 0),
		Annotations: map[string]string{withoutConfig: "yes"},
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return c.print(map[string]any{"version": version(), "card_format": card.Format, "go": runtime.Version(), "platform": platform}, func() {
				c.out.Line("reprobox %s (card format %v, %s, %s)", version(), card.Format, runtime.Version(), platform)
			})
		},
	}
	c.addJSONFlag(cmd)
	return cmd
}
