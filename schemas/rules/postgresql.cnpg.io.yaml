# CloudNativePG
optOut: {cnpg.io/validation: disabled}

bases:
  Cluster: {spec: {instances: 3, storage: {size: 10Gi}}}
  Pooler: {spec: {cluster: {name: orders}, pgbouncer: {}}}

rules:
- message: shared_buffers does not fit into the memory that is requested
  help: raise the request, or lower shared_buffers to about a quarter of it; a bare number counts as MB
  by: webhook
  in: [Cluster.spec]
  with: [postgresql.parameters.shared_buffers, resources.requests.memory]
  # The webhook reads a bare number as megabytes. Huge pages may hold the buffers.
  when: >-
    ![self.resources.requests, self.resources.?limits.orValue({})].exists(r, r.exists(k, k.startsWith('hugepages-'))) &&
    [self.postgresql.parameters.shared_buffers.replace(' ', '').upperAscii()].exists(buffers,
    buffers.matches('^[0-9]+([KMGT]B)?$') &&
    [quantity(string(self.resources.requests.memory))].exists(request, request.isGreaterThan(quantity('0')) &&
    request.isLessThan(quantity(buffers.endsWith('B') ? buffers.replace('B', 'i') : buffers + 'Mi'))))
  at: resources.requests.memory
  passes: {spec: {postgresql: {parameters: {shared_buffers: 1024MB}}, resources: {requests: {memory: 1Gi}}}}
  fails: {spec: {postgresql: {parameters: {shared_buffers: 1GB}}, resources: {requests: {memory: 1G}}}}

- message: shared_buffers is not in one of PostgreSQL's units
  help: write kB, MB or GB, as in 256MB
  by: webhook
  in: [Cluster.spec.postgresql.parameters.shared_buffers]
  when: "!self.matches('^[-+]?[0-9]+$|^[-+0-9. ]+[kKMGTPE]?B$')"
  passes: {spec: {postgresql: {parameters: {shared_buffers: 256 MB}}}}
  fails: {spec: {postgresql: {parameters: {shared_buffers: 256Mi}}}}

- message: a request is above its limit
  help: lower the request, or raise the limit
  by: webhook
  in: [Cluster.spec.resources]
  with: [requests, limits]
  when: >-
    ['cpu', 'memory', 'ephemeral-storage'].exists(name, name in self.requests && name in self.limits &&
    [quantity(string(self.limits[name]))].exists(limit,
    limit.isGreaterThan(quantity('0')) && limit.isLessThan(quantity(string(self.requests[name])))))
  at: requests
  passes: {spec: {resources: {requests: {cpu: 500m}, limits: {cpu: 1}}}}
  fails: {spec: {resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}}}

- message: the operator keeps this parameter to itself
  help: remove it; the Cluster's own fields set up replication, archiving, TLS and logs
  by: webhook
  in:
  - Cluster.spec.postgresql.parameters.listen_addresses|port|cluster_name|unix_socket_directories|temp_tablespaces
  - Cluster.spec.postgresql.parameters.archive_command|restore_command|archive_cleanup_command|restart_after_crash
  - Cluster.spec.postgresql.parameters.hot_standby|primary_conninfo|primary_slot_name|synchronous_standby_names
  - Cluster.spec.postgresql.parameters.recovery_min_apply_delay|recovery_target_time|recovery_target_timeline
  - Cluster.spec.postgresql.parameters.ssl|ssl_ca_file|ssl_cert_file|ssl_key_file|ssl_prefer_server_ciphers
  - Cluster.spec.postgresql.parameters.data_directory|config_file|hba_file|ident_file|log_file_mode
  passes: {spec: {postgresql: {parameters: {max_connections: "200"}}}}
  fails: {spec: {postgresql: {parameters: {listen_addresses: "*"}}}}

- message: the operator decides where PostgreSQL logs to
  help: remove the parameter; the logs go to the pod's output
  by: webhook
  in: [Cluster.spec.postgresql.parameters.logging_collector|log_destination|log_directory|log_filename|log_rotation_age]
  # A parameter may repeat the operator's own value.
  when: "!(self in ['on', 'csvlog', '/controller/log', 'postgres', '0'])"
  passes: {spec: {postgresql: {parameters: {log_destination: csvlog}}}}
  fails: {spec: {postgresql: {parameters: {log_destination: stderr}}}}

