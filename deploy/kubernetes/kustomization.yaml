# kubectl apply -k deploy/kubernetes, with KEDA installed and the secret `repovet` made. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: repovet
images:
  - {name: repovet, newName: registry.example.com/repovet, newTag: 0.1.0}
resources:
  - migrate.yaml
  - dashboard.yaml
  - flower.yaml
  - ledger-access.yaml
  - roles/collect
  - roles/recon
  - roles/review
  - roles/health
  - roles/risk
  - roles/render
  - roles/agents
patches:
  - path: pod.yaml
    target: {kind: Deployment|Job}
