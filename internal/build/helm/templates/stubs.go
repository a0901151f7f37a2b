package templates

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Stubs selects the fixed results that replace randomness and the clock. Each result differs between
// FirstStubs and SecondStubs, so text that is the same under both depends on neither randomness nor the clock.
type Stubs int

// The sets of stubs.
const (
	FirstStubs Stubs = iota
	SecondStubs
	// ReversedKeys is FirstStubs, except that the functions keys and values return their items in reverse order.
	ReversedKeys
)

// StubbedCall is a call of a function that would depend on randomness or the clock.
type StubbedCall struct {
	Function string
	Node     *Node
	// Entry is the name of the entry that was being executed.
	Entry string
}

// stubState is the part of a run that the stubs use.
type stubState struct {
	stubs Stubs
	// calls counts the stubbed calls of the current entry, and seeds the next one. So a file's stubs
	// do not depend on other files, and an edit changes only the output of its own file.
	calls        int
	entry        string
	stubbedCalls []StubbedCall
}

// noteStub records a stubbed call. It returns a generator that is the same on each run and in each set of stubs.
func (r *run) noteStub(function string) *rand.Rand {
	r.calls++
	r.steps += callSteps
	if callers := r.callers(); len(callers) > 0 {
		r.stubbedCalls = append(r.stubbedCalls, StubbedCall{Function: function, Node: callers[0], Entry: r.entry})
	}
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%s %d", r.entry, r.calls))))
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// randomText returns a stub for a random text. The text starts with a letter if the alphabet has letters,
// since YAML would read some runs of digits and letters as a number.
func (r *run) randomText(function, alphabet string, size int) string {
	random := r.noteStub(function)
	text := make([]byte, max(0, size))
	for i := range text {
		among := alphabet
		if i == 0 && strings.HasPrefix(alphabet, letters) {
			among = letters
		}
		text[i] = among[(random.IntN(len(among))+int(r.stubs))%len(among)]
	}
	return string(text)
}

func (r *run) now(function string) time.Time {
	r.noteStub(function)
	if r.stubs == FirstStubs {
		return time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	}
	return time.Date(2031, 11, 28, 22, 58, 57, 987654321, time.UTC)
}

// stub returns the replacement for a function that depends on randomness, the clock or the machine's time zone.
// It returns nil for any other function.
func (r *run) stub(name string) any {
	switch name {
	case "randAlphaNum", "randAscii":
		return func(size int) string { return r.randomText(name, letters+digits, size) }
	case "randAlpha":
		return func(size int) string { return r.randomText(name, letters, size) }
	case "randNumeric":
		return func(size int) string { return r.randomText(name, digits[1:], size) }
	case "randBytes":
		return func(size int) string {
			return base64.StdEncoding.EncodeToString([]byte(r.randomText(name, letters, size)))
		}
	case "randInt":
		return func(from, to int) int {
			r.noteStub(name)
			return from + int(r.stubs)*(to-1-from)
		}
	case "uuidv4":
		return func() string {
			hex := r.randomText(name, digits+"abcdef", 30)
			return fmt.Sprintf("%s-%s-4%s-a%s-%s", hex[:8], hex[8:12], hex[12:15], hex[15:18], hex[18:])
		}
	case "shuffle":
		return func(text string) string {
			r.noteStub(name)
			characters := []rune(text)
			cut := min(int(r.stubs), len(characters))
			return string(slices.Concat(characters[cut:], characters[:cut]))
		}
	case "bcrypt":
		return func(password string) string { return "$2a$10$" + r.digest(name, password) }
	case "htpasswd":
		return func(user, password string) string { return user + ":$2a$10$" + r.digest(name, password) }
	case "encryptAES":
		return func(key, text string) string { return r.digest(name, key+text) }
	case "genPrivateKey":
		return func(string) string { return r.certificate(name, "").Key }
	case "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey",
		"genSignedCert", "genSignedCertWithKey":
		return func(commonName string, _ ...any) certificate { return r.certificate(name, commonName) }
	}
	return r.clockStub(name)
}

// digest is the stub for a salted hash. It depends on the text, so that a changed password shows in a plan.
func (r *run) digest(function, text string) string {
	sum := sha256.Sum256([]byte(r.randomText(function, letters, 8) + text))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (r *run) clockStub(name string) any {
	const day = "2006-01-02"
	switch name {
	case "now":
		return func() time.Time { return r.now(name) }
	case "ago":
		return func(date any) string { return r.now(name).Sub(r.timeOf(name, date)).Round(time.Second).String() }
	case "date":
		return func(layout string, date any) string { return r.format(name, layout, date, "UTC") }
	case "dateInZone", "date_in_zone":
		return func(layout string, date any, zone string) string { return r.format(name, layout, date, zone) }
	case "htmlDate":
		return func(date any) string { return r.format(name, day, date, "UTC") }
	case "htmlDateInZone":
		return func(date any, zone string) string { return r.format(name, day, date, zone) }
	case "mustToDate":
		return time.Parse
	case "toDate":
		return func(layout, text string) time.Time {
			date, _ := time.Parse(layout, text) // Helm gives the zero time too
			return date
		}
	case "durationRound":
		round := stateless()[name].(func(any) string)
		return func(duration any) string {
			if date, ok := duration.(time.Time); ok {
				return round(int64(r.now(name).Sub(date)))
			}
			return round(duration)
		}
	}
	return nil
}

func (r *run) format(function, layout string, date any, zone string) string {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		location = time.UTC
	}
	return r.timeOf(function, date).In(location).Format(layout)
}

// timeOf converts a function's argument to a time. Any other type means now, as in Helm.
func (r *run) timeOf(function string, date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case int:
		return time.Unix(int64(date), 0)
	case int64:
		return time.Unix(date, 0)
	}
	return r.now(function)
}

type certificate struct{ Cert, Key string }

// certificate returns a valid certificate, since the API server parses some CA bundles.
// It uses Ed25519, whose signatures need no randomness.
func (r *run) certificate(function, commonName string) certificate {
	const signingSteps = 200
	r.steps += signingSteps
	key := ed25519.NewKeyFromSeed([]byte(r.randomText(function, letters, ed25519.SeedSize)))
	fields := &x509.Certificate{
		SerialNumber:          big.NewInt(1),
		Subject:               pkix.Name{CommonName: strings.ToValidUTF8(commonName, "")},
		NotBefore:             time.Unix(0, 0),
		NotAfter:              time.Unix(1<<32, 0),
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	// Neither can fail for these fields and this key.
	signed, _ := x509.CreateCertificate(nil, fields, fields, key.Public(), key)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	return certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}
}

func (r *run) reverseKeys() {
	r.stubs = FirstStubs
	keys := func(mappings ...map[string]any) []string { return reversed(sortedKeys(mappings...)) }
	values := func(mapping map[string]any) []any { return reversed(sortedValues(mapping)) }
	r.addFunction("keys", r.metered(keys, costOf("keys")))
	r.addFunction("values", r.metered(values, costOf("values")))
}

func reversed[T any](items []T) []T {
	slices.Reverse(items)
	return items
}
