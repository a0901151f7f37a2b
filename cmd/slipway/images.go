package main

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/suggest"
)

func imagesFlags() []cli.Flag {
	judging := only(lintFlags(), "no-catalog", "rule")
	output := stringFlag("output", "the list's `FORMAT`: text or json", "o")
	return slices.Concat(buildFlags(), judging, []cli.Flag{output})
}

// images writes the list to stdout even if it is incomplete. The reasons for that go to stderr, always as text.
func (s *session) images() error {
	format := s.options.Format
	if err := suggest.OneOf("the output of images", format, "text", "json"); err != nil {
		return err
	}
	_, workspace, err := s.prepare()
	if err != nil {
		return err
	}
	report, images, err := workspace.Images(s.ctx())
	if err != nil {
		return err
	}
	s.options.Format = ""
	report.Summary.PassedOver = 0 // skipped files alone are no reason to write a report
	return errors.Join(s.conclude(report, s.err, false), writeImages(s.out, images, format))
}

func writeImages(w io.Writer, images []fn.Image, format string) error {
	if format == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(map[string][]fn.Image{"images": images})
	}
	var lines strings.Builder
	for _, image := range images {
		lines.WriteString(printable(image.Image) + "\n")
	}
	_, err := io.WriteString(w, lines.String())
	return err
}
