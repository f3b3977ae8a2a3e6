package card

import (
	"cmp"
	"strings"
	"time"
	_ "time/tzdata" // a time zone's name is checked alike on every machine
	"unicode"

	"golang.org/x/text/language"
)

// The bounds of each side of a viewport.
const (
	MinViewport = 320
	MaxViewport = 7680
)

const maxScale = 5

// DefaultEnvironment is what a scenario gets where it says nothing.
func DefaultEnvironment() Environment {
	return Environment{Viewport: Viewport{Width: 1920, Height: 1080}, TimeZone: "UTC", Locale: "en-US", ColorScheme: "light"}
}

// OrDefault fills what e leaves out from [DefaultEnvironment].
func (e Environment) OrDefault() Environment {
	standard := DefaultEnvironment()
	e.Viewport = cmp.Or(e.Viewport, standard.Viewport)
	e.TimeZone = cmp.Or(e.TimeZone, standard.TimeZone)
	e.Locale = cmp.Or(e.Locale, standard.Locale)
	e.ColorScheme = cmp.Or(e.ColorScheme, standard.ColorScheme)
	return e
}

// Validate returns an [*Error] unless a browser can be set up as e says.
func (e Environment) Validate() error { return orNil(e.check()) }

func (e Environment) check() *Error {
	const viewportFix = "each side is 320 to 7680 pixels"
	if w := e.Viewport.Width; w < MinViewport || w > MaxViewport {
		return invalid("viewport.width", viewportFix, "%d is out of range", w)
	}
	if h := e.Viewport.Height; h < MinViewport || h > MaxViewport {
		return invalid("viewport.height", viewportFix, "%d is out of range", h)
	}
	if scale := e.Device.Scale; scale != 0 && !(scale >= 1 && scale <= maxScale) {
		return invalid("device.scale", "give 1 to 5; most phones have 2 or 3", "%v is out of range", scale)
	}
	if _, err := time.LoadLocation(e.TimeZone); err != nil || e.TimeZone == "" || e.TimeZone == "Local" {
		return invalid("time_zone", `use an IANA name such as "UTC" or "Europe/Berlin"`, "unknown time zone %s", quote(e.TimeZone))
	}
	if _, err := language.Parse(e.Locale); err != nil || strings.Contains(e.Locale, "_") {
		return invalid("locale", `use a language tag such as "en-US"`, "unknown locale %s", quote(e.Locale))
	}
	if strings.ContainsFunc(e.UserAgent, unicode.IsControl) {
		return invalid("user_agent", "write it on one line", "holds a control character")
	}
	return oneOf("color_scheme", "colour scheme", e.ColorScheme, []string{"light", "dark"})
}
