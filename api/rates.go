package api

import (
	"maps"
	"net/http"
	"net/netip"
	"sync"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"github.com/reprobox/reprobox/appliance/model"
)

const (
	// burstSeconds is how many seconds' worth of requests may come at once.
	burstSeconds = 4
	// mostAddresses bounds the table. Addresses beyond it share one budget.
	mostAddresses = 10_000
)

// rates holds a budget of requests for each token, and for each address that sends none.
type rates struct {
	// perSecond is 0 for no limit.
	perSecond int

	mu      sync.Mutex
	budgets map[string]*rate.Limiter
}

func newRates(perSecond int) *rates {
	return &rates{perSecond: perSecond, budgets: map[string]*rate.Limiter{}}
}

func (r *rates) take(c echo.Context, key string) error {
	if r.perSecond == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.budgets[key] == nil {
		r.budgets[key] = rate.NewLimiter(rate.Limit(r.perSecond), r.perSecond*burstSeconds)
	}
	if r.budgets[key].Allow() {
		return nil
	}
	c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	return refusal(http.StatusTooManyRequests, model.CodeRateLimited, "past the limit request_rate of %d requests a second; slow down, or raise the limit", r.perSecond)
}

func (r *rates) takeForAddress(c echo.Context) error {
	address := c.RealIP()
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		address = netip.PrefixFrom(ip, 64).Masked().String()
	}
	key := "address " + address
	r.mu.Lock()
	if r.budgets[key] == nil && len(r.budgets) >= mostAddresses {
		maps.DeleteFunc(r.budgets, func(_ string, b *rate.Limiter) bool { return b.Tokens() >= float64(b.Burst()) })
		if len(r.budgets) >= mostAddresses {
			key = "other addresses"
		}
	}
	r.mu.Unlock()
	return r.take(c, key)
}

// byAddress limits routes that may be asked for without a token.
func (r *rates) byAddress(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := r.takeForAddress(c); err != nil {
			return err
		}
		return next(c)
	}
}
