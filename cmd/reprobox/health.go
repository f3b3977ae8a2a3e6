package main

import (
	"context"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

func (c *cli) healthCommand() *cobra.Command {
	const patience = 20 * time.Second
	return &cobra.Command{
		Use:   "health",
		Short: "Exit 0 when a running appliance is ready, and else 1",
		Long:  "Ask the appliance at --server, or else the one that `serve` would start here, whether it is ready.\nExits 0 or 1, as a container's health check must.",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			address := c.config.Server
			if address == "" {
				address = localURL(c.config.Listen)
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), patience)
			defer cancel()
			api, err := client.New(address)
			if err == nil {
				err = api.Ready(ctx)
			}
			if err != nil {
				c.log.Line("not ready: %v", err)
				return exitFailed
			}
			c.out.Line("ready")
			return nil
		},
	}
}

// localURL is where this machine reaches a server that listens on address.
func localURL(address string) string {
	host, port, err := net.SplitHostPort(address)
	if err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + address
}
