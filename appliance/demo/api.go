package demo

import (
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"
)

const sessionCookie = "fernway_session"

// couponDelay makes the spinner show.
const couponDelay = 250 * time.Millisecond

type product struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Note  string `json:"note"`
	Cents int    `json:"cents"`
}

var products = []product{
	{"fig", "Fiddle-leaf fig", "Bright light", 4800},
	{"snake", "Snake plant", "Hard to kill", 2400},
	{"pilea", "Money plant", "Safe for pets", 1800},
	{"cactus", "Desert cactus", "Water monthly", 1400},
	{"palm", "Parlour palm", "Likes shade", 3200},
	{"echeveria", "Echeveria", "Fits any sill", 1200},
}

var coupons = map[string]json.RawMessage{
	"SPRING15":  json.RawMessage(`{"code":"SPRING15","label":"15% off","percent":{"rate":0.15},"amount":null}`),
	"WELCOME10": json.RawMessage(`{"code":"WELCOME10","label":"$10 off","percent":null,"amount":{"cents":1000}}`),
}

// backend is the shop's API.
type backend struct {
	// tokens holds each session's bearer token, by its cookie.
	tokens sync.Map
}

// Handler serves the shop's API, and frontEnd at every other path.
func Handler(frontEnd fs.FS) http.Handler {
	b := new(backend)
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(frontEnd))
	mux.HandleFunc("POST /api/login", b.login)
	mux.HandleFunc("GET /api/products", b.signedIn(listProducts))
	mux.HandleFunc("GET /api/coupons/{code}", b.signedIn(findCoupon))
	return mux
}

func (b *backend) login(w http.ResponseWriter, r *http.Request) {
	var form struct{ Email, Password string }
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4096)).Decode(&form); err != nil {
		refuse(w, http.StatusBadRequest, "Send an email and a password as JSON.")
		return
	}
	if form.Email != Email || form.Password != Password {
		refuse(w, http.StatusUnauthorized, "That email and password do not match.")
		return
	}
	session, token := rand.Text(), rand.Text()
	b.tokens.Store(session, token)
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: session, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	answer(w, http.StatusOK, map[string]string{"access_token": token, "name": "Sam"})
}

// signedIn demands a session's cookie together with its bearer token.
func (b *backend) signedIn(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie(sessionCookie); err == nil {
			token, ok := b.tokens.Load(cookie.Value)
			if ok && token == strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") {
				next(w, r)
				return
			}
		}
		refuse(w, http.StatusUnauthorized, "Sign in first.")
	}
}

func listProducts(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, products)
}

func findCoupon(w http.ResponseWriter, r *http.Request) {
	select {
	case <-time.After(couponDelay):
	case <-r.Context().Done():
		return
	}
	coupon, ok := coupons[r.PathValue("code")]
	if !ok {
		refuse(w, http.StatusNotFound, "We do not know that coupon.")
		return
	}
	answer(w, http.StatusOK, coupon)
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, map[string]string{"message": message})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the browser has left
}
