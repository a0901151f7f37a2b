package shell

import (
	"path/filepath"
	"testing"
)

func TestQuoteText(t *testing.T) {
	for text, want := range map[string]string{
		"apps/shop-1.yaml":  "apps/shop-1.yaml",
		"image=shop:1.0,b":  "image=shop:1.0,b",
		"":                  "''",
		"two words":         "'two words'",
		"it's":              `'it'\''s'`,
		"$HOME":             "'$HOME'",
		"apps/*":            "'apps/*'",
		"~/apps":            "'~/apps'",
		"=ls":               "'=ls'",
		"ends in a break\n": "'ends in a break\n'",
	} {
		if got := QuoteText(text); got != want {
			t.Errorf("QuoteText(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestQuoteWritesForwardSlashes(t *testing.T) {
	if got, want := Quote(filepath.Join("my apps", "shop")), "'my apps/shop'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
