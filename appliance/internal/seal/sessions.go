package seal

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/cardstore/card"
)

var jwt = regexp.MustCompile(`(eyJ[\w-]+)\.[\w-]+\.[\w-]+`)

// Signed picks the secrets of a redacted card that its server may check with a key of its own: those
// that the browser started with, and the JWTs with a shared key that a backend gave the server.
// A session that begins within the journey needs none, for the server signs it anew.
func Signed(c *card.Card, blobs card.Blobs, secrets []redact.Secret) ([]redact.Secret, error) {
	if c.Server == nil {
		return nil, nil
	}
	held, err := json.Marshal(c.Initial)
	if err != nil {
		return nil, err
	}
	for _, x := range c.Exchanges {
		if x.Kind != card.KindServer || x.Response == nil {
			continue
		}
		body, err := card.ReadBlob(blobs, x.Response.Body)
		if err != nil {
			return nil, err
		}
		for _, token := range jwt.FindAllSubmatch(body, -1) {
			if header, _ := base64.RawURLEncoding.DecodeString(string(token[1])); bytes.Contains(header, []byte(`"HS`)) {
				held = append(held, token[0]...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(secrets), func(s redact.Secret) bool {
		return s.Kind == redact.KindPassword || !bytes.Contains(held, []byte(s.StandIn)) && !bytes.Contains(held, []byte(url.QueryEscape(s.StandIn)))
	}), nil
}

// Swapping turns stand-ins into the real values that they map to and back, in every encoding.
func Swapping(values map[string]string) (answer.Secrets, error) {
	if len(values) == 0 {
		return answer.Secrets{}, nil
	}
	var secrets, standIns []redact.Secret
	for standIn, value := range values {
		secrets, standIns = append(secrets, redact.Secret{Value: value, StandIn: standIn}), append(standIns, redact.Secret{Value: standIn, StandIn: value})
	}
	conceal, err := redact.ForText(redact.Rules{}, secrets)
	if err != nil {
		return answer.Secrets{}, err
	}
	reveal, err := redact.ForText(redact.Rules{}, standIns)
	return answer.Secrets{Reveal: reveal.Bytes, Conceal: conceal.Bytes}, err
}
