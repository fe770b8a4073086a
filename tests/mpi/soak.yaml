version: 1
rules:
  - {collective: all, nodes: 1, component: shm}
