package model

// MCPServer is the real server of an MCP app, in place of the one that its scenario or card names.
type MCPServer struct {
	// URL is a Streamable HTTP endpoint.
	URL string `json:"url,omitempty"`
	// Token is sent to the server as a bearer token, and is kept nowhere.
	Token string `json:"token,omitempty"`
	// Stdio takes the server that the caller lends through its tunnel.
	Stdio bool `json:"stdio,omitempty"`
	// Command is that server's program and arguments. The Go client starts it in Dir, and sends neither.
	Command []string `json:"-"`
	Dir     string   `json:"-"`
}
