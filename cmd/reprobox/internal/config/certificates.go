package config

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Certificate names the files of a client certificate, and the site that asks for it.
type Certificate struct {
	Origin string `json:"origin"`
	// Cert is a PEM file. It also holds the key, unless Key names another.
	Cert string `json:"cert"`
	Key  string `json:"key"`
	// PFX is a PKCS #12 file, in place of both. PassphraseEnv names the variable that opens it.
	PFX           string `json:"pfx"`
	PassphraseEnv string `json:"passphrase_env"`
}

func (c *Config) checkCertificates() error {
	for _, certificate := range c.ClientCertificates {
		switch err := card.CheckURL(certificate.Origin); {
		case err != nil:
			return err
		case !strings.HasPrefix(strings.ToLower(certificate.Origin), "https://"):
			return fmt.Errorf("%s takes no certificate; write an origin that begins with https://", certificate.Origin)
		case (certificate.Cert == "") == (certificate.PFX == ""):
			return fmt.Errorf(`give %s either "cert" and "key", or "pfx"`, certificate.Origin)
		}
	}
	return nil
}

// ReadCertificates reads the files of the client certificates. Only work on a real
// backend calls it, so a machine that only replays needs none of them.
func (c *Config) ReadCertificates() ([]client.ClientCertificate, error) {
	var all []client.ClientCertificate
	for _, certificate := range c.ClientCertificates {
		text, err := certificate.read(filepath.Dir(c.File))
		if err != nil {
			return nil, fmt.Errorf("%s: the client certificate for %s: %w", c.File, certificate.Origin, err)
		}
		all = append(all, client.ClientCertificate{Origin: certificate.Origin, PEM: string(text)})
	}
	return all, nil
}

func (c Certificate) read(dir string) ([]byte, error) {
	if c.PFX != "" {
		return c.readPFX(dir)
	}
	text, err := os.ReadFile(absolute(dir, c.Cert))
	if err != nil || c.Key == "" {
		return text, err
	}
	key, err := os.ReadFile(absolute(dir, c.Key))
	return append(append(text, '\n'), key...), err
}

func (c Certificate) readPFX(dir string) ([]byte, error) {
	data, err := os.ReadFile(absolute(dir, c.PFX))
	if err != nil {
		return nil, err
	}
	key, leaf, chain, err := pkcs12.DecodeChain(data, os.Getenv(c.PassphraseEnv))
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, fmt.Errorf(`the passphrase does not open %s; export it, and name that variable as "passphrase_env"`, c.PFX)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a PKCS #12 file with a certificate and its key: %w", c.PFX, err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	text := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	for _, certificate := range append([]*x509.Certificate{leaf}, chain...) {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return text, err
}
