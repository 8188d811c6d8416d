apiVersion: apps/v1
kind: Deployment
metadata: {name: repovet-flower}
spec:
  # Flower keeps what it has seen in memory.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: repovet, app.kubernetes.io/component: flower}
  template:
    metadata:
      labels: {app.kubernetes.io/name: repovet, app.kubernetes.io/component: flower}
    spec:
      containers:
        - name: repovet
          image: repovet
          args: [flower, --host, 0.0.0.0, --port, "5555"]
          ports: [{name: http, containerPort: 5555}]
          readinessProbe:
            httpGet: {path: /healthcheck, port: http}
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: http}
            initialDelaySeconds: 60
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: repovet-flower}
spec:
  selector: {app.kubernetes.io/name: repovet, app.kubernetes.io/component: flower}
  ports: [{name: http, port: 5555, targetPort: http}]
