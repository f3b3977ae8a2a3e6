package main

import (
	"context"
	"fmt"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
)

// rescueTime bounds keeping an interrupted recording as a draft, which replays it once.
const rescueTime = 2 * time.Minute

type recordFlags struct {
	out       outFile
	backend   backendFlags
	scenario  card.Scenario
	viewport  string
	noBrowser bool
}

func recordCommand(c *cli) *cobra.Command {
	var f recordFlags
	cmd := &cobra.Command{
		Use:   "record URL -o FILE.card",
		Short: "Use an app in your browser, and keep what you did as a card",
		Long: `Use an app in your browser, and keep what you did as a card.

The command opens a page that shows the app live. Make the bug happen there, add a check
for what should happen, and save. localhost means this machine, also with --server.

If you interrupt the command or close its terminal, the recording is kept for
"reprobox draft save". Exits 2 if you discard it.`,
		Example: `  reprobox record http://localhost:5173 -o checkout.card
  reprobox record http://localhost:5173 -o phone.card --viewport 390x844 --scale 3 --touch --mobile`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.scenario.URL = args[0]
			ctx := cmd.Context()
			// Under nohup the command is meant to outlive its terminal.
			if !signal.Ignored(syscall.SIGHUP) {
				var stop context.CancelFunc
				ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
				defer stop()
			}
			return record(ctx, c, &f)
		},
	}
	f.out.addFlags(cmd, "write the card to this `file`; it is kept in the store either way")
	flags := cmd.Flags()
	flags.StringSliceVar(&f.backend.allowHosts, "allow-host", nil, "also let the browser open pages on this `host`; *.example.com allows its subdomains")
	flags.StringVar(&f.backend.profile, "profile", "", "start with the cookies and storage saved under this `name`, and save them again afterwards")
	flags.StringVar(&f.scenario.Name, "name", "", "suggest this `name` for the card")
	flags.StringVar(&f.viewport, "viewport", "1280x720", "the page's size, as `WIDTHxHEIGHT`")
	flags.Float64Var(&f.scenario.Device.Scale, "scale", 0, "the screen's pixel `ratio`, such as 3 for a phone")
	flags.BoolVar(&f.scenario.Device.Touch, "touch", false, "act as a touch screen: a click is a tap, and a drag is a swipe")
	flags.BoolVar(&f.scenario.Device.Mobile, "mobile", false, "lay the page out as a phone does, by its viewport meta tag")
	flags.StringVar(&f.scenario.Locale, "locale", "", "the page's `locale`, such as de-DE")
	flags.StringVar(&f.scenario.TimeZone, "time-zone", "", "the page's time `zone`, such as Europe/Berlin")
	flags.StringVar(&f.scenario.ColorScheme, "color-scheme", "", "the page's colour `scheme`: light or dark")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "print the page's address, and do not open it")
	c.addJSONFlag(cmd)
	return cmd
}

func record(ctx context.Context, c *cli, f *recordFlags) (err error) {
	size := &f.scenario.Viewport
	if _, err := fmt.Sscanf(f.viewport+"\n", "%dx%d\n", &size.Width, &size.Height); err != nil {
		return badInput("--viewport %q is not a size; write it like 1280x720", f.viewport)
	}
	if err := f.scenario.Validate(); err != nil {
		return badInput("%w", err)
	}
	req := client.CaptureRequest{Scenario: &f.scenario}
	if req.Backend, err = f.backend.forScenario(c, req.Scenario, ""); err != nil {
		return err
	}
	if err := f.out.prepare(c); err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	// The tunnel outlasts an interrupt, for the rescue.
	tunnel, err := api.Lend(context.WithoutCancel(ctx), client.Options{Live: true})
	if err != nil {
		return err
	}
	c.atExit(tunnel.Close)
	req.Tunnel = tunnel.ID()
	progress := c.progress("Opening")
	stage, err := api.OpenStage(ctx, client.StageRequest{Capture: &req})
	progress.Stop()
	if err != nil {
		return err
	}
	pass, err := awaitLivePage(ctx, c, api, stage.ID, "Record in your browser, and save there", !f.noBrowser)
	switch {
	case err != nil:
		rescueRecording(ctx, c, api, stage.ID)
		return err
	case pass.Card == nil:
		c.log.Line("The recording was discarded, and no card was written.")
		return exitStopped
	}
	return deliverCard(ctx, c, api, savedCard{CardSummary: *pass.Card}, &f.out)
}

func rescueRecording(ctx context.Context, c *cli, api *client.Client, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rescueTime)
	defer cancel()
	progress := c.progress("Keeping the recording")
	draft, err := api.StopCapture(ctx, id)
	progress.Stop()
	if err != nil {
		draft, err = api.GetDraft(ctx, id)
	}
	switch {
	case err != nil:
	case draft.Steps == 0:
		_ = api.DiscardDraft(ctx, id) // It expires otherwise.
	default:
		c.log.Line("The recording is kept as a draft: `reprobox draft save %s -o FILE.card`", id)
	}
}
