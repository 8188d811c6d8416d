apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: repovet-ledger}
spec:
  secretTargetRef:
    - {parameter: connection, name: repovet, key: REPOVET_DATABASE_URL}
