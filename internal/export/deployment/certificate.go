package deployment

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/client-go/util/cert"
)

// validity is long because nothing renews these certificates, and an expired one is an outage.
const validity = 10 * 365 * 24 * time.Hour

// certificate holds PEM. The authority's own key is thrown away.
type certificate struct{ Cert, Key, Authorities []byte }

func (v *values) addCertificate() error {
	if v.CertManager {
		return nil
	}

	chainPEM, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{
		Host: "fleetvet." + v.Namespace + ".svc", MaxAge: validity,
	})
	if err != nil {
		return err
	}

	chain, err := cert.ParseCertsPEM(chainPEM)
	if err != nil {
		return err
	}

	authorities := chain[1:]

	if v.PreviousCA != "" {
		previous, err := cert.CertsFromFile(v.PreviousCA)
		if err != nil {
			return fmt.Errorf("reading the previous authority: %w", err)
		}

		authorities = append(authorities, previous...)
	}

	leaf, leafErr := cert.EncodeCertificates(chain[0])
	bundle, bundleErr := cert.EncodeCertificates(authorities...)
	v.Certificate = certificate{Cert: leaf, Key: key, Authorities: bundle}

	return errors.Join(leafErr, bundleErr)
}
