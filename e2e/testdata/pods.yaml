# Valid Pods that, between them, use every field of a Pod spec. They are the starting points of the mutations.
apiVersion: v1
kind: Pod
metadata:
  name: containers
  labels: {app: arena}
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 3600
  terminationGracePeriodSeconds: 45
  enableServiceLinks: false
  imagePullSecrets: [{name: registry}]
  volumes:
  - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
  - {name: disk, persistentVolumeClaim: {claimName: replays, readOnly: false}}
  initContainers:
  - name: fetch
    image: registry.example/fetch:1
    ports: [{containerPort: 7654, hostPort: 7001, protocol: UDP}]
  - name: proxy
    image: registry.example/proxy:1
    restartPolicy: Always
    readinessProbe: {grpc: {port: 9000, service: proxy}, successThreshold: 2}
    lifecycle: {postStart: {httpGet: {port: 9001}}, preStop: {tcpSocket: {port: 9001}}}
  containers:
  - name: game
    image: registry.example/arena:2.4
    imagePullPolicy: IfNotPresent
    command: [/arena]
    args: [--map, dunes]
    workingDir: /srv
    stdin: true
    stdinOnce: true
    tty: true
    terminationMessagePath: /tmp/last-words
    terminationMessagePolicy: FallbackToLogsOnError
    ports:
    - {name: game, containerPort: 7654, hostPort: 7001, protocol: UDP}
    - {name: query, containerPort: 7655, hostPort: 7001, protocol: TCP}
    resizePolicy:
    - {resourceName: cpu, restartPolicy: NotRequired}
    - {resourceName: memory, restartPolicy: RestartContainer}
    volumeMounts:
    - {name: scratch, mountPath: /scratch, subPath: maps, mountPropagation: HostToContainer}
    - {name: scratch, mountPath: /own, subPathExpr: $(POD), readOnly: true, recursiveReadOnly: IfPossible}
    volumeDevices: [{name: disk, devicePath: /dev/replays}]
    livenessProbe:
      httpGet: {path: /health, port: query, host: localhost, scheme: HTTPS, httpHeaders: [{name: X-Probe, value: live}]}
      initialDelaySeconds: 5
      timeoutSeconds: 2
      periodSeconds: 10
      successThreshold: 1
      failureThreshold: 3
      terminationGracePeriodSeconds: 5
    startupProbe: {exec: {command: [/ready]}}
    lifecycle: {postStart: {exec: {command: [/hello]}}, preStop: {sleep: {seconds: 40}}}
  - name: metrics
    image: registry.example/metrics:2
    ports: [{containerPort: 9090, hostPort: 7001, hostIP: 192.0.2.1}]
    readinessProbe: {tcpSocket: {port: 9090, host: localhost}}
---
apiVersion: v1
kind: Pod
metadata: {name: environment}
spec:
  containers:
  - name: game
    image: registry.example/arena:2.4
    env:
    - {name: MAP, value: dunes}
    - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
    - {name: ADDRESS, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
    - {name: MODE, valueFrom: {fieldRef: {fieldPath: "metadata.labels['mode']"}}}
    - {name: CORES, valueFrom: {resourceFieldRef: {containerName: game, resource: limits.cpu, divisor: 1m}}}
    - {name: RULES, valueFrom: {configMapKeyRef: {name: rules, key: ranked.ini, optional: true}}}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: keys, key: token, optional: false}}}
    envFrom:
    - {prefix: GAME_, configMapRef: {name: rules, optional: true}}
    - {secretRef: {name: keys, optional: true}}
