package mcpapp

// Cards hold these addresses and the page itself, so both are part of the format.
const (
	hostName   = "host.mcp-app.localhost"
	widgetName = "widget.mcp-app.localhost"
	hostOrigin = "http://" + hostName

	// HostURL is the page that the card of an MCP app opens.
	HostURL = hostOrigin + "/"
	// WidgetOrigin is where widgets run, and so where an app under test is served.
	WidgetOrigin = "http://" + widgetName
	// WidgetFrame selects the widget's iframe in the host.
	WidgetFrame = "#widget"

	toolsPath     = "/tools"
	resourcesPath = "/resources"
	widgetsPath   = "/widgets"
	// widgetHeader carries, escaped, the URI of the widget that belongs to an answer.
	widgetHeader = "Reprobox-Widget"
)

// The names of the errors that stop a step. The host page adds those for a tool that it may not call.
const (
	CodeUnreachable = "mcp_unreachable"
	CodeTimeout     = "mcp_timeout"
	CodeMalformed   = "mcp_malformed"
	CodeBadWidget   = "mcp_bad_widget"
)

// Failure is a server that gave no usable answer, or a step that the host refuses.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Code + ": " + f.Message }
