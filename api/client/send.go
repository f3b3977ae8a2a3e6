package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
)

// doer sends the generated requests, and turns every refusal into an error.
type doer struct{ c *Client }

// mostPauses is how often one request waits for the limit request_rate before it fails.
const mostPauses = 5

// Do sends a request again, after the pause that it was told, when it came
// too fast. Such a request has not been acted on.
func (d doer) Do(req *http.Request) (*http.Response, error) {
	for pauses := 0; ; pauses++ {
		res, retryAfter, err := d.send(req)
		repeatable := req.Body == nil || req.GetBody != nil
		if Code(err) != model.CodeRateLimited || !repeatable || pauses == mostPauses {
			return res, err
		}
		seconds, _ := strconv.Atoi(retryAfter)
		select {
		case <-time.After(time.Duration(max(seconds, 1)) * time.Second):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
		req = req.Clone(req.Context())
		if req.GetBody != nil {
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func (d doer) send(req *http.Request) (_ *http.Response, retryAfter string, _ error) {
	d.c.authorize(req.Header)
	res, err := d.c.http.Do(req)
	if err != nil {
		return nil, "", d.c.unreachable(req.Context(), err)
	}
	if res.StatusCode < http.StatusBadRequest {
		return res, "", nil
	}
	defer res.Body.Close()
	return nil, res.Header.Get("Retry-After"), d.c.problem(res.StatusCode, res.Body)
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if input, ok := errors.AsType[*InputError](err); ok {
		return input
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("%w at %s: %w; start one with `reprobox serve`, or check the address", ErrUnreachable, c.base, err)
}

func (c *Client) problem(status int, body io.Reader) *Problem {
	const maxProblem = 1 << 20
	var p Problem
	if err := json.NewDecoder(io.LimitReader(body, maxProblem)).Decode(&p); err != nil || p.Code == "" {
		p = Problem{Code: CodeNotAnAppliance, Detail: fmt.Sprintf(
			"%s answered %d, and not with an error in reprobox's format; check that it is a reprobox appliance", c.base, status)}
	}
	p.Status = status
	return &p
}

// decode reads the JSON answer of a generated request.
func decode[T any](res *http.Response, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	defer res.Body.Close()
	if err := json.NewDecoder(res.Body).Decode(&value); err != nil {
		return value, fmt.Errorf("reading the answer of %s: %w; check that it is a reprobox appliance", res.Request.URL.Host, err)
	}
	_, _ = io.Copy(io.Discard, res.Body) // Lets the connection be used again.
	return value, nil
}

// stream hands on the body of a generated request's answer.
func stream(res *http.Response, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, err
	}
	return res.Body, nil
}

// readAll returns the body of a generated request's answer.
func readAll(res *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	return io.ReadAll(res.Body)
}

// discard ends a generated request that has no answer to read.
func discard(res *http.Response, err error) error {
	_, err = readAll(res, err)
	return err
}
