package plan

import (
	"crypto/tls"
	"net/url"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// certificatesByOrigin reads the client certificates of a request.
func certificatesByOrigin(given []model.ClientCertificate) (map[string]tls.Certificate, error) {
	certificates := map[string]tls.Certificate{}
	for _, c := range given {
		// An editor on Windows saves a byte order mark, which would hide the first block.
		text := []byte(strings.ReplaceAll(c.PEM, "\ufeff", ""))
		pair, err := tls.X509KeyPair(text, text)
		switch {
		case err != nil && strings.Contains(c.PEM, "ENCRYPTED"):
			return nil, fault.Invalidf(model.CodeBadOptions, `the key of the client certificate for %.200s is encrypted; decrypt it with "openssl pkey", or give a "pfx" file and its passphrase`, c.Origin)
		case err != nil:
			return nil, fault.Invalidf(model.CodeBadOptions, "the client certificate for %.200s cannot be used: %v; give a certificate and its own key, both in PEM", c.Origin, err)
		}
		certificates[weburl.Origin(c.Origin)] = pair
	}
	return certificates, nil
}

// Logins holds what addresses gave as user:password@, by origin. No card holds them.
type Logins map[string]*url.Userinfo

// From returns an address without its login.
func (l Logins) From(address string) string {
	bare, login := weburl.CutLogin(address)
	if login != nil {
		l[weburl.Origin(bare)] = login
	}
	return bare
}

// FromSteps returns steps whose addresses have no login.
func (l Logins) FromSteps(steps []card.Step) []card.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.Action == card.Goto && step.Value != nil {
			steps[i].Value = new(l.From(*step.Value))
		}
	}
	return steps
}

// Secrets are the passwords, which a server may yet repeat in an answer.
func (l Logins) Secrets() []redact.Secret {
	var secrets []redact.Secret
	for _, login := range l {
		if password, _ := login.Password(); password != "" {
			secrets = append(secrets, redact.Secret{Name: "Basic authentication", Value: password})
		}
	}
	return secrets
}
