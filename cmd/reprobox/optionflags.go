package main

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

// A pattern may hold "=" in its query, so a flag is cut where its value begins.
var (
	routeFlag   = regexp.MustCompile(`^(.+?)=(block|https?://.+|[\w.-]+:\d+(?:/.*)?)$`)
	remapFlag   = regexp.MustCompile(`^(.+)=(\d{1,9})$`)
	remapToFlag = regexp.MustCompile(`^(.+?)=((?:[A-Z]+ +)?(?:/|https?://).*)$`)
	hostPort    = regexp.MustCompile(`^[\w.-]+:\d+(/|$)`)
)

// optionFlags are the flags that change what a replayed page is told.
type optionFlags struct {
	client.Options
	routes, overlays, remaps []string
}

const patternHelp = `A PATTERN is an optional method and a path or URL, in which * is any text, such as
'POST /api/orders/*'. A flag that takes one, and --overlay, may be given several times.`

func (o *optionFlags) addFlags(cmd *cobra.Command) {
	cmd.Long += "\n\n" + patternHelp
	flags := cmd.Flags()
	flags.StringVar(&o.App, "app", "", "replay with your code, from a dev server or a build's folder (`URL|DIR`), in place of the captured code; data still comes from the card")
	flags.StringArrayVar(&o.routes, "route", nil, "send matching requests to a server of yours, or block them: `PATTERN=URL|block`")
	flags.StringArrayVar(&o.overlays, "overlay", nil, "change a recorded answer for this run. `JSON|FILE` holds an object or a list of them, each with \"pattern\" or \"exchange\", and any of \"status\", \"headers\", \"body\", \"merge\", \"patch\", \"delay_ms\" and \"drop\"")
	flags.StringArrayVar(&o.remaps, "remap", nil, "answer matching requests with exchange N from \"inspect --exchanges\": `PATTERN=N`. A second pattern may name the exchange in place of N")
	flags.StringArrayVar(&o.CodePaths, "code-path", nil, "with --app, always take requests that match this `PATTERN` from the app")
	flags.StringArrayVar(&o.DataPaths, "data-path", nil, "with --app, always take requests that match this `PATTERN` from the card")
}

// resolve joins the flags and the config into a run's options.
func (o *optionFlags) resolve(c *cli) (client.Options, error) {
	options := o.Options
	options.Match = c.config.Match
	if options.App = appAddress(c, o.App); options.App != "" {
		options.CodePaths = slices.Concat(c.config.CodePaths, o.CodePaths)
		options.DataPaths = slices.Concat(c.config.DataPaths, o.DataPaths)
	} else if len(o.CodePaths)+len(o.DataPaths) > 0 {
		return options, badInput("--code-path and --data-path say which requests go to your app, and no app is named; add --app, or leave them out")
	}
	var err error
	// A live run without an app starts the server at its own URL.
	if options.App != "" || !options.Live {
		if options.Serve, err = c.server.servesAt(options.App, "--app"); err != nil {
			return options, err
		}
	}
	for _, text := range o.routes {
		parts := routeFlag.FindStringSubmatch(text)
		if parts == nil {
			return options, badInput("--route %q: write PATTERN=URL or PATTERN=block, such as '/api/prices/*=http://localhost:4000'", text)
		}
		if hostPort.MatchString(parts[2]) {
			parts[2] = "http://" + parts[2]
		}
		options.Routes = append(options.Routes, client.Route{Pattern: parts[1], To: parts[2]})
	}
	for _, text := range o.overlays {
		overlays, err := readOverlays(c, text)
		if err != nil {
			return options, err
		}
		options.Overlays = append(options.Overlays, overlays...)
	}
	options.Remaps, err = parseRemaps(o.remaps)
	return options, err
}

// appAddress completes what --app was given: a URL, a host and port, or a folder.
func appAddress(c *cli, app string) string {
	if app == "" || strings.Contains(app, "://") {
		return app
	}
	if _, err := os.Stat(c.path(app)); err != nil && hostPort.MatchString(app) {
		return "http://" + app
	}
	return c.path(app)
}

func readOverlays(c *cli, text string) ([]client.Overlay, error) {
	source, data := "--overlay", []byte(strings.TrimSpace(text))
	if !bytes.HasPrefix(data, []byte("{")) && !bytes.HasPrefix(data, []byte("[")) {
		var err error
		source = c.path(text)
		if data, err = os.ReadFile(source); err != nil {
			return nil, badInput(`--overlay: %w; give a file, or JSON such as '{"pattern": "/api/cart", "status": 500}'`, err)
		}
	}
	var shape any
	_, err := jsonc.Decode(data, &shape)
	overlays := make([]client.Overlay, 1)
	if _, isList := shape.([]any); err == nil && isList {
		_, err = jsonc.Decode(data, &overlays)
	} else if err == nil {
		_, err = jsonc.Decode(data, &overlays[0])
	}
	if err != nil {
		return nil, badInput("%s:%w", source, err)
	}
	return overlays, nil
}

func parseRemaps(flags []string) ([]card.Remap, error) {
	var remaps []card.Remap
	for _, text := range flags {
		if parts := remapToFlag.FindStringSubmatch(text); parts != nil && (!remapFlag.MatchString(text) || !strings.Contains(parts[1], "?") || strings.Contains(parts[2], " ")) {
			remaps = append(remaps, card.Remap{Pattern: parts[1], To: parts[2]})
			continue
		}
		parts := remapFlag.FindStringSubmatch(text)
		if parts == nil {
			return nil, badInput("--remap %q: write PATTERN=N, where N is a number from `reprobox inspect CARD --exchanges`, or PATTERN=PATTERN, such as 'GET /api/basket=GET /api/cart'", text)
		}
		exchange, _ := strconv.Atoi(parts[2]) // The expression lets only digits through.
		remaps = append(remaps, card.Remap{Pattern: parts[1], Exchange: exchange})
	}
	return remaps, nil
}
