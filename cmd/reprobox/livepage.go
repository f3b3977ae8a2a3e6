package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api"
	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// lastAnswerTime lets the page hear that its recording was saved before the command ends.
const lastAnswerTime = 2 * time.Second

// pageFlags let open end in a live page.
type pageFlags struct{ on, noBrowser bool }

func (p *pageFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.on, "page", false, "open the live page in your browser, which is the default in a terminal; --page=false prints it as text")
	cmd.Flags().BoolVar(&p.noBrowser, "no-browser", false, "print the live page's address, and do not open it")
	cmd.MarkFlagsMutuallyExclusive("page", "json")
}

func (p *pageFlags) wanted(c *cli, cmd *cobra.Command) bool {
	if cmd.Flags().Changed("page") {
		return p.on
	}
	return term.IsTerminal(c.stdin) && term.IsTerminal(c.stdout) && !c.flags.json && !cmd.Flags().Changed("out")
}

func (p *pageFlags) show(ctx context.Context, c *cli, connected *client.Client, stage client.Stage) error {
	purpose := fmt.Sprintf("%s is live after step %d of %d, until you close it there or press Ctrl+C", stage.Name, stage.Done, stage.Total)
	if _, err := awaitLivePage(ctx, c, connected, stage.ID, purpose, !p.noBrowser); ctx.Err() == nil {
		return err
	}
	return nil
}

// awaitLivePage sends the user to a stage's page, and waits until the stage is gone.
func awaitLivePage(ctx context.Context, c *cli, connected *client.Client, stageID, purpose string, browse bool) (client.StagePass, error) {
	pass, err := connected.IssuePass(ctx, stageID)
	if err != nil {
		return pass, err
	}
	address := connected.URL()
	if c.inProcess != nil {
		if address, err = listenForPage(c); err != nil {
			return pass, err
		}
	}
	c.log.Line("%s:\n  %s", purpose, address+pass.Path)
	if browse && term.IsTerminal(c.stdin) {
		openInBrowser(address + pass.Path)
	}
	return connected.WaitPass(ctx, stageID)
}

// listenForPage lets a browser reach the appliance in this process, whose token stays unknown to it.
func listenForPage(c *cli) (address string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("listening for the live page: %w", err)
	}
	server := api.HTTPServer(c.inProcess)
	go func() { _ = server.Serve(listener) }()
	c.atExit(func() {
		ctx, cancel := context.WithTimeout(context.Background(), lastAnswerTime)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	})
	return "http://" + listener.Addr().String(), nil
}

// openInBrowser does what it can; the address has been printed too.
func openInBrowser(address string) {
	var opener *exec.Cmd
	switch {
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", address)
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		opener = exec.Command("xdg-open", address)
	default:
		return
	}
	go func() { _ = opener.Run() }()
}
