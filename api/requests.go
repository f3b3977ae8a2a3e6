package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

const (
	// maxJSONBody leaves room for the files of upload steps.
	maxJSONBody = 256 << 20
	maxWait     = 5 * time.Minute
)

// bind decodes a JSON body, and refuses fields that T lacks. No body is T's zero value.
func bind[T any](c echo.Context) (T, error) {
	if c.Request().ContentLength > maxJSONBody {
		var none T
		return none, &http.MaxBytesError{Limit: maxJSONBody}
	}
	return decodeJSON[T](http.MaxBytesReader(c.Response(), c.Request().Body, maxJSONBody), "the request's body")
}

func decodeJSON[T any](r io.Reader, what string) (T, error) {
	var value T
	data, err := io.ReadAll(r)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return value, badBody(err)
	}
	if _, err := jsonc.Decode(data, &value); err != nil {
		return value, refusal(http.StatusBadRequest, model.CodeBadRequest, "%s, at %v", what, err)
	}
	return value, nil
}

// badBody blames the caller for a body that could not be read.
func badBody(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge {
		return err
	}
	return refusal(http.StatusBadRequest, model.CodeBadRequest, "the request's body cannot be read: %v; send it again", err)
}

// callersBody is a streamed body whose failures are the caller's.
type callersBody struct{ io.Reader }

func (b callersBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, badBody(err)
}

func parseWait(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	wait, err := model.ParseDuration(text)
	if err != nil {
		return 0, refusal(http.StatusBadRequest, model.CodeBadRequest, "wait: %v", err)
	}
	return min(wait, maxWait), nil
}

func contextOf(c echo.Context) context.Context { return c.Request().Context() }
