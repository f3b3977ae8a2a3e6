package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

func (a *attempt) upload(ctx context.Context, t tabs.Target) error {
	blob, known := a.runner.Card.Files[a.value()]
	if !known {
		return tabs.Stop(fmt.Sprintf("the file %q was not given with the step", a.value()))
	}
	dir, err := os.MkdirTemp(a.tabs.Browser.Dir, "upload-")
	if err != nil {
		return err
	}
	name := path.Base(strings.ReplaceAll(a.value(), `\`, "/"))
	if !filepath.IsLocal(name) || name == "." {
		return tabs.Stop(fmt.Sprintf("%q is not a file's name", a.value()))
	}
	file := filepath.Join(dir, name)
	if err := a.writeUpload(file, blob); err != nil {
		return fmt.Errorf("preparing the upload of %s: %w", name, err)
	}
	return t.Doc.SetFiles(ctx, page.ElementExpression(a.Step), []string{file})
}

func (a *attempt) writeUpload(file string, blob card.Blob) error {
	content, err := a.runner.Files.Open(blob)
	if err != nil {
		return err
	}
	defer content.Close()
	out, err := os.Create(file)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	// The page can read a file's date, so it must be the same in every run.
	return errors.Join(err, out.Close(), os.Chtimes(file, a.runner.Card.StartTime, a.runner.Card.StartTime))
}
