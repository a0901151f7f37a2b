// Package admission reports what the API server's admission control says about an object: its default plugins,
// Pod Security, admission policies and quotas. It runs the server's own code, and the policy engines as its webhooks.
package admission
