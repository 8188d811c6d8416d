# No replicas: KEDA sets them.
apiVersion: apps/v1
kind: Deployment
metadata: {name: repovet}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: repovet}
  template:
    metadata:
      labels: {app.kubernetes.io/name: repovet}
    spec:
      # On SIGTERM a worker takes no more steps and finishes those in hand. The longest, a clone, has 900 s.
      terminationGracePeriodSeconds: 930
      containers:
        - name: repovet
          image: repovet
          args: [worker, --queues, $(QUEUES)]
          env:
            - name: QUEUES
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['queues']"}}
            # The default is the node's cores, whatever the pod may use.
            - {name: REPOVET_PROCESSES, value: "4"}
          livenessProbe:
            exec: {command: [repovet, doctor, --worker]}
            initialDelaySeconds: 60
            periodSeconds: 60
            timeoutSeconds: 30
            failureThreshold: 5
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 4Gi}
