package main

import (
	"context"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

func healthCommand(c *cli) *cobra.Command {
	const patience = 20 * time.Second
	return &cobra.Command{
		Use:   "health",
		Short: "Check whether a server is ready",
		Long: `Check whether the server at --server is ready, or else the one at this machine's listen
address. Exits 0 when it is and 1 when it is not, as a container's health check must.`,
		Args: takes(0, 0),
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
