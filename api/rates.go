package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/model"
)

// burstSeconds is how many seconds' worth of requests may come at once.
const burstSeconds = 4

// rates holds a budget of requests for each token and link, and for each address that shows neither.
type rates struct {
	// perSecond is 0 for no limit.
	perSecond int
	// The tables are apart, so that strangers cannot fill the one of those who have access.
	known, strangers *access.Budgets
}

func newRates(perSecond int) *rates {
	budgets := func() *access.Budgets { return access.NewBudgets(float64(perSecond), perSecond*burstSeconds) }
	return &rates{perSecond: perSecond, known: budgets(), strangers: budgets()}
}

// take spends a request of whoever has shown a valid secret, or of the request's address if who is empty.
func (r *rates) take(c echo.Context, who string) error {
	budgets := r.known
	if who == "" {
		budgets, who = r.strangers, access.Network(c.RealIP())
	}
	if r.perSecond == 0 || budgets.Take(who) {
		return nil
	}
	c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	return refusal(http.StatusTooManyRequests, model.CodeRateLimited, "past the limit request_rate of %d requests a second; slow down, or raise the limit", r.perSecond)
}
