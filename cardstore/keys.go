package cardstore

import (
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// keysFor returns the configured keys, or else the first that the environment,
// AWS's shared files or the machine's role gives. Those of a role are renewed.
func keysFor(config S3) *credentials.Credentials {
	if config.AccessKey != "" {
		return credentials.NewStaticV4(config.AccessKey, config.SecretKey, "")
	}
	sources := []credentials.Provider{&credentials.EnvAWS{}, &credentials.EnvMinio{}, &credentials.FileAWSCredentials{}}
	if role := roleOf(config.Region); role != nil {
		sources = append(sources, role)
	}
	chain := credentials.NewChainCredentials(sources)
	if found, _ := chain.GetWithContext(nil); found.AccessKeyID == "" {
		// A server may ask for no keys. The chain would search again for each request.
		return credentials.NewStatic("", "", "", credentials.SignatureAnonymous)
	}
	return chain
}

// roleOf honours the variables of AWS's SDKs that minio-go does not read. It is nil when no role is to be asked for.
func roleOf(region string) *credentials.IAM {
	// Away from a cloud, nothing answers at the metadata address.
	transport := &http.Transport{DisableKeepAlives: true, DialContext: (&net.Dialer{Timeout: time.Second}).DialContext}
	role := &credentials.IAM{Region: region, Client: &http.Client{Transport: transport, Timeout: 10 * time.Second}}
	switch {
	case os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		role.Endpoint = os.Getenv("AWS_ENDPOINT_URL_STS")
		transport.Proxy, transport.DialContext = http.ProxyFromEnvironment, nil
	case os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "", os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI") != "":
	case strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "true"):
		return nil
	default:
		role.Endpoint = os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")
	}
	return role
}
