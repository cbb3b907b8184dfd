package blob

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
)

// bucket is a store that speaks S3, where one PUT is atomic.
type bucket struct {
	client       *minio.Client
	name, prefix string
	chain        *credentialChain
}

func newBucket(options config.Blob) (*Destination, error) {
	address, err := url.Parse(options.URL)
	if err != nil || address.User != nil || address.RawQuery != "" || s3utils.CheckValidBucketName(address.Host) != nil {
		return nil, errors.New("url must be like s3://bucket/prefix; endpoint, region, access_key_id and secret_access_key are settings of their own")
	}
	if (options.AccessKeyID == "") != (options.SecretAccessKey == "") {
		return nil, errors.New("access_key_id and secret_access_key go together; set both or neither")
	}
	endpoint, err := publish.ParseHTTPURL(cmp.Or(options.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil {
		return nil, fmt.Errorf("endpoint %w", err)
	}
	if strings.Trim(endpoint.Path, "/") != "" || endpoint.User != nil {
		return nil, errors.New("endpoint must be only a scheme, host and port; the bucket goes in url")
	}
	chain := newCredentialChain(!s3utils.IsAmazonEndpoint(*endpoint))
	keys := credentials.New(chain)
	if options.AccessKeyID != "" {
		keys = credentials.NewStaticV4(options.AccessKeyID, options.SecretAccessKey, "")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      keys,
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(options.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 1, // attempts; the runner does the retrying
	})
	if err != nil {
		return nil, fmt.Errorf("endpoint: %w", err)
	}
	return &Destination{
		store:   bucket{client: client, chain: chain, name: address.Host, prefix: strings.Trim(address.Path, "/")},
		secrets: publish.Secrets{options.SecretAccessKey, os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")},
	}, nil
}

// put never returns a permanent failure. Keys are always valid and objects are small, so any error affects every object
// until an operator fixes it.
func (b bucket) put(ctx context.Context, key, contentType string, body []byte) error {
	// A bucket with object lock takes nothing without a checksum.
	options := minio.PutObjectOptions{ContentType: contentType, SendContentMd5: true}
	if _, err := b.client.PutObject(ctx, b.name, path.Join(b.prefix, key), bytes.NewReader(body), int64(len(body)), options); err != nil {
		return fmt.Errorf("write to the bucket %s: %w", b.name, b.chain.explain(err))
	}
	return nil
}

func (b bucket) remove(ctx context.Context, key string) error {
	return b.client.RemoveObject(ctx, b.name, path.Join(b.prefix, key), minio.RemoveObjectOptions{})
}

func (b bucket) get(ctx context.Context, key string) ([]byte, error) {
	object, err := b.client.GetObject(ctx, b.name, path.Join(b.prefix, key), minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = object.Close() }()
	return io.ReadAll(object)
}

func (b bucket) list(ctx context.Context, prefix string) (keys []string, err error) {
	full := path.Join(b.prefix, prefix)
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: full}) {
		if object.Err != nil {
			return nil, object.Err
		}
		keys = append(keys, prefix+strings.TrimPrefix(object.Key, full))
	}
	return keys, ctx.Err()
}
