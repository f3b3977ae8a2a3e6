package cardstore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/minio/minio-go/v7"
)

// Errors that the store wraps.
var (
	ErrNotFound = errors.New("not found")
	// ErrExists is a second write of what is written once.
	ErrExists = errors.New("already exists")
	// ErrBadName is an id or a key that the store cannot keep anything under.
	ErrBadName = errors.New("not a usable name")
	// ErrDamaged is stored content that does not fit its hash or does not decode.
	ErrDamaged = errors.New("damaged in the store; restore it from a backup")
	// ErrNewerLayout is a store that a newer version has written.
	ErrNewerLayout = errors.New("a newer version of reprobox wrote this store; upgrade reprobox")
	// ErrUnconditional is an S3 server on which a second write of a key would replace the first.
	ErrUnconditional = errors.New("the S3 server does not honour If-None-Match on a PUT, so a token or a run's result could be replaced unnoticed; " +
		"use a server that does, such as Amazon S3, Cloudflare R2 or SeaweedFS")

	errDenied = errors.New("the S3 server refuses access")
)

// AmbiguousError is a prefix that several ids begin with.
type AmbiguousError struct {
	Prefix string
	// IDs holds some of them.
	IDs []string
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("several ids begin with %s (%s); give more of the id", e.Prefix, strings.Join(e.IDs, ", "))
}

// UnavailableError is an outage or a full disk. Nothing was half-stored, and
// the same call may succeed later.
type UnavailableError struct {
	// Full is set when the cause is a lack of space.
	Full  bool
	Cause error
}

func (e *UnavailableError) Error() string {
	if e.Full {
		return fmt.Sprintf("the store is full (%v); free some space or run reprobox gc, then try again", e.Cause)
	}
	return fmt.Sprintf("the store is unavailable (%v); try again, and check the S3 server or the data folder if it lasts", e.Cause)
}

func (e *UnavailableError) Unwrap() error { return e.Cause }

// Retryable reports whether err is an [*UnavailableError].
func Retryable(err error) bool { return errors.As(err, new(*UnavailableError)) }

// s3Error sorts an error of minio-go into the store's own.
func s3Error(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var answer minio.ErrorResponse
	errors.As(err, &answer)
	switch {
	case answer.Code == minio.NoSuchKey:
		return ErrNotFound
	case answer.StatusCode == http.StatusPreconditionFailed:
		return ErrExists
	case answer.StatusCode == http.StatusInsufficientStorage, strings.Contains(answer.Code, "Quota"):
		return &UnavailableError{Full: true, Cause: err}
	case answer.StatusCode == http.StatusForbidden, answer.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%w (%w); check the access key, the secret key and the bucket's policy", errDenied, err)
	case answer.Code == minio.NoSuchBucket:
		return fmt.Errorf("the bucket is gone (%w); make the bucket again, or restore it from a backup", err)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w; name the S3 server's certificate authority in SSL_CERT_FILE", err)
	case answer.StatusCode == http.StatusNotImplemented,
		answer.StatusCode >= 300 && answer.StatusCode < 500 && answer.StatusCode != http.StatusRequestTimeout &&
			!keyBusy(err) && !slices.Contains(passingFaults, answer.Code):
		return fmt.Errorf("the S3 server refuses the request (%w); check the S3 endpoint, the region and the bucket's name", err)
	}
	return &UnavailableError{Cause: err}
}

// passingFaults have a status of 4xx, and yet the same request may succeed later.
var passingFaults = []string{"RequestTimeout", "IncompleteBody", "ExpiredToken", "TokenRefreshRequired"}

// keyBusy reports whether a write met another of the same key. R2 takes one a
// second and answers 429, and Amazon answers 409 to conditional writes that overlap.
func keyBusy(err error) bool {
	status := statusOf(err)
	return status == http.StatusTooManyRequests || status == http.StatusConflict
}

func statusOf(err error) int {
	var answer minio.ErrorResponse
	errors.As(err, &answer)
	return answer.StatusCode
}

// diskError is s3Error for the local cache.
func diskError(err error) error {
	if err == nil {
		return nil
	}
	return &UnavailableError{Full: errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT), Cause: err}
}

// about names the thing that err is about.
func about(kind, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %.80q: %w", kind, name, err)
}
