resources: [../../worker]
nameSuffix: -render
labels: [{pairs: {app.kubernetes.io/component: render}, includeSelectors: true}]
commonAnnotations: {queues: render}
transformers: [../../role]
