package model

// FolderName and FolderHost are the name under which a tunnel serves the
// caller's app folder, and the host at which the appliance reaches it.
const (
	FolderName = "app"
	FolderHost = FolderName + ".tunnel.localhost"
)

// StdioName and StdioHost are the name under which a tunnel serves the caller's
// stdio server, and the host at which the appliance reaches it.
const (
	StdioName = "mcp"
	StdioHost = StdioName + ".tunnel.localhost"
)
