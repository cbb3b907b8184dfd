package config

// Slack is a channel. Give `webhook_url`, or else `token` and `channel`.
type Slack struct {
	// WebhookURL is an incoming webhook's URL, which is a secret.
	WebhookURL string `yaml:"webhook_url"`
	// Token is a bot token with the scope `chat:write`.
	Token string `yaml:"token"`
	// Channel is the id or name of a channel that the bot is in.
	Channel string `yaml:"channel"`
	// AppToken is an app-level token with the scope `connections:write`. With it, `people` answer requests with buttons.
	AppToken string `yaml:"app_token"`
	// APIURL replaces `https://slack.com/api/`.
	APIURL string `yaml:"api_url"`
}

// Webhook is a receiver of CloudEvents.
type Webhook struct {
	// URL is where to post. Redirects are not followed.
	URL string `yaml:"url"`
	// Secret is `whsec_` and base64. To sign with several, put spaces between them. If it is left out, nothing is signed.
	Secret *string `yaml:"secret"`
}

// Blob is a folder, or a prefix in an S3-compatible store.
type Blob struct {
	// URL is `file:///folder` or `s3://bucket/prefix`.
	URL string `yaml:"url"`
	// Endpoint is the URL of a store other than Amazon's. The default is `$AWS_ENDPOINT_URL`.
	Endpoint string `yaml:"endpoint"`
	// Region defaults to `$AWS_REGION`, or else to what the store says.
	Region string `yaml:"region"`
	// AccessKeyID goes with `secret_access_key`. The default is AWS's environment variables, credentials file or role.
	AccessKeyID string `yaml:"access_key_id"`
	// SecretAccessKey goes with `access_key_id`.
	SecretAccessKey string `yaml:"secret_access_key"`
}

// SQL is a database.
type SQL struct {
	// URL is `sqlite:decisions.db` or `postgres://user:password@host/database`.
	URL string `yaml:"url"`
}
