package pull

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// outputWaitDelay is how long a finished program's children may keep its output open.
const outputWaitDelay = time.Second

// runProgram runs a program, with no shell and no stdin. A nil environment is the process's own.
func runProgram(ctx context.Context, environment []string, program string, args ...string) ([]byte, error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Env = environment
	command.Stderr = &stderr
	command.WaitDelay = outputWaitDelay
	out, err := command.Output()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // ssh may leave a shared connection open
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is not on the PATH; install it", program)
	case strings.TrimSpace(stderr.String()) == "":
		return nil, fmt.Errorf("%s failed: %w", program, err)
	}
	return nil, fmt.Errorf("%s says: %s", program, summarize(stderr.String()))
}

// summarize joins the first lines of a program's stderr into one line, without hints, warnings, labels and credentials.
func summarize(stderr string) string {
	const maxLines = 3
	var kept []string
	for line := range strings.Lines(withoutSecrets(stderr)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "hint:") || strings.HasPrefix(strings.ToLower(line), "warning:") {
			continue
		}
		for _, label := range []string{"Error: ", "error: ", "fatal: "} {
			line = strings.TrimPrefix(line, label)
		}
		kept = append(kept, strings.TrimSuffix(line, "."))
	}
	return strings.Join(kept[:min(len(kept), maxLines)], "; ")
}

// urlWithQuery needs no scheme or host, since git quotes some URLs by their path alone.
var urlWithQuery = lazy.Regexp(`/[^\s?"']*\?[^\s"']+`)

// withoutSecrets takes the credentials and the query out of each URL in a message.
func withoutSecrets(message string) string {
	return urlWithQuery().ReplaceAllStringFunc(cache.WithoutCredentials(message), cache.Redacted)
}
