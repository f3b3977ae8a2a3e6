package api

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/fault"
)

var plainRequestID = regexp.MustCompile(`^[\w.-]{1,64}$`)

// logRequests gives each request an id and a logger, and writes one line for it.
// The line names the route, never the URL, which may hold a secret.
func logRequests(log zerolog.Logger) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			start, req, res := time.Now(), c.Request(), c.Response()
			id := req.Header.Get(echo.HeaderXRequestID)
			if !plainRequestID.MatchString(id) {
				id = strings.ToLower(rand.Text()[:16])
			}
			res.Header().Set(echo.HeaderXRequestID, id)
			res.Header().Set(echo.HeaderXContentTypeOptions, "nosniff")
			ctx := log.With().Str("request_id", id).Logger().WithContext(req.Context())
			c.SetRequest(req.WithContext(ctx))

			err := next(c)
			midAnswer := err != nil && res.Committed
			if err != nil {
				c.Error(err)
			}
			level := zerolog.InfoLevel
			if res.Status >= http.StatusInternalServerError && req.Context().Err() == nil {
				level = zerolog.ErrorLevel
			} else if openRoutes[c.Path()] || c.Path() == "/metrics" {
				level = zerolog.DebugLevel
			}
			line := zerolog.Ctx(ctx).WithLevel(level)
			if err != nil {
				line.Str("error", fault.ForLog(err))
			}
			line.Str("method", req.Method).Str("route", c.Path()).
				Int("status", res.Status).Int64("bytes", res.Size).Dur("ms", time.Since(start)).Msg("request")
			if midAnswer {
				panic(http.ErrAbortHandler) // Drops the connection, so that a cut body does not pass for a whole one.
			}
			return nil
		}
	}
}

func recoverPanics(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				zerolog.Ctx(c.Request().Context()).Error().Bytes("stack", debug.Stack()).Msg("panic")
				err = fmt.Errorf("panic: %v", cause)
			}
		}()
		return next(c)
	}
}
