// Package rest has one HTTP request for each operation of openapi.yaml, from which they are generated.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
)

// Client sends the requests to the appliance at Server, which ends in no slash.
type Client struct {
	Server string
	Do     func(*http.Request) (*http.Response, error)
}

func (c *Client) send(ctx context.Context, method, address, contentType string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.Server+address, body)
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", contentType)
	}
	return c.Do(req)
}

func (c *Client) sendJSON(ctx context.Context, method, address string, body any) (*http.Response, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return c.send(ctx, method, address, "application/json", bytes.NewReader(encoded))
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

// address fills in a path's parameters, in their order.
func address(path string, values ...any) string {
	return pathParameter.ReplaceAllStringFunc(path, func(string) string {
		value := fmt.Sprint(values[0])
		values = values[1:]
		return url.PathEscape(value)
	})
}

// query gives a list's name once for each of its entries.
func query(parameters map[string]any) string {
	values := url.Values{}
	for name, value := range parameters {
		if list, isList := value.([]string); isList {
			values[name] = list
		} else {
			values.Set(name, fmt.Sprint(value))
		}
	}
	return "?" + values.Encode()
}
