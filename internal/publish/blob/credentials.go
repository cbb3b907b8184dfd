package blob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// roleVariables are those by which EKS and ECS say where a role's credentials are.
var roleVariables = []string{"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"}

// credentialSource is one of the places where AWS's tools look for credentials.
type credentialSource struct {
	name     string
	provider credentials.Provider
	// inUse reports whether the user seems to have configured this source, although it gave no credentials. err is its error, or nil.
	inUse func(err error) bool
}

// credentialChain takes the first source that has credentials. Unlike minio's chain, it keeps the sources' errors.
type credentialChain struct {
	sources []credentialSource
	current credentials.Provider
	// mayBeOpen allows unsigned requests if no source is in use, since a self-hosted store may need no credentials.
	mayBeOpen bool
	// whyUnsigned is set while requests are unsigned.
	whyUnsigned atomic.Pointer[error]
}

func newCredentialChain(mayBeOpen bool) *credentialChain {
	role := new(credentials.IAM)
	if !anySet(roleVariables...) {
		role.Endpoint = strings.TrimSuffix(os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "/")
	}
	return &credentialChain{mayBeOpen: mayBeOpen, sources: []credentialSource{
		{"the environment", new(credentials.EnvAWS), func(error) bool {
			return anySet("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY")
		}},
		{"the AWS profile", new(credentials.FileAWSCredentials), func(err error) bool { return anySet("AWS_PROFILE") || !lacksProfile(err) }},
		{"the role", role, func(error) bool { return anySet(roleVariables...) }},
	}}
}

func (c *credentialChain) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	c.current = nil
	var problems []string
	expected := !c.mayBeOpen
	for _, source := range c.sources {
		value, err := source.provider.RetrieveWithCredContext(cc)
		if err == nil && value.AccessKeyID != "" && value.SecretAccessKey != "" {
			c.current = source.provider
			c.whyUnsigned.Store(nil)
			return value, nil
		}
		expected = expected || source.inUse(err)
		problems = append(problems, source.name+": "+describeProblem(err))
	}
	err := fmt.Errorf("found no credentials; set access_key_id and secret_access_key, or fix one of these (%s)", strings.Join(problems, "; "))
	if expected {
		c.whyUnsigned.Store(nil)
		return credentials.Value{}, err
	}
	c.whyUnsigned.Store(&err)
	return credentials.Value{SignerType: credentials.SignatureAnonymous}, nil
}

func (c *credentialChain) Retrieve() (credentials.Value, error) {
	return c.RetrieveWithCredContext(nil)
}

func (c *credentialChain) IsExpired() bool { return c.current == nil || c.current.IsExpired() }

// explain adds to a store's error why the request was unsigned, if it was.
func (c *credentialChain) explain(err error) error {
	if why := c.whyUnsigned.Load(); why != nil {
		return fmt.Errorf("%w; the request was unsigned, as gavel %w", err, *why)
	}
	return err
}

func anySet(variables ...string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
}

// lacksProfile reports whether the profile's error says only that there is no home, file or default profile.
func lacksProfile(err error) bool {
	if _, noHome := os.UserHomeDir(); err == nil || noHome != nil && err.Error() == noHome.Error() {
		return true
	}
	// A missing credential_process or SSO token is an fs.ErrNotExist too, so only a failure to open the files counts.
	failure, bare := err.(*fs.PathError) //nolint:errorlint // minio wraps every error that is not about the two files.
	return bare && failure.Op == "open" && errors.Is(err, fs.ErrNotExist) || err.Error() == `section "default" does not exist`
}

// syntaxError matches the errors that quote a line of a credentials file, which may hold a key.
var syntaxError = regexp.MustCompile(`^(key-value delimiter not found|empty key name|unclosed section|missing closing key quote)`)

func describeProblem(err error) string {
	if err == nil {
		return "no complete pair of keys"
	}
	if kind := syntaxError.FindString(err.Error()); kind != "" {
		return "a line of its file cannot be read: " + kind
	}
	return err.Error()
}