---
apiVersion: v1
kind: Pod
metadata: {name: resources}
spec:
  resourceClaims:
  - {name: gpu, resourceClaimName: shared-gpu}
  - {name: nic, resourceClaimTemplateName: fast-nic}
  containers:
  - name: game
    image: registry.example/arena:2.4
    resources:
      requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 1G, example.com/dongle: "2", hugepages-2Mi: 4Mi}
      limits: {cpu: "2", memory: 1Gi, ephemeral-storage: 2G, example.com/dongle: "2", hugepages-2Mi: 4Mi}
      claims: [{name: gpu}, {name: nic, request: left}, {name: nic, request: right}]
  - name: pages
    image: registry.example/pages:1
    resources: {limits: {memory: 64Mi, hugepages-1Gi: 1Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: shared-resources}
spec:
  resources:
    requests: {cpu: 1500m}
    limits: {cpu: "2", memory: 2Gi, hugepages-2Mi: 8Mi}
  initContainers:
  - {name: proxy, image: registry.example/proxy:1, restartPolicy: Always, resources: {requests: {cpu: 500m}}}
  - {name: fetch, image: registry.example/fetch:1, resources: {limits: {cpu: "1", memory: 2Gi}}}
  containers:
  - {name: game, image: registry.example/arena:2.4, resources: {requests: {cpu: 500m}, limits: {cpu: "2", memory: 1Gi}}}
  - {name: pages, image: registry.example/pages:1, resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: scheduling
  labels: {app: arena, build: "14", mode: ranked}
spec:
  containers: [{name: game, image: registry.example/arena:2.4}]
  schedulerName: packer
  nodeSelector: {example.com/pool: games}
  schedulingGates: [{name: example.com/quota}, {name: example.com/map}]
  readinessGates: [{conditionType: example.com/listed}]
  tolerations:
  - {key: example.com/pool, operator: Equal, value: games, effect: NoSchedule}
  - {operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    minDomains: 2
    nodeAffinityPolicy: Honor
    nodeTaintsPolicy: Ignore
    labelSelector: {matchLabels: {app: arena}}
    matchLabelKeys: [build]
  - {maxSkew: 2, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - {key: example.com/disk, operator: In, values: [ssd, nvme]}
          - {key: example.com/cores, operator: Gt, values: ["8"]}
          matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 10
        preference:
          matchExpressions:
          - {key: example.com/spot, operator: DoesNotExist}
          - {key: example.com/rack, operator: NotIn, values: [r1]}
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: topology.kubernetes.io/zone
        namespaces: [games]
        namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}
        labelSelector: {matchExpressions: [{key: app, operator: In, values: [lobby]}]}
        matchLabelKeys: [build]
        mismatchLabelKeys: [mode]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname}}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: arena}}}
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, podAffinityTerm: {topologyKey: topology.kubernetes.io/zone}}
---
apiVersion: v1
kind: Pod
metadata: {name: classes}
spec:
  containers: [{name: game, image: registry.example/arena:2.4}]
  priorityClassName: games
  priority: 1000
  preemptionPolicy: Never
  runtimeClassName: sandbox
  overhead: {cpu: 100m}
---
apiVersion: v1
kind: Pod
metadata:
  name: host
  finalizers: [example.com/replay, orphan]
  annotations: {controller.kubernetes.io/pod-deletion-cost: "10"}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: arena, uid: 7c1f, controller: true}]
spec:
  nodeName: node-1
  hostNetwork: true
  hostPID: true
  hostIPC: true
  hostname: arena
  subdomain: games
  setHostnameAsFQDN: false
  serviceAccount: arena
  automountServiceAccountToken: false
  dnsPolicy: None
  dnsConfig:
    nameservers: [192.0.2.53, "2001:db8::53", 192.0.2.54]
    searches: [games.example.com, _tcp.example.com.]
    options: [{name: ndots, value: "2"}]
  hostAliases: [{ip: 192.0.2.7, hostnames: [lobby.example.com]}]
  securityContext: {sysctls: [{name: vm.swappiness, value: "0"}]}
  volumes: [{name: logs, hostPath: {path: /var/log, type: Directory}}]
  initContainers: [{name: fetch, image: registry.example/fetch:1, ports: [{containerPort: 7654, hostPort: 7002}]}]
  containers:
  - name: game
    image: registry.example/arena:2.4
    ports: [{containerPort: 7654}, {containerPort: 7655, hostPort: 7655}]
    securityContext: {privileged: true}
    volumeMounts: [{name: logs, mountPath: /logs, mountPropagation: Bidirectional}]
