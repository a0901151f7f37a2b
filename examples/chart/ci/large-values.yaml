resources:
  limit: {memory: 1Gi} # a mistake on purpose
