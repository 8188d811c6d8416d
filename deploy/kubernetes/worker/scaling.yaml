apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: repovet}
spec:
  scaleTargetRef: {name: repovet}
  # Never none: the workers also admit runs, fire schedules and send notices.
  minReplicaCount: 1
  # Postgres's connections and the providers' limits decide how many more would help.
  maxReplicaCount: 4
  triggers:
    - type: postgresql
      authenticationRef: {name: repovet-ledger}
      metadata:
        targetQueryValue: "128"
        # The role's steps in hand or in line, and the runs not yet admitted whose flow names its queues.
        # Redis holds only the admitted few. The first quoted text is replaced by the role's queues.
        query: >-
          WITH served AS (SELECT unnest(string_to_array('QUEUES', ',')) AS queue),
          due AS (
            SELECT id, definition FROM batches
            WHERE state = 'running' AND start_at <= extract(epoch FROM now())
          )
          SELECT (
            SELECT count(*) FROM steps JOIN runs ON runs.id = steps.run_id
            WHERE runs.state = 'active' AND runs.batch_id IN (SELECT id FROM due)
            AND steps.state IN ('pending', 'running') AND steps.name <> 'join'
            AND steps.queue IN (SELECT queue FROM served)
          ) + (
            SELECT count(*) FROM runs WHERE state = 'queued' AND batch_id IN (
              SELECT id FROM due, served WHERE strpos(definition, '"queue":"' || queue || '"') > 0
            )
          )
