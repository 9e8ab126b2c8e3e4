package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// The errors in this file leave out their causes, which quote the files that hold the passwords.

// repository is what helm repo add has stored. The zero value has no credentials.
type repository struct {
	URL, Username, Password string
	address                 *url.URL
}

func helmRepositories() ([]repository, error) {
	var file struct{ Repositories []repository }

	name := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))

	data, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) || yaml.Unmarshal(data, &file) != nil {
		return nil, fmt.Errorf("cannot read Helm's repositories in %s", name)
	}

	return file.Repositories, nil
}

// loginFor returns the innermost of Helm's repositories that holds a URL.
func (n *network) loginFor(address *url.URL) (repository, error) {
	known, err := n.repositories()
	folder := func(of *url.URL) string { return strings.TrimSuffix(path.Clean("/"+of.Path), "/") + "/" }

	var best repository

	for _, entry := range known {
		entry.address, _ = url.Parse(entry.URL)
		if entry.address != nil && isSameOrigin(entry.address, address) && strings.HasPrefix(folder(address), folder(entry.address)) &&
			(best.address == nil || len(folder(entry.address)) > len(folder(best.address))) {
			best = entry
		}
	}

	return best, err
}

func (r repository) authorize(request *http.Request) {
	request.Header.Del("Authorization")

	if r.address == nil || !isSameOrigin(r.address, request.URL) {
		return
	}

	if password, _ := r.address.User.Password(); r.Username != "" || r.address.User != nil {
		request.SetBasicAuth(cmp.Or(r.Username, r.address.User.Username()), cmp.Or(r.Password, password))
	}
}

// registryLogin looks in Helm's configuration and then in Docker's, as Helm does.
func registryLogin(ctx context.Context, host string) (auth.Credential, error) {
	options := credentials.StoreOptions{}
	helm, helmErr := credentials.NewStore(cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json")), options)

	docker, dockerErr := credentials.NewStoreFromDocker(options)
	if _, homeless := os.UserHomeDir(); dockerErr != nil && homeless != nil {
		docker, dockerErr = helm, nil
	}

	if helmErr == nil && dockerErr == nil {
		if login, err := credentials.Credential(credentials.NewStoreWithFallbacks(helm, docker))(ctx, host); err == nil {
			return login, nil
		}
	}

	return auth.EmptyCredential, fmt.Errorf("cannot read the credentials for %s; check Helm's and Docker's config.json and the helpers that they name", host)
}
