package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

// outFile is the -o and --force of a command that writes one file.
type outFile struct {
	path  string
	force bool
}

func (o *outFile) addFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&o.path, "output", "o", "", usage)
	cmd.Flags().BoolVarP(&o.force, "force", "f", false, "overwrite the output file if it exists")
}

// prepare refuses an output that could not be written, before any work is done.
func (o *outFile) prepare(c *cli) error {
	if o.path == "" {
		return nil
	}
	o.path = c.path(o.path)
	info, err := os.Stat(o.path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return badInput("%s is not a plain file; name another with -o", o.path)
	case err == nil && !o.force:
		return o.exists()
	}
	probe, err := createBeside(o.path)
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (o *outFile) exists() error {
	return badInput("%s exists; add --force to overwrite it, or name another file", o.path)
}

// write makes the file appear whole or not at all.
func (o *outFile) write(content io.Reader) error {
	temp, err := createBeside(o.path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, content)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", o.path, err)
	}
	if !o.force {
		// A link fails on a file that appeared meanwhile; where there are no links, rename.
		if err := os.Link(temp.Name(), o.path); err == nil {
			return nil
		} else if errors.Is(err, fs.ErrExist) {
			return o.exists()
		}
	}
	return os.Rename(temp.Name(), o.path)
}

// writeCard downloads a card, if there is an output.
func (o *outFile) writeCard(ctx context.Context, api *client.Client, id string) error {
	if o.path == "" {
		return nil
	}
	file, err := api.CardFile(ctx, id)
	if err == nil {
		defer file.Close()
		err = o.write(file)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe card is kept; get it with `reprobox export %s -o FILE.card`", err, short(id))
	}
	return nil
}

func createBeside(path string) (*os.File, error) {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, badInput("cannot write %s: %w", path, err)
	}
	file, err := os.OpenFile(filepath.Join(dir, ".reprobox-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, badInput("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return file, nil
}
