package worklist

import (
	"context"
	"fmt"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// Read loads and builds objects that are consulted but not judged, such as a previous state. No paths give no units.
func Read(
	ctx context.Context, from files.Files, paths []string, options load.Options,
) (*load.Input, []*unit.Unit, error) {
	if len(paths) == 0 {
		return nil, nil, nil
	}
	input, err := load.List(ctx, options.Confine(from, paths), paths, options)
	if err != nil {
		return nil, nil, err
	}
	units, err := Build(input)
	return input, units, err
}

// ReadComplete is like Read, but fails unless every object is readable, since verdicts would be wrong without it.
func ReadComplete(ctx context.Context, from files.Files, paths []string, options load.Options) ([]*unit.Unit, error) {
	options.NoFollow = true
	input, units, err := Read(ctx, from, paths, options)
	if input == nil || err != nil {
		return nil, err
	}
	for _, u := range units {
		if gaps := u.Gaps(); len(gaps) > 0 {
			at := gaps[0].NodeLocation()
			cause := strings.TrimSuffix(gaps[0].Message()+"; "+gaps[0].Help(), "; ")
			return nil, fmt.Errorf("%s:%d: %s", at.File, max(1, at.Span.Line), cause)
		}
	}
	return units, input.CheckComplete()
}
