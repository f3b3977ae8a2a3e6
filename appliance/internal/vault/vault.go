// Package vault encrypts what must be stored but never read by anyone else:
// credentials, profiles and the inputs of queued live runs. Its key is kept
// outside the store.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// ErrWrongKey is content that was sealed with another key or label, or was changed.
var ErrWrongKey = errors.New("it was encrypted with another key")

// Vault seals values with AES-256-GCM.
type Vault struct {
	aead func() (cipher.AEAD, error)
}

// New returns a vault whose key comes from secret, or else from keyFile, which
// is made when it is first needed.
func New(secret, keyFile string) *Vault {
	var mu sync.Mutex
	return &Vault{aead: func() (aead cipher.AEAD, err error) {
		mu.Lock()
		defer mu.Unlock()
		if secret == "" {
			if secret, _, err = KeepSecret(keyFile); err != nil {
				return nil, err
			}
		}
		key, err := hkdf.Key(sha256.New, []byte(secret), nil, "reprobox vault", 32)
		if err != nil {
			return nil, err
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, err
		}
		return cipher.NewGCMWithRandomNonce(block)
	}}
}

// Seal encrypts value's JSON. Only the same label opens it, so that one record
// cannot be passed off as another.
func (v *Vault) Seal(label string, value any) ([]byte, error) {
	aead, err := v.aead()
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, plain, []byte(label)), nil
}

// Open decrypts what [Vault.Seal] returned into value.
func (v *Vault) Open(label string, sealed []byte, value any) error {
	aead, err := v.aead()
	if err != nil {
		return err
	}
	plain, err := aead.Open(nil, nil, sealed, []byte(label))
	if err != nil {
		return ErrWrongKey
	}
	return json.Unmarshal(plain, value)
}

// KeepSecret returns the random text in a file that only its owner can read,
// and makes the file if there is none. Processes that race get the same text.
func KeepSecret(path string) (secret string, made bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = create(path, strings.ToLower(rand.Text()+rand.Text())+"\n"); err == nil || errors.Is(err, fs.ErrExist) {
			made = err == nil
			data, err = os.ReadFile(path)
		}
	}
	if secret = strings.TrimSpace(string(data)); err == nil && secret == "" {
		err = fmt.Errorf("%s is empty; delete it to get a new one", path)
	}
	return secret, made, err
}

func create(path, text string) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(text)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err = os.Link(temp.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.Rename(temp.Name(), path) // Some file systems have no links.
}
