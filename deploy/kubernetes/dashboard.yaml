apiVersion: apps/v1
kind: Deployment
metadata: {name: repovet-dashboard}
spec:
  # Each replica reports the whole fleet's metrics, so a second would double every sum.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: repovet, app.kubernetes.io/component: dashboard}
  template:
    metadata:
      labels: {app.kubernetes.io/name: repovet, app.kubernetes.io/component: dashboard}
    spec:
      containers:
        - name: repovet
          image: repovet
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          ports: [{name: http, containerPort: 8000}]
          readinessProbe:
            httpGet: {path: /healthz, port: http}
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
metadata: {name: repovet-dashboard}
spec:
  selector: {app.kubernetes.io/name: repovet, app.kubernetes.io/component: dashboard}
  ports: [{name: http, port: 8000, targetPort: http}]
