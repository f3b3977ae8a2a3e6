package web

import (
	"bufio"
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"sync"

	"github.com/labstack/echo/v4"
	"golang.org/x/image/draw"
)

// snapshotPolicy gives captured markup an origin of its own, no scripts and no network.
const snapshotPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"

// openBlob opens the blob in the path's :hash, if the caller may see it.
func (s *Site) openBlob(c echo.Context) (io.ReadCloser, error) {
	ctx, hash := c.Request().Context(), c.Param("hash")
	if holder := holderOf(c); holder != nil {
		return holder.Blob(ctx, hash)
	}
	c.Response().Before(func() {
		if c.Response().Status == http.StatusOK {
			c.Response().Header().Set(echo.HeaderCacheControl, "private, max-age=86400, immutable")
		}
	})
	if content, err := s.appliance.Runs.Blob(ctx, hash); err == nil {
		return content, nil
	}
	return s.appliance.Cards.Blob(ctx, c.Param("id"), hash)
}

// serveBlob gives nothing but a PNG a type that a browser would show.
func (s *Site) serveBlob(c echo.Context) error {
	const signature = "\x89PNG\r\n\x1a\n"
	content, err := s.openBlob(c)
	if err != nil {
		return err
	}
	defer content.Close()
	buffered := bufio.NewReader(content)
	if head, _ := buffered.Peek(len(signature)); string(head) == signature {
		return stream(c, "image/png", buffered)
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, "attachment")
	return stream(c, echo.MIMEOctetStream, buffered)
}

func (s *Site) serveSnapshot(c echo.Context) error {
	content, err := s.openBlob(c)
	if err != nil {
		return err
	}
	defer content.Close()
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, snapshotPolicy)
	c.Response().Header().Set("X-DNS-Prefetch-Control", "off")
	return stream(c, echo.MIMETextHTMLCharsetUTF8, content)
}

func (s *Site) serveThumbnail(c echo.Context) error {
	content, err := s.openBlob(c)
	if err != nil {
		return err
	}
	defer content.Close()
	return sendThumbnail(c, s.thumbnails.of(c.Param("hash"), content))
}

// serveCover shows a card in the library by the last picture of its capture.
func (s *Site) serveCover(c echo.Context) error {
	ctx := c.Request().Context()
	card, err := s.appliance.Cards.Inspect(ctx, c.Param("id"))
	if err != nil {
		return err
	}
	var thumbnail []byte
	if card.Picture != nil {
		content, err := s.appliance.Cards.Blob(ctx, card.ID, card.Picture.SHA256)
		if err != nil {
			return err
		}
		defer content.Close()
		thumbnail = s.thumbnails.of(card.Picture.SHA256, content)
	}
	c.Response().Header().Set(echo.HeaderCacheControl, "private, max-age=86400, immutable")
	return sendThumbnail(c, thumbnail)
}

func sendThumbnail(c echo.Context, thumbnail []byte) error {
	if thumbnail == nil {
		return c.Redirect(http.StatusFound, "/static/no-picture.svg")
	}
	return c.Blob(http.StatusOK, "image/jpeg", thumbnail)
}

const (
	thumbnailWidth = 560
	keptThumbnails = 512
	// mostPixels is the largest viewport. A small file may claim any size.
	mostPixels = 7680 * 7680
)

// thumbnails remembers small pictures, and draws one at a time to bound its memory.
type thumbnails struct {
	drawing sync.Mutex
	drawn   sync.Map
	count   int
}

// of is nil for anything but a PNG of a page's size.
func (t *thumbnails) of(hash string, picture io.Reader) []byte {
	if known, found := t.drawn.Load(hash); found {
		return known.([]byte)
	}
	t.drawing.Lock()
	defer t.drawing.Unlock()
	if known, found := t.drawn.Load(hash); found {
		return known.([]byte)
	}
	thumbnail, err := shrinkPicture(picture)
	if err != nil {
		return nil
	}
	if t.count++; t.count%keptThumbnails == 0 {
		t.drawn.Clear()
	}
	t.drawn.Store(hash, thumbnail)
	return thumbnail
}

func shrinkPicture(picture io.Reader) ([]byte, error) {
	var head bytes.Buffer
	size, err := png.DecodeConfig(io.TeeReader(picture, &head))
	if err != nil {
		return nil, err
	}
	if int64(size.Width)*int64(size.Height) > mostPixels {
		return nil, errors.New("the picture is larger than any page")
	}
	whole, err := png.Decode(io.MultiReader(&head, picture))
	if err != nil {
		return nil, err
	}
	top := image.Rect(0, 0, size.Width, min(size.Height, size.Width)) // A long page is shown by its top.
	width := min(thumbnailWidth, size.Width)
	small := image.NewRGBA(image.Rect(0, 0, width, max(1, top.Dy()*width/size.Width)))
	draw.BiLinear.Scale(small, small.Bounds(), whole, top, draw.Src, nil)
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, small, &jpeg.Options{Quality: 82})
	return encoded.Bytes(), err
}
