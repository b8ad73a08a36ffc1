# One night on a Ray cluster that KubeRay creates for it: kubectl create -f ray-job.yaml
#
# Build the image from this repository with `pip install '.[ray,s3]' 'ray[default]'`, and put the AWS_*
# settings in a secret named `drift-aws`. Ray's job API needs `ray[default]`.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  generateName: drift-
spec:
  # --workers is the workers' CPUs below, since some of them may join after the job has started.
  entrypoint: >-
    pipeline run --executor ray --workers 32
    --baseline s3://traces/release --candidate s3://traces/nightly --out s3://reports/drift
  shutdownAfterJobFinishes: true
  activeDeadlineSeconds: 28800
  rayClusterSpec:
    headGroupSpec:
      rayStartParams:
        num-cpus: "0" # The head runs the driver, and no shard.
        disable-usage-stats: "true"
      template:
        spec:
          containers:
            - name: head
              image: registry.example.com/pipeline:latest
              envFrom: [{ secretRef: { name: drift-aws } }]
              resources:
                limits: { cpu: "2", memory: 8Gi }
    workerGroupSpecs:
      - groupName: shards
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: registry.example.com/pipeline:latest
                envFrom: [{ secretRef: { name: drift-aws } }]
                resources:
                  limits: { cpu: "8", memory: 12Gi } # 1 GB a worker, and room for Ray itself.
