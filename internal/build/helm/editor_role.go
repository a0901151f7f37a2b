package helm

import (
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
)

// Role is what a file is to the chart that it lies in.
type Role int

// The roles.
const (
	NoRole Role = iota
	Template
	ValuesFile
)

// RoleOf returns the folder of the chart that contains a file, and the file's role, judging by its path.
func RoleOf(from files.Files, file string) (chart string, _ Role) {
	chart = filepath.Dir(file)
	for !files.IsFile(from, filepath.Join(chart, charts.MetadataName)) {
		if chart == filepath.Dir(chart) {
			return "", NoRole
		}
		chart = filepath.Dir(chart)
	}
	inChart, _ := filepath.Rel(chart, file) // it lies within
	switch top, _, _ := strings.Cut(filepath.ToSlash(inChart), "/"); {
	case top == "templates":
		return chart, Template
	case top == "ci", strings.Contains(top, "values") && top != charts.SchemaName:
		return chart, ValuesFile
	}
	return chart, NoRole
}
