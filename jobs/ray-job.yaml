# One night on a Ray cluster that KubeRay creates for it: kubectl create -f ray-job.yaml
#
# Build the image from this repository with `pip install '.[ray,s3]' 'ray[default]'` and with jobs/ at /jobs.
# Ray's job API needs `ray[default]`. Put the AWS_* settings, and CHAT_WEBHOOK if you have one, in a secret
# named `drift-aws`. In nightly.toml, give `accepted` an s3:// URL, so that reviewers and the job share it.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  generateName: drift-
spec:
  # --workers is the workers' CPUs below, since some of them may join after the job has started.
  entrypoint: >-
    env OUT=s3://reports/drift sh /jobs/nightly.sh s3://traces/golden s3://traces/nightly
    --executor ray --workers 32
  shutdownAfterJobFinishes: true
  activeDeadlineSeconds: 28800
  rayClusterSpec:
    # The image's Ray. Without it, and in older KubeRay, pods are probed with `wget`, which slim images lack.
    rayVersion: "2.61.0"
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
