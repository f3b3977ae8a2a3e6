package config

import (
	"crypto/tls"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"
)

func TestAPFXFileIsOpenedWithItsPassphrase(t *testing.T) {
	server := httptest.NewTLSServer(nil) // It has a certificate to borrow.
	server.Close()
	pfx, err := pkcs12.Modern.Encode(server.TLS.Certificates[0].PrivateKey, server.Certificate(), nil, "made up")
	if err != nil {
		t.Fatal(err)
	}
	root, inner := project(t, `{"client_certificates": [{"origin": "https://staging.test", "pfx": "me.p12", "passphrase_env": "ME_PASSPHRASE"}]}`)
	c, err := Load(inner, "", environment(nil))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.ReadCertificates(); err == nil || !strings.Contains(err.Error(), "me.p12") {
		t.Errorf("without the file: %v", err)
	}
	if err := os.WriteFile(filepath.Join(root, "me.p12"), pfx, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := c.ReadCertificates(); err == nil || !strings.Contains(err.Error(), "passphrase_env") {
		t.Errorf("without the passphrase: %v", err)
	}
	t.Setenv("ME_PASSPHRASE", "made up")
	read, err := c.ReadCertificates()
	if err == nil {
		_, err = tls.X509KeyPair([]byte(read[0].PEM), []byte(read[0].PEM))
	}
	if err != nil {
		t.Error(err)
	}
}
