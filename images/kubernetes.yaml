# A fleet on Kubernetes. NOT TESTED ON A CLUSTER: it mirrors the fleet profile of compose.yaml.
#
# It needs a NATS server with JetStream, an S3 bucket, the image in a registry of yours, and:
#
#   kubectl create secret generic reprobox \
#     --from-literal=REPROBOX_TOKEN=... --from-literal=REPROBOX_SECRET_KEY=... \
#     --from-literal=REPROBOX_S3_ACCESS_KEY=... --from-literal=REPROBOX_S3_SECRET_KEY=...
#
# Chromium's sandbox needs images/seccomp.json on each node, as
# /var/lib/kubelet/seccomp/reprobox.json.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: reprobox}
    data:
      REPROBOX_NATS_URL: nats://nats:4222
      REPROBOX_S3_ENDPOINT: https://s3.example.com
      REPROBOX_S3_BUCKET: reprobox
      REPROBOX_PUBLIC_URL: https://reprobox.example.com
      REPROBOX_SANDBOX: require
      REPROBOX_WORKERS: "2"

  - apiVersion: v1
    kind: Service
    metadata: {name: reprobox}
    spec:
      selector: {app: reprobox, role: api}
      ports: [{name: http, port: 80, targetPort: http}]

  # An API node keeps drafts and its audit log in /data, so each has a volume that outlasts it.
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: reprobox-api}
    spec:
      serviceName: reprobox
      podManagementPolicy: Parallel
      volumeClaimTemplates:
        - metadata: {name: data}
          spec:
            accessModes: [ReadWriteOnce]
            resources: {requests: {storage: 10Gi}}
      replicas: 2
      selector:
        matchLabels: {app: reprobox, role: api}
      template:
        metadata:
          labels: {app: reprobox, role: api}
        spec: &pod
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 60
          # Baselines hold for one processor architecture.
          nodeSelector: {kubernetes.io/arch: amd64}
          securityContext:
            runAsNonRoot: true
            fsGroup: 10001
            seccompProfile: {type: Localhost, localhostProfile: reprobox.json}
          containers:
            - name: reprobox
              image: registry.example.com/reprobox
              env:
                - name: REPROBOX_ROLE
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['role']"}
              envFrom: [{configMapRef: {name: reprobox}}, {secretRef: {name: reprobox}}]
              ports: [{name: http, containerPort: 8420}]
              startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 60}
              livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10}
              readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 20}
              resources:
                requests: {cpu: "2", memory: 2Gi}
                limits: {memory: 8Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /data}
                - {name: tmp, mountPath: /tmp}
                - {name: shm, mountPath: /dev/shm}
          volumes:
            - &tmp {name: tmp, emptyDir: {}}
            - &shm {name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: reprobox-worker}
    spec:
      replicas: 4
      selector:
        matchLabels: {app: reprobox, role: worker}
      template:
        metadata:
          labels: {app: reprobox, role: worker}
        spec:
          <<: *pod
          # A worker keeps only a cache.
          volumes: [{name: data, emptyDir: {}}, *tmp, *shm]
