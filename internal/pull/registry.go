package pull

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

const (
	// maxManifest is the size that the distribution specification asks registries to accept.
	maxManifest = 4 << 20
	maxTags     = 1_000_000
	maxTagPages = 10_000
)

// provenanceLayer is the media type of a signed chart's second file. Helm may push it as the first layer.
const provenanceLayer = "application/vnd.cncf.helm.chart.provenance.v1.prov"

// fetchArtifact unpacks an artifact's layer into an empty folder, as Flux's source-controller does.
func fetchArtifact(ctx context.Context, item cache.Item, folder string) error {
	archive, err := downloadLayer(ctx, item, filepath.Dir(folder))
	if err != nil {
		return err
	}
	return unpack(archive, folder, asPacked)
}

// downloadLayer writes an artifact's layer into a folder, and returns the file's path. It verifies every digest.
func downloadLayer(ctx context.Context, item cache.Item, folder string) (archive string, err error) {
	repository, err := repositoryAt(item.URL)
	if err != nil {
		return "", err
	}
	layer, err := layerOf(ctx, repository, item)
	if lacksTLS(err) && isLoopback(&url.URL{Host: repository.Reference.Registry}) {
		repository.PlainHTTP = true
		layer, err = layerOf(ctx, repository, item)
	}
	if err != nil {
		return "", registryError(err)
	}
	archive = filepath.Join(folder, "layer")
	if err := saveLayer(ctx, repository, layer, archive); err != nil {
		return "", registryError(err)
	}
	return archive, nil
}

func repositoryAt(address string) (*remote.Repository, error) {
	name, isOCI := strings.CutPrefix(address, "oci://")
	repository, err := remote.NewRepository(name)
	if !isOCI || err != nil || repository.Reference.Reference != "" {
		return nil, errors.New("an artifact's URL is oci://HOST/NAME in lower case, without a tag or credentials")
	}
	repository.Client = &auth.Client{Client: httpClient, Cache: auth.NewCache(), Credential: credentialFor}
	repository.TagListMaxPages = maxTagPages
	return repository, nil
}

// credentialFor looks where Helm does: in its own logins, and then in Docker's.
func credentialFor(ctx context.Context, host string) (auth.Credential, error) {
	var stores []credentials.Store
	helmConfig := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	// A file of logins that cannot be read must not block a public artifact.
	if store, err := credentials.NewStore(helmConfig, credentials.StoreOptions{}); err == nil {
		stores = append(stores, store)
	}
	if store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		stores = append(stores, store)
	}
	for _, store := range stores {
		if found, err := credentials.Credential(store)(ctx, host); err == nil && found != auth.EmptyCredential {
			return found, nil
		}
	}
	return auth.EmptyCredential, nil
}

// manifest is an image's manifest or an index, whichever the registry sends.
type manifest struct {
	Layers    []ocispec.Descriptor `json:"layers"`
	Manifests []ocispec.Descriptor `json:"manifests"`
}

// layerOf finds the layer of an artifact that Flux would use.
func layerOf(
	ctx context.Context, repository *remote.Repository, item cache.Item,
) (layer ocispec.Descriptor, err error) {
	reference, err := referenceOf(ctx, repository, item)
	if err != nil {
		return layer, err
	}
	m, err := manifestAt(ctx, repository, reference)
	if i := slices.IndexFunc(m.Manifests, isForDefaultPlatform); err == nil && i >= 0 {
		m, err = manifestAt(ctx, repository, m.Manifests[i].Digest.String())
	}
	if err != nil {
		return layer, err
	}
	if item.MediaType == "" && len(m.Layers) > 0 && m.Layers[0].MediaType == provenanceLayer {
		return layer, errors.New("its first layer, which Flux takes, is a signature; " +
			"set layerSelector.mediaType to " + cache.ChartLayer)
	}
	for _, layer := range m.Layers {
		if item.MediaType == "" || layer.MediaType == item.MediaType {
			return layer, nil
		}
	}
	if item.MediaType != "" {
		return layer, fmt.Errorf("it has no layer of the type %q", item.MediaType)
	}
	return layer, errors.New("it has no layers")
}

// isForDefaultPlatform matches the entry of an index that Flux uses, whatever machine it runs on.
func isForDefaultPlatform(entry ocispec.Descriptor) bool {
	return entry.Platform == nil || entry.Platform.OS == "linux" && entry.Platform.Architecture == "amd64"
}

// referenceOf returns an item's tag or digest. For a version range, that is the highest tag in it.
func referenceOf(ctx context.Context, repository *remote.Repository, item cache.Item) (string, error) {
	if !item.IsRange {
		return item.Version, nil
	}
	var tags []string
	err := repository.Tags(ctx, "", func(page []string) error {
		if tags = append(tags, page...); len(tags) > maxTags {
			return errors.New("the registry lists tags without end")
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return item.HighestTag(tags)
}

func manifestAt(ctx context.Context, repository *remote.Repository, reference string) (m manifest, err error) {
	described, body, err := repository.FetchReference(ctx, reference)
	if errors.Is(err, errdef.ErrNotFound) {
		return m, errors.New("the registry answers 404 Not Found: it has no such artifact, tag or digest")
	}
	if err != nil {
		return m, err
	}
	defer func() { _ = body.Close() }()
	if described.Size > maxManifest {
		return m, errors.New("its manifest is over the limit of 4 MiB")
	}
	text, err := content.ReadAll(body, described)
	if err == nil && json.Unmarshal(text, &m) != nil {
		err = errors.New("what the server sent is not an OCI manifest")
	}
	return m, err
}

func saveLayer(ctx context.Context, repository *remote.Repository, layer ocispec.Descriptor, name string) error {
	switch {
	case layer.Digest.Validate() != nil:
		return errors.New("its layer has no valid digest")
	case layer.Size > files.MaxInput:
		return errTooLarge
	}
	body, err := repository.Blobs().Fetch(ctx, layer)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	verifying := content.NewVerifyReader(body, layer)
	if err := writeFile(name, verifying); err != nil {
		return err
	}
	return verifying.Verify()
}

// registryError rewords an error without any of the response's body, which might repeat the credentials.
func registryError(err error) error {
	const howToLogIn = "; if it is private, run docker login or helm registry login"
	refusal, isRefusal := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return errors.New("the registry answers " + statusText(http.StatusUnauthorized) + howToLogIn)
	case isRefusal && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden):
		return errors.New("the registry answers " + statusText(refusal.StatusCode) + howToLogIn)
	case isRefusal:
		return errors.New("the registry answers " + statusText(refusal.StatusCode))
	case errors.Is(err, errdef.ErrNotFound):
		return errors.New("the registry answers 404 Not Found for its layer")
	case errors.Is(err, errdef.ErrInvalidReference):
		return errors.New("the version is neither a tag nor a digest")
	case errors.Is(err, content.ErrMismatchedDigest), errors.Is(err, content.ErrTrailingData):
		return errors.New("what the registry sent does not match its digest")
	}
	return requestError(err)
}
