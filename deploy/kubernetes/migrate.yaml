apiVersion: batch/v1
kind: Job
metadata: {name: repovet-migrate}
spec:
  # A job cannot be changed, so it must be gone before the next upgrade.
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: repovet
          image: repovet
          args: [migrate, --schema-only]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
