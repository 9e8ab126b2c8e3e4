name: fleetvet
version: 0.1.0
usage: Check Kubernetes, Agones, Helm and KUDO configuration with fleetvet
description: >-
  Finds configuration that is accepted and then broken or silently changed.
  "conftest fleetvet ARGS" runs "fleetvet check ARGS".
command: $CONFTEST_PLUGIN_DIR/tools/conftest-plugin.sh
