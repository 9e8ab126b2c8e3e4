#!/usr/bin/env bash
# Installs the pinned linters and peers into DIR/bin. Needs Go and micromamba.
set -euo pipefail

dir=${1:?usage: tools/install.sh DIR}

conda_packages=(
	conftest=0.68.0 etcd=3.4.16 golangci-lint=2.12.2 kubernetes-client=1.34.3
	kubernetes-helm=4.2.0 kubernetes-server=1.34.3 kustomize=5.8.1 opa=1.17.0 regal=0.39.0
)
# Older than the OPA 1.5 in Gatekeeper 3.19, which conda-forge lacks: it proves the exports on old type checkers.
old_opa=opa=0.70.0
# These have a prefix of their own, because this Argo CD runs Helm 3, whose binary is also named helm.
gitops_packages=(argocd-cli=3.4.3 flux=2.8.8 kubernetes-helm=3.19.0 redis-server=8.8.0)
# The argocd binary does not hold its CRDs, so they come from its Go module.
argocd_module=github.com/argoproj/argo-cd/v3@v3.4.3
go_packages=(
	github.com/open-policy-agent/gatekeeper/v3/cmd/gator@v3.23.1
	github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0
)

pins="${conda_packages[*]} $old_opa ${gitops_packages[*]} $argocd_module ${go_packages[*]}"
if [[ -f $dir/pins && $(<"$dir/pins") == "$pins" ]]; then
	exit 0
fi

if ! command -v micromamba >/dev/null; then
	echo "micromamba is not on PATH: install it, or put these on PATH yourself: $pins" >&2
	exit 1
fi

conda_install() {
	local prefix=$1 action=create
	shift
	if [[ -d $prefix/conda-meta ]]; then
		action=install
	fi
	micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

conda_install "$dir" "${conda_packages[@]}"
conda_install "$dir/old" "$old_opa"
ln -sf ../old/bin/opa "$dir/bin/opa-0.70"

conda_install "$dir/gitops" "${gitops_packages[@]}"
ln -sf ../gitops/bin/{argocd,flux,redis-server} "$dir/bin"
ln -sf ../gitops/bin/helm "$dir/bin/helm-3"

(cd / && go mod download "$argocd_module")
mkdir -p "$dir/share"
awk 'FNR == 1 { print "---" } 1' "$(go env GOMODCACHE)/$argocd_module"/manifests/crds/*-crd.yaml >"$dir/share/argocd-crds.yaml"

for package in "${go_packages[@]}"; do
	CGO_ENABLED=0 GOBIN=$dir/bin go install "$package"
done

echo "$pins" >"$dir/pins"
