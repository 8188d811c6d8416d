resources: [../../worker]
nameSuffix: -risk
labels: [{pairs: {app.kubernetes.io/component: risk}, includeSelectors: true}]
commonAnnotations: {queues: risk}
transformers: [../../role]