---
apiVersion: v1
kind: Pod
metadata:
  name: linux
  annotations:
    container.apparmor.security.beta.kubernetes.io/game: localhost/arena
    container.apparmor.security.beta.kubernetes.io/metrics: runtime/default
    container.seccomp.security.alpha.kubernetes.io/game: localhost/profiles/arena.json
    seccomp.security.alpha.kubernetes.io/pod: runtime/default
spec:
  os: {name: linux}
  hostUsers: false
  shareProcessNamespace: true
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    supplementalGroupsPolicy: Strict
    seLinuxChangePolicy: Recursive
    seLinuxOptions: {user: system_u, role: system_r, type: container_t, level: "s0:c1"}
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: RuntimeDefault}
    sysctls: [{name: net.core.somaxconn, value: "1024"}, {name: kernel/shmmax, value: "65536"}]
  containers:
  - name: game
    image: registry.example/arena:2.4
    securityContext:
      runAsUser: 1001
      runAsGroup: 1001
      runAsNonRoot: true
      privileged: false
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      procMount: Unmasked
      capabilities: {add: [NET_BIND_SERVICE], drop: [CAP_SYS_ADMIN]}
      seLinuxOptions: {level: "s0:c2"}
      seccompProfile: {type: Localhost, localhostProfile: profiles/arena.json}
      appArmorProfile: {type: Localhost, localhostProfile: arena}
  - {name: metrics, image: registry.example/metrics:2}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext:
    windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM'}
  containers:
  - name: game
    image: registry.example/arena:2.4
    securityContext:
      windowsOptions: {hostProcess: true, runAsUserName: player, gmsaCredentialSpecName: arena, gmsaCredentialSpec: "{}"}
  - {name: metrics, image: registry.example/metrics:2}
---
apiVersion: v1
kind: Pod
metadata: {name: files}
spec:
  serviceAccountName: arena
  containers: [{name: game, image: registry.example/arena:2.4}]
  volumes:
  - name: rules
    configMap: {name: rules, optional: true, defaultMode: 420, items: [{key: ranked, path: modes/ranked.ini, mode: 256}]}
  - name: keys
    secret: {secretName: keys, optional: true, defaultMode: 288, items: [{key: token, path: token}]}
  - name: about
    downwardAPI:
      defaultMode: 420
      items:
      - {path: labels, mode: 292, fieldRef: {fieldPath: metadata.labels}}
      - {path: memory, resourceFieldRef: {containerName: game, resource: requests.memory, divisor: 1Mi}}
  - name: all
    projected:
      defaultMode: 420
      sources:
      - configMap: {name: rules, optional: true, items: [{key: ranked, path: rules}]}
      - secret: {name: keys, optional: true, items: [{key: token, path: key}]}
      - downwardAPI: {items: [{path: build, fieldRef: {fieldPath: "metadata.annotations['example.com/build']"}}]}
      - serviceAccountToken: {audience: lobby, expirationSeconds: 600, path: token}
  - name: cache
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {use: cache}, annotations: {example.com/tier: fast}}
        spec:
          accessModes: [ReadWriteOnce, ReadOnlyMany]
          resources: {requests: {storage: 1Gi}, limits: {storage: 2Gi}}
          selector: {matchLabels: {use: cache}}
          storageClassName: fast
          volumeAttributesClassName: gold
          volumeMode: Filesystem
          volumeName: cache-1
          dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: warm}
          dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: warm}
  - name: copy
    ephemeral:
      volumeClaimTemplate:
        spec:
          accessModes: [ReadWriteOncePod]
          resources: {requests: {storage: 1Gi}}
          dataSourceRef: {kind: PersistentVolumeClaim, name: maps, namespace: games}
