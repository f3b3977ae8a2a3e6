package appserver

// listener is the process that has the server's port.
type listener struct {
	// stranger is set when it is none of the command's.
	stranger     bool
	program      string
	hasVariables bool
}
