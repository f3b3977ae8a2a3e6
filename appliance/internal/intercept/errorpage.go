package intercept

import (
	"fmt"
	"html"
	"net/http"
)

// ErrorPage stands in for a tab's document that could not be had. Chromium's own
// error page would get a process of its own, and with it another clock.
func ErrorPage(title, detail string) (Head, []byte) {
	page := fmt.Sprintf(`<!doctype html><meta charset="utf-8"><title>%[1]s</title>`+
		`<body style="font:16px/1.5 sans-serif;margin:3em;overflow-wrap:anywhere"><h1 style="font-size:22px">%[1]s</h1><p>%[2]s</p>`,
		html.EscapeString(title), html.EscapeString(detail))
	return Head{Status: http.StatusBadGateway, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}, []byte(page)
}

// BlankPath is a page that the proxy serves itself on every origin, for a
// stage to reach that origin's storage without running the app.
const BlankPath = "/.well-known/reprobox-blank"

// ServeBlank answers a call for BlankPath, and reports whether it was one.
func ServeBlank(call Call) bool {
	if call.Request.URL.Path != BlankPath {
		return false
	}
	call.Writer.Header().Set("Content-Type", "text/html")
	_, _ = call.Writer.Write([]byte("<!doctype html>"))
	return true
}
