package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

var statusOfClass = map[fault.Class]int{
	fault.Invalid:     http.StatusUnprocessableEntity,
	fault.NotFound:    http.StatusNotFound,
	fault.Conflict:    http.StatusConflict,
	fault.Forbidden:   http.StatusForbidden,
	fault.TooLarge:    http.StatusRequestEntityTooLarge,
	fault.Busy:        http.StatusTooManyRequests,
	fault.Unavailable: http.StatusServiceUnavailable,
	fault.Broken:      http.StatusInternalServerError,
}

// refusal is a problem that the API itself finds.
func refusal(status int, code, format string, args ...any) *model.Problem {
	return &model.Problem{Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

func writeProblem(err error, c echo.Context) {
	res := c.Response()
	if res.Committed {
		return
	}
	p := *problemOf(err, c.Request())
	p.Type, p.Title, p.RequestID = "urn:reprobox:problem:"+p.Code, http.StatusText(p.Status), res.Header().Get(echo.HeaderXRequestID)
	if mayPass := p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable; mayPass && res.Header().Get(echo.HeaderRetryAfter) == "" {
		res.Header().Set(echo.HeaderRetryAfter, "5")
	}
	res.Header().Del(echo.HeaderContentLength)
	res.Header().Del(echo.HeaderContentDisposition)
	res.Header().Set(echo.HeaderContentType, "application/problem+json")
	res.WriteHeader(p.Status)
	_ = json.NewEncoder(res).Encode(p) // The caller may be gone.
}

func problemOf(err error, req *http.Request) *model.Problem {
	if p, ok := errors.AsType[*model.Problem](err); ok {
		return p
	}
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refusal(http.StatusRequestEntityTooLarge, model.CodeTooLarge, "the request is past the limit request_size of %d bytes; send less", limit.Limit)
	}
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		if routing.Code == http.StatusNotFound || routing.Code == http.StatusMethodNotAllowed {
			return refusal(routing.Code, model.CodeNotFound, "there is no route %s %s; /openapi.json lists the routes", req.Method, req.URL.Path)
		}
		return refusal(routing.Code, model.CodeBadRequest, "%v", routing.Message)
	}
	e := fault.Explain(err)
	return refusal(statusOfClass[e.Class], e.Code, "%s", e.Message)
}