- message: shared_preload_libraries cannot be set as a parameter
  help: list the libraries in spec.postgresql.shared_preload_libraries
  by: webhook
  in: [Cluster.spec.postgresql.parameters.shared_preload_libraries]
  passes: {spec: {postgresql: {shared_preload_libraries: [timescaledb]}}}
  fails: {spec: {postgresql: {parameters: {shared_preload_libraries: timescaledb}}}}

- message: the image's tag must start with PostgreSQL's version
  help: use a tag such as 17.5, also beside a digest, or name the image in an ImageCatalog
  by: webhook
  in: [Cluster.spec.imageName]
  when: "!self.matches('^[^@]*:[0-9][^/:@]*(@|$)')"
  passes: {spec: {imageName: "registry.example.com/postgres:17.5-standard"}}
  fails: {spec: {imageName: "registry.example.com:5000/postgres:latest"}}

- message: a Cluster cannot have both imageName and imageCatalogRef
  help: keep one of them
  by: crd
  in: [Cluster.spec]
  with: [imageName, imageCatalogRef]
  at: imageName
  passes: {spec: {imageCatalogRef: &catalog {apiGroup: postgresql.cnpg.io, kind: ImageCatalog, name: pg, major: 17}}}
  fails: {spec: {imageCatalogRef: *catalog, imageName: "postgres:17"}}

- message: imageCatalogRef must name one of CloudNativePG's catalogs
  help: "set apiGroup: postgresql.cnpg.io, and the kind ImageCatalog or ClusterImageCatalog"
  by: crd
  in: [Cluster.spec.imageCatalogRef]
  when: self.?apiGroup != optional.of('postgresql.cnpg.io') || !self.kind.matches('^(Cluster)?ImageCatalog$')
  passes: {spec: {imageCatalogRef: *catalog}}
  fails: {spec: {imageCatalogRef: {kind: ImageCatalog, name: pg, major: 17}}}

- message: the Cluster has no storage
  help: give it storage.size
  by: webhook
  in: [Cluster.spec]
  without: [storage]
  passes: {}
  fails: {spec: {storage: null}}

- message: the volume has no size
  help: give size, or a request for storage in pvcTemplate
  by: webhook
  in: [Cluster.spec.storage|walStorage, Cluster.spec.tablespaces.*.storage]
  without: [size]
  when: "!self.?pvcTemplate.?resources.?requests.?storage.hasValue()"
  passes: {spec: {walStorage: {pvcTemplate: {resources: {requests: {storage: 1Gi}}}}}}
  fails: {spec: {walStorage: {storageClass: fast}}}

- message: the size is no Kubernetes quantity
  help: write it as in 10Gi
  by: webhook
  in: &sizes [Cluster.spec.storage|walStorage.size]
  when: "!isQuantity(self)"
  passes: {spec: {storage: {size: 1.5Ti}}}
  fails: {spec: {storage: {size: 10GB}}}

- message: a Cluster's volumes cannot shrink
  help: keep the earlier size, or recover into a new Cluster
  by: webhook
  in: *sizes
  changed: true
  when: isQuantity(oldSelf) && quantity(self).isLessThan(quantity(oldSelf))
  passes: {spec: {storage: {size: 20Gi}}}
  fails: {spec: {storage: {size: 5Gi}}}

- message: a Cluster's name must start with a letter, have no dots, and have 50 characters at most
  help: rename it; the names of its Services are made from it
  by: webhook
  in: [Cluster.metadata.name]
  when: size(self) > 50 || self.matches('^[0-9]|[.]')
  passes: {metadata: {name: orders-17}}
  fails: {metadata: {name: orders-17.5}}

- message: a Cluster can be bootstrapped in only one way
  help: "keep one of initdb, recovery and pg_basebackup; a patch removes another with initdb: null"
  by: webhook
  in: [Cluster.spec.bootstrap]
  when: size(['initdb', 'recovery', 'pg_basebackup'].filter(method, method in self)) > 1
  at: recovery|pg_basebackup
  passes: {spec: {bootstrap: {initdb: {database: shop}}}}
  fails: {spec: {bootstrap: {initdb: {database: shop}, recovery: {backup: {name: last}}}}}

- message: the source is not among the Cluster's externalClusters
  help: add an item of this name to spec.externalClusters
  by: webhook
  in: [Cluster.spec.bootstrap.recovery|pg_basebackup.source, Cluster.spec.replica.source]
  when: "!object.spec.?externalClusters.orValue([]).exists(cluster, cluster.name == self)"
  passes: &recovers
    spec: {bootstrap: {recovery: {source: old}}, externalClusters: [{name: old, plugin: {name: store.example.com}}]}
  fails: {spec: {bootstrap: {recovery: {source: old}}}}

