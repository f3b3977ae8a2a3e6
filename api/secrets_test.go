package api

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// filesHolding lists the files under a folder that hold a text.
func filesHolding(dir, text string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil // A browser's files come and go.
		}
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func TestAnOpenCaptureTellsAndLeavesNoSecret(t *testing.T) {
	temp := must(os.MkdirTemp("", "t"))(t) // A socket's path must be short.
	t.Cleanup(func() { _ = os.RemoveAll(temp) })
	t.Setenv("TMPDIR", temp)
	token := rand.Text() + rand.Text() + rand.Text()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/me" {
			fmt.Fprintf(w, `{"access_token": %q}`, token)
			return
		}
		fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,"><p></p><input type=password><a download=key.txt>Save</a><script type=module>
			const { access_token } = await (await fetch('/me')).json(), $ = (s) => document.querySelector(s);
			$('a').href = URL.createObjectURL(new Blob([access_token]));
			$('p').textContent = access_token;
		</script>`)
	}))
	defer server.Close()
	b := newTestbed(t, appliance.Config{})
	id := b.openCapture(b.scenario(server.URL, "")).ID

	acted := must(b.Act(b.ctx, id, b.steps(`{"action": "wait_for", "selector": "a[href]"}, {"action": "click", "selector": "a"},
		{"action": "fill", "selector": "input", "value": "`+sitePassword+`"}`)))(t)
	cut := must(b.Observe(b.ctx, id, client.OutlineOptions{MaxText: 60}))(t)
	run := must(b.StageEvidence(b.ctx, id))(t)
	if told := must(json.Marshal([]any{acted, cut, run}))(t); bytes.Contains(told, []byte(token[:12])) {
		t.Errorf("the stage told: %s", told)
	}
	if left := filesHolding(temp, token); len(run.Downloads) != 1 || run.Downloads[0].Size != int64(len(token)) || left != nil {
		t.Errorf("downloads %+v, and a kill would leave %v", run.Downloads, left)
	}

	nodes := acted.Observation.Nodes
	standIn := nodes[slices.IndexFunc(nodes, func(n client.Node) bool { return len(n.Name) == len(token) })].Name
	if checked := must(b.Act(b.ctx, id, b.steps(`{"action": "expect", "selector": "p", "text": "`+standIn+`"}`)))(t); checked.Steps[0].Status != card.StepOK {
		t.Errorf("a check of what the agent saw gave %+v", checked.Checks)
	}

	draft := must(b.StopCapture(b.ctx, id))(t)
	if left := filesHolding(b.home, sitePassword); left != nil || !draft.Proof.Exact {
		t.Errorf("the draft's proof is %+v, and %v hold the password", draft.Proof, left)
	}
	saved := must(b.SaveDraft(b.ctx, draft.ID, client.SaveRequest{Bug: &card.Bug{Description: "Use sam / " + sitePassword + " to see " + token}}))(t)
	if text := saved.Bug.Description; strings.Contains(text, sitePassword) || !strings.HasSuffix(text, " to see "+standIn) {
		t.Errorf("the description is %q", text)
	}
}

func TestAStagingSiteGetsItsLoginAndCertificateAndTheCardNeither(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "sam" || password != sitePassword+"/" {
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,"><p id=user>sam</p>`)
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	own := server.TLS.Certificates[0]
	text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]}))
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(own.PrivateKey))(t)}))

	b := newTestbed(t, appliance.Config{})
	req := client.CaptureRequest{Scenario: b.scenario(strings.Replace(server.URL, "//", "//sam:"+sitePassword+"%2F@", 1), `{"action": "goto", "value": "/next"}, `+signedIn)}
	req.ClientCertificates = []client.ClientCertificate{{Origin: server.URL, PEM: text}}
	b.refused(errorOf(b.Capture(b.ctx, req)), model.CodeBadOptions, server.URL, "its own key")

	req.ClientCertificates[0].PEM = "\ufeff" + strings.ReplaceAll(text+key, "\n", "\r\n")
	b.run(client.Passed, client.RunRequest{Card: b.save(req)})
	holdsNoSecret(t, b.home)
}
