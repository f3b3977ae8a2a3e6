package term

import (
	"context"
	"errors"
	"io"
	"os"

	xterm "golang.org/x/term"
)

// AskSecret reads a line from a terminal without showing it.
func AskSecret(ctx context.Context, in io.Reader, out io.Writer, prompt string) (string, error) {
	file, ok := in.(*os.File)
	if !ok {
		return "", errors.New("stdin is not a terminal")
	}
	fd := int(file.Fd())
	state, err := xterm.GetState(fd)
	if err != nil {
		return "", err
	}
	_, _ = io.WriteString(out, prompt)
	defer func() { _, _ = io.WriteString(out, "\n") }()

	type answer struct {
		line []byte
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		line, err := xterm.ReadPassword(fd)
		answered <- answer{line, err}
	}()
	select {
	case a := <-answered:
		return string(a.line), a.err
	case <-ctx.Done():
		return "", errors.Join(ctx.Err(), xterm.Restore(fd, state)) // Or the shell would be left without echo.
	}
}
