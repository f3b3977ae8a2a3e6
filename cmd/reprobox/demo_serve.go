package main

import (
	"cmp"
	"context"

	"github.com/reprobox/reprobox/api/client"
)

// demoAndShare ends the demo with a link. Unless a server is named, it is that
// server itself until it is interrupted.
func demoAndShare(ctx context.Context, c *cli, listen, dir string) error {
	named := c.config.Server != ""
	play := func(api *client.Client) error {
		id, err := playDemo(ctx, c, api, dir)
		if err != nil {
			return err
		}
		link, err := api.CreateShare(ctx, id, client.ShareRequest{})
		if err != nil {
			return err
		}
		c.out.Line("\n4. Share. This link opens the bug, live, in any browser.")
		if !named {
			c.out.Line("   It works while this command runs; Ctrl-C ends it.")
		}
		c.out.Line("%s", link.URL)
		return nil
	}
	if !named {
		c.config.LogLevel = cmp.Or(c.config.LogLevel, "warn") // A line for each request would bury the link.
		return serve(ctx, c, cmp.Or(listen, c.config.Listen), play)
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	return play(api)
}
