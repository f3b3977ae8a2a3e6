package api

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"
)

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