- message: the external cluster does not say how to reach it
  help: give it connectionParameters, a plugin or a barmanObjectStore
  by: webhook
  in: [Cluster.spec.externalClusters.*]
  without: [connectionParameters, plugin, barmanObjectStore]
  passes: *recovers
  fails: {spec: {externalClusters: [{name: old}]}}

- message: there are too few replicas for this maxSyncReplicas
  help: the primary is one of the instances; add one, or lower maxSyncReplicas
  by: webhook
  in: [Cluster.spec]
  with: [instances, maxSyncReplicas]
  when: self.maxSyncReplicas >= self.instances
  at: maxSyncReplicas
  passes: {spec: {maxSyncReplicas: 2}}
  fails: {spec: {maxSyncReplicas: 3}}

- message: minSyncReplicas is above maxSyncReplicas
  help: raise maxSyncReplicas, which is 0 by default
  by: webhook
  in: [Cluster.spec]
  with: [minSyncReplicas]
  when: self.minSyncReplicas > self.?maxSyncReplicas.orValue(0)
  at: minSyncReplicas
  passes: {spec: {minSyncReplicas: 1, maxSyncReplicas: 1}}
  fails: {spec: {minSyncReplicas: 1}}

- message: there are too few replicas for this number of synchronous ones
  help: the primary is one of the instances; add one, or lower the number
  by: webhook
  in: [Cluster.spec.postgresql.synchronous]
  without: [standbyNamesPre, standbyNamesPost]
  when: self.number >= object.spec.?instances.orValue(1)
  at: number
  passes: {spec: {postgresql: {synchronous: {method: any, number: 2}}}}
  fails: {spec: {instances: 1, postgresql: {synchronous: {method: any, number: 1}}}}

- message: a single instance cannot have supervised updates
  help: there is no replica to switch to; add one, or make the strategy unsupervised
  by: webhook
  in: [Cluster.spec]
  with: [primaryUpdateStrategy]
  when: self.primaryUpdateStrategy == 'supervised' && self.?instances.orValue(1) == 1
  at: primaryUpdateStrategy
  passes: {spec: {primaryUpdateStrategy: supervised}}
  fails: {spec: {primaryUpdateStrategy: supervised, instances: 1}}

- message: a plugin cannot archive WAL while barmanObjectStore does
  help: remove spec.backup.barmanObjectStore in the change that adds the plugin
  by: webhook
  in: [Cluster.spec.plugins.*]
  with: [isWALArchiver]
  when: self.isWALArchiver && self.?enabled.orValue(true) && object.spec.?backup.?barmanObjectStore.hasValue()
  at: isWALArchiver
  passes: {spec: {plugins: &archiver [{name: store.example.com, isWALArchiver: true}]}}
  fails:
    spec:
      plugins: *archiver
      backup: {barmanObjectStore: {destinationPath: "s3://wal", s3Credentials: {inheritFromIAMRole: true}}}

- message: this role is reserved, and cannot be managed
  help: choose another name; enableSuperuserAccess and superuserSecret set up the role postgres
  by: webhook
  in: [Cluster.spec.managed.roles.*.name]
  when: self.matches('^(postgres$|streaming_replica$|pg_|cnpg_)')
  passes: {spec: {managed: {roles: [{name: postgres_exporter}]}}}
  fails: {spec: {managed: {roles: [{name: postgres}]}}}

- message: an earlier role has this name
  help: merge the two
  by: webhook
  in: [Cluster.spec.managed.roles.*]
  repeats: [name]
  at: name
  passes: {spec: {managed: {roles: [{name: shop}, {name: report}]}}}
  fails: {spec: {managed: {roles: [{name: shop}, {name: shop}]}}}

- message: the operator keeps this variable to itself
  help: remove it; names that start with PG are reserved
  by: webhook
  in: [Cluster.spec.env.*.name]
  when: self.matches('(?i)^(PG|(POD_NAME|NAMESPACE|CLUSTER_NAME)$)')
  passes: {spec: {env: [{name: TZ, value: UTC}]}}
  fails: {spec: {env: [{name: PGTZ, value: UTC}]}}

- message: a Pooler cannot have the name of its Cluster
  help: rename the Pooler
  by: webhook
  in: [Pooler.metadata.name]
  when: self == object.spec.cluster.name
  passes: {metadata: {name: orders-pooler}}
  fails: {metadata: {name: orders}}
