resources: [../../worker]
nameSuffix: -health
labels: [{pairs: {app.kubernetes.io/component: health}, includeSelectors: true}]
commonAnnotations: {queues: health}
transformers: [../../role]
