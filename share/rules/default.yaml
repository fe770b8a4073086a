# The shipped rules. To change one, restate only that one in a file of your own; see colltool-rules(5).
version: 1
rules:
  # Neighbors on a node meet in shared memory, and the others by messages.
  - collective: [neighbor_allgather, neighbor_allgatherv, neighbor_alltoall, neighbor_alltoallv, neighbor_alltoallw]
    nodes: 1
    component: shm
  - collective: [neighbor_allgather, neighbor_allgatherv, neighbor_alltoall, neighbor_alltoallv, neighbor_alltoallw]
    nodes: 2..
    ranks_per_node: 2..
    component: hier

  # A rank that is alone has nothing to gain.
  - {collective: all, ranks: 1, component: native}

  # On one node: shared memory, with the component's own choice of algorithm.
  - {collective: all, nodes: 1, component: shm}

  # Across nodes: in levels, where latency matters and a node has several ranks to gather first.
  - {collective: barrier, nodes: 2.., ranks_per_node: 2.., component: hier}
  - {collective: [bcast, reduce, allreduce], nodes: 2.., ranks_per_node: 2.., bytes: 0..8K, component: hier}
  - {collective: all, nodes: 2.., component: native}

  # The steps of hier.
  - {collective: all, level: intra_node, component: shm}
  - {collective: all, level: inter_node, component: native}
