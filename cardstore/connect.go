package cardstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/reprobox/reprobox/cardstore/embedded"
)

// attempts is low so that an outage is reported within about a second.
const attempts = 3

func newTransport() *http.Transport {
	return &http.Transport{MaxIdleConnsPerHost: 2 * parallelReads, IdleConnTimeout: time.Minute, DisableCompression: true}
}

func embeddedBucket(dir string) (*bucket, error) {
	server, err := embedded.Start(dir)
	if err != nil {
		return nil, err
	}
	transport := newTransport()
	transport.DialContext = server.DialContext
	client, err := minio.NewCore("localhost", &minio.Options{
		Creds: credentials.NewStaticV4(server.AccessKey, server.SecretKey, ""), Region: embedded.Region,
		Transport: transport, BucketLookup: minio.BucketLookupPath, MaxRetries: attempts,
	})
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return &bucket{client: client, name: embedded.Bucket, location: dir, transport: transport, server: server}, nil
}

func remoteBucket(ctx context.Context, config S3) (*bucket, error) {
	endpoint, err := url.Parse(config.Endpoint)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" ||
		endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New(`the S3 endpoint is not a server's address; write it as "https://host:port", and give the bucket and keys apart`)
	}
	transport := newTransport()
	transport.Proxy = http.ProxyFromEnvironment
	transport.DialContext = (&net.Dialer{Timeout: 5 * time.Second}).DialContext
	transport.TLSHandshakeTimeout = 10 * time.Second
	transport.ResponseHeaderTimeout = time.Minute
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: keysFor(config), Secure: endpoint.Scheme == "https", Region: config.Region, Transport: transport, MaxRetries: attempts,
	})
	if err != nil {
		return nil, fmt.Errorf("use the S3 endpoint %s: %w", endpoint, err)
	}
	b := &bucket{client: client, name: cmp.Or(config.Bucket, embedded.Bucket), transport: transport}
	b.location = endpoint.JoinPath(b.name).String()
	if err := b.ensure(ctx, config.Region); err != nil {
		return nil, errors.Join(about("bucket", b.location, s3Error(ctx, err)), b.close())
	}
	return b, nil
}

func (b *bucket) ensure(ctx context.Context, region string) error {
	if exists, err := b.client.BucketExists(ctx, b.name); exists || err != nil {
		return err
	}
	err := b.client.MakeBucket(ctx, b.name, minio.MakeBucketOptions{Region: region})
	if err != nil {
		// Another node may have made it meanwhile.
		if exists, _ := b.client.BucketExists(ctx, b.name); exists {
			return nil
		}
	}
	return err
}

func (b *bucket) close() error {
	b.transport.CloseIdleConnections()
	if b.server == nil {
		return nil
	}
	return b.server.Close()
}
