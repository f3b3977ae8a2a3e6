package cardstore

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
)

// leaveTheMachinesKeysAlone keeps every test from the keys and the role of the machine that runs it.
func leaveTheMachinesKeysAlone() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "MINIO_") {
			os.Unsetenv(name)
		}
	}
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	os.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	os.Setenv("AWS_CONFIG_FILE", os.DevNull)
}

func refuse(w http.ResponseWriter, status int, code string) bool {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%[1]s</Message></Error>", code)
	return true
}

func TestAServerWithoutConditionalWritesIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		fault   fault
		refused bool
	}{
		"ignores the header": {func(w http.ResponseWriter, r *http.Request) bool {
			return r.Header.Get("If-None-Match") != ""
		}, true},
		"does not implement it": {func(w http.ResponseWriter, r *http.Request) bool {
			return r.Header.Get("If-None-Match") != "" && refuse(w, http.StatusNotImplemented, "NotImplemented")
		}, true},
		"lets these keys only read": {func(w http.ResponseWriter, r *http.Request) bool {
			return r.Method == http.MethodPut && refuse(w, http.StatusForbidden, "AccessDenied")
		}, false},
		"is full": {func(w http.ResponseWriter, r *http.Request) bool {
			return r.Method == http.MethodPut && refuse(w, http.StatusInsufficientStorage, "Full")
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			server, current := faultyServer(t)
			open(t, Config{Dir: t.TempDir(), S3: server})
			current.Store(&c.fault)
			s, err := Open(t.Context(), Config{Dir: t.TempDir(), S3: server})
			if err == nil {
				defer s.Close()
			}
			if errors.Is(err, ErrUnconditional) != c.refused || !c.refused && err != nil {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestOnlyWhatMayPassIsRetryable(t *testing.T) {
	for _, c := range []struct {
		status    int
		code, say string
	}{
		{403, "AccessDenied", "access key"}, {404, "NoSuchBucket", "make the bucket"}, {301, "PermanentRedirect", "region"},
		{400, "AuthorizationHeaderMalformed", "region"}, {400, "EntityTooLarge", "EntityTooLarge"}, {405, "MethodNotAllowed", "endpoint"},
		{400, "RequestTimeout", ""}, {400, "ExpiredToken", ""}, {409, "ConditionalRequestConflict", ""}, {429, "ServiceUnavailable", ""},
		{500, "InternalError", ""}, {503, "SlowDown", ""}, {403, "QuotaExceeded", ""},
	} {
		err := s3Error(t.Context(), minio.ErrorResponse{StatusCode: c.status, Code: c.code, Message: c.code})
		passes := c.say == ""
		if Retryable(err) != passes || strings.Contains(err.Error(), "try again") != passes || !strings.Contains(err.Error(), c.say) || errors.Is(err, ErrNotFound) {
			t.Errorf("%d %s: %v", c.status, c.code, err)
		}
	}
}

func TestAWriteWaitsForABusyKey(t *testing.T) {
	for code, status := range map[string]int{"TooManyRequests": http.StatusTooManyRequests, "ConditionalRequestConflict": http.StatusConflict} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			s, current := faultyStore(t)
			records := Records[int](s, "counts")
			must(0, records.Put(t.Context(), "a", 1))
			free := time.Now().Add(time.Second)
			current.Store(new(fault(func(w http.ResponseWriter, r *http.Request) bool {
				return r.Method == http.MethodPut && time.Now().Before(free) && refuse(w, status, code)
			})))
			if err := records.Put(t.Context(), "a", 2); err != nil || must(records.Get(t.Context(), "a")) != 2 {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestKeysComeFromWhereAWSKeepsThem(t *testing.T) {
	server, _ := faultyServer(t)
	id, secret, expiry := server.AccessKey, server.SecretKey, time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	server.AccessKey, server.SecretKey = "", ""
	var asked atomic.Int64
	cloud := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		switch {
		case r.URL.Path == "/latest/api/token":
			fmt.Fprint(w, "session")
		case strings.HasSuffix(r.URL.Path, "/security-credentials/"):
			fmt.Fprint(w, "role")
		case r.FormValue("WebIdentityToken") == "identity":
			fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>
				<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><Expiration>%s</Expiration>
				</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`, id, secret, expiry)
		default:
			fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": %q, "Expiration": %q}`, id, secret, expiry)
		}
	}))
	defer cloud.Close()
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", cloud.URL)
	t.Setenv("AWS_ENDPOINT_URL_STS", cloud.URL)
	file := func(text string) string {
		path := filepath.Join(t.TempDir(), "file")
		must(0, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	for name, env := range map[string]map[string]string{
		"variables":      {"AWS_ACCESS_KEY_ID": id, "AWS_SECRET_ACCESS_KEY": secret},
		"shared file":    {"AWS_PROFILE": "qa", "AWS_SHARED_CREDENTIALS_FILE": file("[qa]\naws_access_key_id=" + id + "\naws_secret_access_key=" + secret)},
		"web identity":   {"AWS_WEB_IDENTITY_TOKEN_FILE": file("identity"), "AWS_ROLE_ARN": "arn:aws:iam::1:role/qa"},
		"container role": {"AWS_CONTAINER_CREDENTIALS_FULL_URI": cloud.URL + "/task"},
		"instance role":  {"AWS_EC2_METADATA_DISABLED": ""},
	} {
		t.Run(name, func(t *testing.T) {
			for name, value := range env {
				t.Setenv(name, value)
			}
			s := open(t, Config{Dir: t.TempDir(), S3: server})
			before := asked.Load()
			if putCard(t, s, "a", "a", ""); asked.Load() != before {
				t.Error("keys that are still good were asked for again")
			}
		})
	}
	before := asked.Load()
	if _, err := Open(t.Context(), Config{Dir: t.TempDir(), S3: server}); err == nil || Retryable(err) || asked.Load() != before {
		t.Errorf("without keys: %v, after %d questions to a metadata service that is turned off", err, asked.Load()-before)
	}
}
