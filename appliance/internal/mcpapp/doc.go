// Package mcpapp is the host of an MCP app. The host is an ordinary web page,
// and its calls to the MCP server are ordinary exchanges: a [Bridge] answers
// them in a capture or a live run, and the card in a frozen one.
//
// So matching, redaction and overlays apply unchanged. The card holds the host's script, which keeps its
// frames from changing with reprobox. The stage must therefore go on understanding older hosts; its whole
// protocol with them is the event ask-host in page.go.
//
// The widget runs in a sandboxed frame on an origin of its own. The host answers ui/initialize and ping,
// passes on tools/call and resources/read (unless a tool's visibility lacks "app"), follows
// ui/notifications/size-changed, and grants inline and fullscreen to ui/request-display-mode. It writes
// ui/message, ui/update-model-context, ui/open-link and notifications/message to the console. A widget gets
// ui/resource-teardown before the next is drawn. No permissions are granted.
//
// A step ends once its calls are answered and the widget has rested for 400 ms, and keeps a frame named
// step-N. A call belongs to the last step that acted.
package mcpapp