---
apiVersion: v1
kind: Pod
metadata: {name: drivers}
spec:
  containers: [{name: game, image: registry.example/arena:2.4}]
  volumes:
  - {name: aws, awsElasticBlockStore: {volumeID: vol-1, fsType: ext4, partition: 1, readOnly: true}}
  - name: azure-disk
    azureDisk: {diskName: maps, diskURI: /subscriptions/1/maps, kind: Managed, cachingMode: ReadOnly, fsType: ext4, readOnly: true}
  - {name: azure-file, azureFile: {secretName: keys, shareName: maps, readOnly: true}}
  - name: cephfs
    cephfs: {monitors: ["192.0.2.1:6789"], path: /maps, user: arena, secretFile: /etc/key, secretRef: {name: keys}, readOnly: true}
  - {name: cinder, cinder: {volumeID: vol-1, fsType: ext4, readOnly: true, secretRef: {name: keys}}}
  - name: csi
    csi: {driver: maps.example.com, fsType: ext4, readOnly: true, volumeAttributes: {tier: fast}, nodePublishSecretRef: {name: keys}}
  - {name: fc-names, fc: {targetWWNs: [500a0982991b8dc5], lun: 2, fsType: ext4, readOnly: true}}
  - {name: fc-ids, fc: {wwids: [3600508b4001a]}}
  - name: flex
    flexVolume: {driver: example/maps, fsType: ext4, readOnly: true, options: {tier: fast}, secretRef: {name: keys}}
  - {name: flocker-name, flocker: {datasetName: maps}}
  - {name: flocker-id, flocker: {datasetUUID: 7c1f}}
  - {name: gce, gcePersistentDisk: {pdName: maps, fsType: ext4, partition: 1, readOnly: true}}
  - {name: git, gitRepo: {repository: "https://example.com/maps.git", revision: main, directory: maps}}
  - {name: gluster, glusterfs: {endpoints: gluster, path: maps, readOnly: true}}
  - name: iscsi
    iscsi:
      targetPortal: "192.0.2.1:3260"
      portals: ["192.0.2.2:3260"]
      iqn: "iqn.2031-04.com.example:maps"
      initiatorName: eui.0123456789abcdef
      lun: 1
      iscsiInterface: default
      fsType: ext4
      readOnly: true
      chapAuthDiscovery: true
      chapAuthSession: true
      secretRef: {name: keys}
  - {name: nfs, nfs: {server: files.example.com, path: /maps, readOnly: true}}
  - {name: photon, photonPersistentDisk: {pdID: disk-1, fsType: ext4}}
  - {name: portworx, portworxVolume: {volumeID: vol-1, fsType: ext4, readOnly: true}}
  - name: quobyte
    quobyte: {registry: "a.example.com:7861,b.example.com:7861", volume: maps, user: arena, group: games, tenant: one, readOnly: true}
  - name: rbd
    rbd: {monitors: ["192.0.2.1:6789"], image: maps, pool: games, user: arena, keyring: /etc/ring, fsType: ext4, secretRef: {name: keys}, readOnly: true}
  - name: scale-io
    scaleIO:
      gateway: "https://192.0.2.1/api"
      system: games
      volumeName: maps
      secretRef: {name: keys}
      sslEnabled: true
      protectionDomain: one
      storagePool: fast
      storageMode: ThinProvisioned
      fsType: xfs
      readOnly: true
  - {name: storageos, storageos: {volumeName: maps, volumeNamespace: games, fsType: ext4, readOnly: true, secretRef: {name: keys}}}
  - {name: vsphere, vsphereVolume: {volumePath: "[store] maps", fsType: ext4, storagePolicyName: fast, storagePolicyID: 7c1f}}
