package model

// The ways in which the app's own server fails.
const (
	CodeServerExited      = "server_exited"
	CodeServerSilent      = "server_not_listening"
	CodeServerPortTaken   = "server_port_taken"
	CodeServerNotAttached = "server_not_attached"
)
