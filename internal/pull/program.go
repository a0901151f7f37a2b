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

// lingering is how long the children of a program that has ended may keep its output open.
const lingering = time.Second

// output runs a program, with no shell and no stdin. A nil environment is the process's own.
func output(ctx context.Context, environment []string, program string, args ...string) ([]byte, error) {
	var complaint strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Env, command.Stderr, command.WaitDelay = environment, &complaint, lingering
	out, err := command.Output()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // ssh may leave a shared connection open
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is not on the PATH; install it", program)
	case strings.TrimSpace(complaint.String()) == "":
		return nil, fmt.Errorf("%s failed: %w", program, err)
	}
	return nil, fmt.Errorf("%s says: %s", program, gistOf(complaint.String()))
}

// gistOf puts the first lines of a program's complaint on one, without advice, labels and credentials.
func gistOf(complaint string) string {
	const maxLines = 3
	var kept []string
	for line := range strings.Lines(withoutSecrets(complaint)) {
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

// urlWithQuery also matches in a path, which is how git quotes some URLs.
var urlWithQuery = lazy.Regexp(`/[^\s?"']*\?[^\s"']+`)

// withoutSecrets takes the credentials and the query out of each URL in a message.
func withoutSecrets(message string) string {
	return urlWithQuery().ReplaceAllStringFunc(cache.WithoutCredentials(message), cache.Redacted)
}
