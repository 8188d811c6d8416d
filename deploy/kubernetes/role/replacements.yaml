# Points a role's scaler at its deployment and its queues.
apiVersion: builtin
kind: ReplacementTransformer
metadata: {name: role}
replacements:
  - source: {kind: Deployment, fieldPath: metadata.name}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.scaleTargetRef.name]
  - source: {kind: Deployment, fieldPath: metadata.annotations.queues}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.query]
        options: {delimiter: "'", index: 1}
