package remote

import (
	"net/http"
	"net/netip"
	"net/url"
	"time"
)

var IsPublic = isPublic

// Impatient shortens the pauses between retries.
func (s *Store) Impatient() *Store {
	s.network.pause = time.Millisecond

	return s
}

func (s *Store) SetMaxRepositorySize(size int64) { s.network.maxRepositorySize = size }

func (s *Store) SetTimeout(timeout time.Duration) { s.timeout = timeout }

// SetPublic lets a loopback server stand for one on the internet.
func (s *Store) SetPublic(isPublic func(netip.Addr) bool) { s.network.isPublic = isPublic }

func (s *Store) SetProxy(proxy *url.URL) { s.network.proxy = http.ProxyURL(proxy) }

// VersionsIn returns the versions of each chart in an index's file.
func VersionsIn(name string) (map[string][]string, error) {
	listing, err := parseIndex(name)
	versions := map[string][]string{}

	for name, releases := range listing.Entries {
		for _, entry := range releases {
			versions[name] = append(versions[name], entry.Version)
		}
	}

	return versions, err
}
