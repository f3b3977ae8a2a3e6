// Package embedded is the S3 server that runs when none is configured:
// versitygw on a unix socket, serving one folder as one bucket. It is not for
// use outside reprobox.
//
// Objects are plain files without extended attributes, so the folder works on
// any file system and any tool can copy it. A write is on disk before it is
// acknowledged. Any number of servers, in one process or many, may share a folder.
package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/versity/versitygw/auth"
	"github.com/versity/versitygw/s3api"
	"github.com/versity/versitygw/s3api/middlewares"
)

// The server's one bucket and its region.
const (
	Bucket = "reprobox"
	Region = "us-east-1"
)

const maxConnections = 4096

// Server is a running S3 server. Its keys are drawn at each start.
type Server struct {
	AccessKey, SecretKey string

	socket    string
	socketDir string
	folder    *folder
	api       *s3api.S3ApiServer
	// served is closed when the server has stopped.
	served chan struct{}
}

// Start serves dir, which it makes if need be.
func Start(dir string) (*Server, error) {
	folder, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{AccessKey: rand.Text(), SecretKey: rand.Text(), folder: folder, served: make(chan struct{})}
	if err := s.serve(); err != nil {
		return nil, errors.Join(fmt.Errorf("start the embedded S3 server: %w", err), s.release())
	}
	return s, nil
}

// serve uses s3api and not embedgw, which allows one server in a process.
func (s *Server) serve() (err error) {
	if err := s.chooseSocket(); err != nil {
		return err
	}
	listening := make(chan struct{})
	root := auth.Account{Access: s.AccessKey, Secret: s.SecretKey, Role: auth.RoleAdmin}
	s.api, err = s3api.New(s.folder, middlewares.RootUserConfig{Access: root.Access, Secret: root.Secret}, Region,
		auth.NewIAMServiceSingle(root), nil, nil, nil, nil,
		s3api.WithQuiet(), s3api.WithKeepAlive(), s3api.WithConcurrencyLimiter(maxConnections, maxConnections),
		s3api.WithOnListen(func() { close(listening) }))
	if err != nil {
		return err
	}
	var failure error
	go func() {
		failure = s.api.ServeMultiPort([]string{s.socket})
		close(s.served)
	}()
	select {
	case <-listening:
		return nil
	case <-s.served:
		return failure
	}
}

// chooseSocket keeps the socket out of the data folder, whose path may be
// longer than a socket's can be.
func (s *Server) chooseSocket() (err error) {
	if runtime.GOOS == "linux" {
		// An abstract socket leaves nothing behind when the process is killed.
		s.socket = "@reprobox-" + rand.Text()
		return nil
	}
	const longestParent = 70
	parent := os.TempDir()
	if len(parent) > longestParent && runtime.GOOS != "windows" {
		parent = "/tmp"
	}
	s.socketDir, err = os.MkdirTemp(parent, "reprobox-")
	s.socket = filepath.Join(s.socketDir, "s3")
	return err
}

// DialContext connects to the server, whatever the address.
func (s *Server) DialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", s.socket)
}

// Close stops the server from accepting connections. Requests under way run
// to their end, but Close does not wait for them: versitygw polls for that ten
// times a second, which every command would pay for.
func (s *Server) Close() error {
	for {
		go func() { _ = s.api.ShutDown() }() // its error is only that it waited in vain
		select {
		case <-s.served:
			return s.release()
		case <-time.After(50 * time.Millisecond):
			// A server that has not yet begun to accept misses the request to stop.
		}
	}
}

func (s *Server) release() error {
	s.folder.files.Shutdown()
	return os.RemoveAll(s.socketDir)
}
