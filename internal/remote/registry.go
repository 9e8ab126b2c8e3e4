package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	orascontent "oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
)

// ChartLayer is the Source.MediaType that takes the layer which Helm takes. The first one may be the chart's provenance.
const ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

const (
	legacyChartLayer = "application/tar+gzip"
	chartConfig      = "application/vnd.cncf.helm.config.v1+json"
	maxManifestSize  = 4 << 20
	maxTags          = 200_000
)

func (n *network) resolveArtifact(ctx context.Context, source Source) (target, error) {
	address, err := parseURL(source.URL, "oci", "http")
	if err != nil {
		return target{}, err
	}

	return retried(ctx, n, func() (target, error) {
		goal, err := n.resolveIn(ctx, source, address, address.Scheme == "http")
		if errors.Is(err, http.ErrSchemeMismatch) {
			// The server does not speak TLS. Without --allow-host this ends in a refusal.
			return n.resolveIn(ctx, source, address, true)
		}

		return goal, err
	})
}

func (n *network) resolveIn(ctx context.Context, source Source, address *url.URL, isPlain bool) (target, error) {
	repo, err := oras.NewRepository(address.Host + address.Path)
	if err != nil {
		return target{}, err
	}

	// The transport checks a token service as it checks any other address.
	client := &auth.Client{Client: n.client, Cache: auth.NewCache(), BlockedRealmPrefixes: []netip.Prefix{}}
	repo.Client, repo.PlainHTTP = client, isPlain

	// Docker's credentials name no scheme. They must not cross a network in the clear.
	if ip, _ := netip.ParseAddr(address.Hostname()); !isPlain || ip.IsLoopback() || address.Hostname() == "localhost" {
		client.Credential = registryLogin
	}

	version, descriptor, manifest, err := findManifest(ctx, repo, source)
	if err != nil {
		return target{}, err
	}

	position := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		return source.MediaType == "" || layer.MediaType == source.MediaType || source.MediaType == ChartLayer && layer.MediaType == legacyChartLayer
	})
	if position < 0 {
		return target{}, fmt.Errorf("the manifest %s has no layer of %s", descriptor.Digest, cmp.Or(source.MediaType, "any type"))
	}

	layer := manifest.Layers[position]
	if err := layer.Digest.Validate(); err != nil {
		return target{}, fmt.Errorf("the manifest %s lists the digest %q: %w", descriptor.Digest, layer.Digest, err)
	}

	return target{
		id: Source{Kind: OCI, URL: source.URL, Digest: descriptor.Digest.String(), MediaType: layer.MediaType}, version: version,
		download: func(ctx context.Context, work workspace) (string, error) {
			body, err := repo.Blobs().Fetch(ctx, layer)
			if err == nil {
				_, err = work.receive(body, layer.Digest)
			}

			if err != nil {
				return "", err
			}

			return descriptor.Digest.String(), work.unpackDownload(layer.MediaType == ChartLayer || manifest.Config.MediaType == chartConfig)
		},
	}, nil
}

func findManifest(ctx context.Context, repo *oras.Repository, source Source) (string, ocispec.Descriptor, ocispec.Manifest, error) {
	version := cmp.Or(source.Digest, source.Range, source.Ref, "latest")
	isRange := source.Digest == "" && source.Range != ""

	// An exact version needs no list of tags.
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); !isRange || err == nil && source.Filter == "" {
		if descriptor, manifest, err := readManifest(ctx, repo, version); !errors.Is(err, errdef.ErrNotFound) {
			return version, descriptor, manifest, err
		}
	}

	// The list also shows that the repository is not merely hidden from this user.
	versions, err := listVersions(ctx, repo)
	if err == nil && isRange {
		version, err = source.choose(versions)
	} else if err == nil && !slices.Contains(versions, version) {
		err = fmt.Errorf("%w: the repository has no such tag or digest", ErrNotFound)
	}

	if err != nil {
		return "", ocispec.Descriptor{}, ocispec.Manifest{}, err
	}

	descriptor, manifest, err := readManifest(ctx, repo, version)

	return version, descriptor, manifest, err
}

func listVersions(ctx context.Context, repo *oras.Repository) ([]string, error) {
	var versions []string

	err := repo.Tags(ctx, "", func(tags []string) error {
		for _, tag := range tags {
			// A tag cannot hold a plus, so Helm writes an underscore.
			versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
		}

		if len(versions) > maxTags {
			return fmt.Errorf("the list is %w of %d tags", errTooLarge, maxTags)
		}

		return nil
	})
	if err == nil && len(versions) == 0 {
		err = errors.New("the registry shows no tags")
	}

	return versions, err
}

func readManifest(ctx context.Context, repo *oras.Repository, version string) (descriptor ocispec.Descriptor, manifest ocispec.Manifest, err error) {
	descriptor, body, err := repo.FetchReference(ctx, strings.ReplaceAll(version, "+", "_"))
	if err != nil {
		return descriptor, manifest, err
	}

	defer body.Close() //nolint:errcheck // it is only read

	if descriptor.Size > maxManifestSize {
		return descriptor, manifest, tooLarge(maxManifestSize)
	}

	// This verifies the digest.
	data, err := orascontent.ReadAll(body, descriptor)
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}

	return descriptor, manifest, err
}
