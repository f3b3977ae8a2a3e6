package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"github.com/reprobox/reprobox/appliance/model"
)

var cardID = regexp.MustCompile(`^[0-9a-f]{6,64}$`)

// ResolveCard returns the id of the card that ref names: a file or a share
// link, which it uploads if need be, or an id or the start of one.
func (c *Client) ResolveCard(ctx context.Context, ref string) (string, error) {
	if IsLink(ref) {
		return c.uploadLink(ctx, ref)
	}
	info, err := os.Stat(ref)
	switch {
	case err == nil && info.IsDir():
		return "", inputErrorf("%s is a folder; name a card file", ref)
	case errors.Is(err, fs.ErrNotExist) && cardID.MatchString(ref):
		inspection, err := c.InspectCard(ctx, ref)
		return inspection.ID, err
	case errors.Is(err, fs.ErrNotExist):
		return "", inputErrorf("%s: no such file; a card is named by its file, 6 or more characters of its id (see `reprobox list`), or a share link", ref)
	}
	file, err := os.Open(ref)
	if err != nil {
		return "", &InputError{err}
	}
	defer file.Close()
	if info.Mode().IsRegular() {
		if id, known := c.knows(ctx, io.NewSectionReader(file, 0, info.Size())); known {
			return id, nil
		}
	}
	return c.uploadFrom(ctx, ref, file)
}

// knows reports whether the appliance has a card file already. After any
// failure the file is uploaded, which tells the cause or mends a damaged copy.
func (c *Client) knows(ctx context.Context, file io.Reader) (id string, known bool) {
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", false
	}
	id = hex.EncodeToString(hash.Sum(nil))
	_, err := c.InspectCard(ctx, id)
	return id, err == nil
}

func (c *Client) uploadFrom(ctx context.Context, name string, file io.Reader) (string, error) {
	id, err := c.UploadCard(ctx, file)
	if Code(err) == model.CodeBadCard {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return id, err
}

func (c *Client) uploadLink(ctx context.Context, link string) (string, error) {
	file, err := OpenLink(ctx, link)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return c.uploadFrom(ctx, "the link's card", file)
}
