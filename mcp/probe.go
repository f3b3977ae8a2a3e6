package mcp

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
)

const probeTime = 30 * time.Second

// ProbeCommand starts a stdio server as an agent's client would, and shakes hands with it.
func ProbeCommand(ctx context.Context, command *exec.Cmd) client.Probe {
	return probe(ctx, "mcp", "over stdio", &sdk.CommandTransport{Command: command}, "run `reprobox mcp --verbose`, and read what it prints to stderr")
}

// ProbeURL shakes hands with an appliance's /mcp.
func ProbeURL(ctx context.Context, endpoint, token string) client.Probe {
	transport := &sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: &http.Client{Transport: bearer(token)}, MaxRetries: -1, DisableStandaloneSSE: true}
	result := probe(ctx, "mcp http", "at "+endpoint, transport, "check REPROBOX_TOKEN, and that a proxy passes on /mcp and its event streams")
	if result.Status == client.ProbeFail {
		result.Status = client.ProbeWarn // Agents can still use stdio.
	}
	return result
}

func probe(ctx context.Context, name, where string, transport sdk.Transport, fix string) client.Probe {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	failed := func(step string, err error) client.Probe {
		return client.Probe{Name: name, Status: client.ProbeFail, Detail: fmt.Sprintf("%s %s failed: %v", step, where, err), Fix: fix}
	}
	connection, err := sdk.NewClient(&sdk.Implementation{Name: "reprobox doctor", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return failed("the handshake", err)
	}
	defer connection.Close()
	listed, err := connection.ListTools(ctx, nil)
	if err != nil {
		return failed("listing the tools", err)
	}
	detail := fmt.Sprintf("%d tools %s, protocol %s", len(listed.Tools), where, connection.InitializeResult().ProtocolVersion)
	return client.Probe{Name: name, Status: client.ProbeOK, Detail: detail}
}

type bearer string

func (token bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	// A redirect must not carry the token to another host.
	if req.Response == nil {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+string(token))
	}
	return http.DefaultTransport.RoundTrip(req)
}
