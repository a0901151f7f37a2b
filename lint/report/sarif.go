package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name           string      `json:"name"`
			InformationURI string      `json:"informationUri"`
			Rules          []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations,omitempty"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
	Properties  lint.Summary      `json:"properties"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level   lint.Severity `json:"level"`
	Message sarifText     `json:"message"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
	Default          struct {
		Enabled bool          `json:"enabled"`
		Level   lint.Severity `json:"level,omitempty"`
	} `json:"defaultConfiguration"`
}

type sarifResult struct {
	RuleID     string          `json:"ruleId"`
	RuleIndex  int             `json:"ruleIndex"`
	Level      lint.Severity   `json:"level"`
	Message    sarifText       `json:"message"`
	Locations  []sarifLocation `json:"locations"`
	Fixes      []sarifFix      `json:"fixes,omitempty"`
	Properties finding.Variant `json:"properties,omitzero"`
}

type sarifFix struct {
	Description sarifText     `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

type sarifLocation struct {
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	} `json:"physicalLocation"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifRegion struct {
	Line      int `json:"startLine"`
	Column    int `json:"startColumn,omitempty"`
	EndColumn int `json:"endColumn,omitempty"`
}

func toSARIF(report *lint.Report, runFile string) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}, Properties: report.Summary}
	driver := &run.Tool.Driver
	driver.Name = "slipway"
	driver.InformationURI = "https://github.com/slipway-krm/slipway"
	ruleIndices := map[string]int{}
	for i, rule := range lint.Rules() {
		driver.Rules = append(driver.Rules, toSARIFRule(rule))
		ruleIndices[rule.Name] = i
	}
	findings, notice := fitSARIF(report.Findings)
	if notice != "" {
		warning := sarifNotification{Level: lint.Warning, Message: sarifText{notice}}
		run.Invocations = []sarifInvocation{{Successful: true, Notifications: []sarifNotification{warning}}}
	}
	for i := range findings {
		f := &findings[i]
		run.Results = append(run.Results, toSARIFResult(f, ruleIndices[f.Rule], runFile))
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func toSARIFRule(rule lint.Rule) sarifRule {
	entry := sarifRule{
		ID:               rule.Name,
		ShortDescription: sarifText{escapeSARIF(rule.Reason)},
		FullDescription:  sarifText{escapeSARIF(rule.Reason + " " + rule.Remedy)},
		Help:             sarifText{escapeSARIF(rule.Remedy)},
	}
	if rule.Severity != lint.Off {
		entry.Default.Enabled = true
		entry.Default.Level = rule.Severity
	}
	return entry
}

func toSARIFResult(f *lint.Finding, ruleIndex int, runFile string) sarifResult {
	// Code scanning refuses a result without a file and a line.
	var location sarifLocation
	location.Physical.Artifact.URI = uriOf(cmp.Or(f.File, runFile))
	location.Physical.Region = sarifRegion{Line: max(1, f.Line), Column: f.Column}
	result := sarifResult{
		RuleID:     f.Rule,
		RuleIndex:  ruleIndex,
		Level:      f.Severity,
		Message:    sarifText{escapeSARIF(printableKeeping("\n", describe(f)))},
		Locations:  []sarifLocation{location},
		Properties: f.Variant,
	}
	if f.Fix != nil {
		result.Fixes = []sarifFix{toSARIFFix(f.Fix, location.Physical.Artifact)}
	}
	return result
}

func toSARIFFix(fix *finding.SettledFix, artifact sarifArtifact) sarifFix {
	change := sarifChange{Artifact: artifact}
	for _, edit := range fix.Edits {
		change.Replacements = append(change.Replacements, sarifReplacement{
			Deleted:  sarifRegion{Line: edit.Line, Column: edit.Column, EndColumn: edit.EndColumn},
			Inserted: sarifText{edit.Text},
		})
	}
	return sarifFix{Description: sarifText{escapeSARIF(fix.Description)}, Changes: []sarifChange{change}}
}

var (
	sarifBraces   = strings.NewReplacer("{", "{{", "}", "}}")
	sarifBrackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// escapeSARIF keeps viewers from taking text for a placeholder or a link. Brackets, which
// most fields have, stay as they are unless they could make one.
func escapeSARIF(text string) string {
	if strings.Contains(text, "](") {
		text = sarifBrackets.Replace(text)
	}
	return sarifBraces.Replace(text)
}

func uriOf(path string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
