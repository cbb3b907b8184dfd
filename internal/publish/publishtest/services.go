package publishtest

import (
	"crypto/rand"
	"database/sql"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/gavel/gavel/internal/broker/natstest"
)

// service returns the address that .ci/services exported. Without it a test is skipped, except in CI.
func service(t testing.TB, variable string) *url.URL {
	t.Helper()
	if os.Getenv(variable) == "" {
		if os.Getenv("CI") == "true" {
			t.Fatalf("%s is not set; CI must source .ci/services", variable)
		}
		t.Skipf("%s is not set; source .ci/services to run this test", variable)
	}
	return natstest.Must(url.Parse(os.Getenv(variable)))(t)
}

// Postgres makes an empty schema for a test, and returns its URL and a connection to it.
func Postgres(t testing.TB) (*url.URL, *sql.DB) {
	t.Helper()
	address := service(t, "GAVEL_TEST_POSTGRES")
	schema := "test_" + strings.ToLower(rand.Text())
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	db := natstest.Must(sql.Open("pgx", address.String()))(t)
	t.Cleanup(func() { _ = db.Close() })
	natstest.Must(db.ExecContext(t.Context(), "CREATE SCHEMA "+schema))(t)
	return address, db
}

// PgBouncer is like Postgres, but its URL leads through a pool of one connection in transaction mode.
func PgBouncer(t testing.TB) (*url.URL, *sql.DB) {
	t.Helper()
	pooler := service(t, "GAVEL_TEST_PGBOUNCER")
	address, db := Postgres(t)
	address.Host = pooler.Host
	return address, db
}

// Bucket is a test's own prefix in a bucket.
type Bucket struct {
	// URL is s3://bucket/prefix, and Host the store's host and port.
	URL, Host                    string
	AccessKeyID, SecretAccessKey string

	client *minio.Client
	prefix string
}

// One bucket serves all tests, as SeaweedFS sets volumes aside for each.
const bucketName = "gavel-test"

// S3 returns an empty prefix for a test.
func S3(t testing.TB) Bucket {
	t.Helper()
	address := service(t, "GAVEL_TEST_S3")
	b := Bucket{Host: address.Host, AccessKeyID: address.User.Username(), prefix: strings.ToLower(rand.Text()) + "/"}
	b.URL = "s3://" + bucketName + "/" + b.prefix
	b.SecretAccessKey, _ = address.User.Password()
	b.client = natstest.Must(minio.New(b.Host, &minio.Options{Creds: credentials.NewStaticV4(b.AccessKeyID, b.SecretAccessKey, "")}))(t)
	if err := b.client.MakeBucket(t.Context(), bucketName, minio.MakeBucketOptions{}); err != nil {
		if exists, _ := b.client.BucketExists(t.Context(), bucketName); !exists {
			t.Fatal(err)
		}
	}
	return b
}

// Objects returns the content of each object, by its key after the prefix.
func (b Bucket) Objects(t testing.TB) map[string]string {
	t.Helper()
	objects := map[string]string{}
	for info := range b.client.ListObjects(t.Context(), bucketName, minio.ListObjectsOptions{Prefix: b.prefix, Recursive: true}) {
		must(t, info.Err)
		object := natstest.Must(b.client.GetObject(t.Context(), bucketName, info.Key, minio.GetObjectOptions{}))(t)
		body := natstest.Must(io.ReadAll(object))(t)
		must(t, object.Close())
		objects[strings.TrimPrefix(info.Key, b.prefix)] = string(body)
	}
	return objects
}
