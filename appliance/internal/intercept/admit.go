package intercept

import "net"

// Admit serves a client's connection that arrived some other way than at the proxy's port.
func (p *Proxy) Admit(conn net.Conn) { go p.admit(outsideConn{conn, p.listener.Addr()}) }

// outsideConn has the proxy's own address, because a pipe's marks the inside of a CONNECT.
type outsideConn struct {
	net.Conn
	address net.Addr
}

func (c outsideConn) LocalAddr() net.Addr { return c.address }
