package intercept

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"fmt"
	"time"
)

// Identity is the one certificate with which a proxy speaks for every host. It
// lives in memory, and only browsers that are given its key trust it.
type Identity struct {
	// TrustedKey is the base64 SHA-256 of the public key.
	TrustedKey string
	config     *tls.Config
}

// NewIdentity makes a new key.
func NewIdentity() (*Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's key: %w", err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "reprobox"}, DNSNames: []string{"reprobox"},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(1, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, fmt.Errorf("making the proxy's certificate: %w", err)
	}
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		return nil, fmt.Errorf("encoding the proxy's key: %w", err)
	}
	sum := sha256.Sum256(public)
	return &Identity{
		TrustedKey: base64.StdEncoding.EncodeToString(sum[:]),
		config: &tls.Config{
			Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}},
			NextProtos:   []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12,
		},
	}, nil
}
