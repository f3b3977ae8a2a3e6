package main

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/appliance/extension"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func extensionCommand(c *cli) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "extension --out DIR",
		Short: "Write the Chrome extension, which records a bug in your own browser",
		Long: `Write the Chrome extension into a folder. It records a bug in your own browser, where you
are already signed in, and sends it to a running "reprobox serve".

To install it, open chrome://extensions, turn on Developer mode, choose "Load unpacked"
and pick the folder. Then give it the server's address and a token with the role record.
After you upgrade reprobox, write it into the same folder again; its recordings and
settings stay.`,
		Example: "  reprobox extension --out ~/reprobox-extension\n  reprobox token create my-chrome --role record",
		Args:    takes(0, 0),
		RunE:    func(*cobra.Command, []string) error { return writeExtension(c, out) },
	}
	cmd.Flags().StringVar(&out, "out", "", "write it into this `folder`")
	return cmd
}

func writeExtension(c *cli, out string) error {
	if out == "" {
		return badInput("the extension needs a folder; add --out DIR")
	}
	dir := c.path(out)
	files, err := extension.Files()
	if err != nil {
		return err
	}
	var manifest struct{ Name string }
	earlier, _ := os.ReadFile(filepath.Join(dir, "manifest.json")) // Without one, the folder must be empty.
	if held, _ := os.ReadDir(dir); len(held) > 0 && (json.Unmarshal(earlier, &manifest) != nil || manifest.Name != "reprobox") {
		return badInput("%s holds other files, which the extension's might replace; name a new or an empty folder", out)
	}
	err = os.MkdirAll(dir, 0o755)
	for name, content := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	if err != nil {
		return badInput("the extension cannot be written: %w; name a folder that can be", err)
	}
	c.out.Line("%s  %s", term.Good("written"), c.shortPath(dir))
	c.log.Line(`Load it with "Load unpacked" at chrome://extensions, and pair it with a token from: reprobox token create my-chrome --role record`)
	return nil
}
