package api

import (
	"bufio"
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

// call is the handler of an operation that takes a JSON body and returns JSON.
func call[In, Out any](c echo.Context, status int, operation func(context.Context, In) (Out, error)) error {
	in, err := bind[In](c)
	if err != nil {
		return err
	}
	return answer(c, status)(operation(c.Request().Context(), in))
}

// callOn is [call] for an operation on the thing with an id.
func callOn[In, Out any](c echo.Context, status int, id string, operation func(context.Context, string, In) (Out, error)) error {
	return call(c, status, func(ctx context.Context, in In) (Out, error) { return operation(ctx, id, in) })
}

// answer sends an operation's result as JSON, unless it failed.
func answer(c echo.Context, status int) func(any, error) error {
	return func(result any, err error) error {
		if err != nil {
			return err
		}
		return c.JSON(status, result)
	}
}

func noContent(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// sendBlob streams content that came from a page. Nothing but a PNG is given a
// type that a browser would show, so no captured markup runs on this origin.
func sendBlob(c echo.Context, content io.ReadCloser) error {
	defer content.Close()
	const signature = "\x89PNG\r\n\x1a\n"
	buffered := bufio.NewReader(content)
	head, err := buffered.Peek(len(signature))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if string(head) == signature {
		return c.Stream(http.StatusOK, "image/png", buffered)
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, "attachment")
	return c.Stream(http.StatusOK, echo.MIMEOctetStream, buffered)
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
