package appliance

// Role is a node's part of a fleet's work.
type Role string

// The roles of a node. One with neither does both.
const (
	// RoleAPI answers requests, and holds the stages that they open.
	RoleAPI Role = "api"
	// RoleWorker takes runs from the queue.
	RoleWorker Role = "worker"
)

func (c Config) inFleet() bool { return c.Serving && c.NATSURL != "" }
