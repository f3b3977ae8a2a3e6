package seal

import (
	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/redact"
)

// scrubbed takes secrets out of what a server printed or sent. Even in a replay it runs with its own real keys.
func scrubbed(text string, known []redact.Secret) string {
	replacer, err := redact.ForText(redact.Rules{}, known, text)
	if err != nil {
		return ""
	}
	return guard.MaskText(replacer.Text(text))
}
