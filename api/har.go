package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/drafts"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

func (h handlers) ExportHar(c echo.Context, id string) error {
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	return h.appliance.Cards.ExportHAR(contextOf(c), id, c.Response())
}

func (h handlers) ImportHar(c echo.Context) error {
	// The parts come in any order, so the large one waits on disk for the others.
	har, err := os.CreateTemp("", "reprobox-import-")
	if err != nil {
		return err
	}
	// Without a name, its secrets do not outlive a kill.
	if os.Remove(har.Name()) != nil {
		defer os.Remove(har.Name())
	}
	defer har.Close()
	in, err := readImport(c, har)
	if err != nil {
		return err
	}
	if _, err := har.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return answer(c, http.StatusCreated)(h.appliance.Drafts.Import(contextOf(c), in))
}

func readImport(c echo.Context, har *os.File) (drafts.Import, error) {
	const usage = "send multipart/form-data with the part har, and journey, storage and options as needed"
	var in drafts.Import
	if c.Request().ContentLength > card.MaxFileSize {
		return in, &http.MaxBytesError{Limit: card.MaxFileSize}
	}
	c.Request().Body = http.MaxBytesReader(c.Response(), c.Request().Body, card.MaxFileSize)
	parts, err := c.Request().MultipartReader()
	if err != nil {
		return in, refusal(http.StatusBadRequest, model.CodeBadRequest, "%v; %s", err, usage)
	}
	var journey, storage, options bytes.Buffer
	small := map[string]*bytes.Buffer{"journey": &journey, "storage": &storage, "options": &options}
	for {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF) && in.HAR == nil:
			return in, refusal(http.StatusBadRequest, model.CodeBadRequest, "there is no HAR file; %s", usage)
		case errors.Is(err, io.EOF):
			in.Journey, in.Storage = journey.Bytes(), storage.Bytes()
			in.Options, err = decodeJSON[model.ImportOptions](&options, "the part options")
			return in, err
		case err != nil:
		case part.FormName() == "har" && in.HAR == nil:
			in.HAR = har
			_, err = io.Copy(har, part)
		case small[part.FormName()] != nil:
			_, err = small[part.FormName()].ReadFrom(http.MaxBytesReader(nil, part, maxJSONBody))
			delete(small, part.FormName())
		default:
			return in, refusal(http.StatusBadRequest, model.CodeBadRequest, "the part %q is unknown or repeated; %s", part.FormName(), usage)
		}
		if err != nil {
			return in, badBody(err)
		}
	}
}
