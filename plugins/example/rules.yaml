# Sends every broadcast through the example's component.
version: 1
rules:
  - {collective: bcast, component: relay, algorithm: pass_along, parameters: {segment: 16K}}
