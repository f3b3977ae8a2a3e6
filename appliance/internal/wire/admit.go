package wire

import "net"

// Admit serves a client's connection that arrived some other way than at the proxy's port.
func (p *Proxy) Admit(conn net.Conn) { go p.admit(conn) }
