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

  # Across nodes: in levels, where simulation shows a gain on every cluster of benchmarks/network/sweep.py.
  # Calls with counts for each rank stay native, since every new set of counts would need a new plan.
  - {collective: barrier, nodes: 2.., ranks_per_node: 2.., component: hier}
  - {collective: barrier, nodes: 3..64, component: hier}

  - {collective: allreduce, nodes: 2.., ranks_per_node: 2.., bytes: ..1K, component: hier}
  - {collective: allreduce, nodes: 3.., bytes: ..1K, component: hier}
  - {collective: allreduce, nodes: 2..48, ranks_per_node: 4.., bytes: ..4K, equal_nodes: true,
     component: hier, algorithm: sliced}
  - {collective: allreduce, nodes: 2..7, ranks_per_node: 4..64, bytes: ..8K, equal_nodes: true,
     component: hier, algorithm: sliced}
  - {collective: allreduce, nodes: 2..48, ranks_per_node: 4.., bytes: ..2K, component: hier}

  - {collective: bcast, nodes: 2.., ranks_per_node: 2.., bytes: ..4K, component: hier}
  - {collective: bcast, nodes: 2.., ranks_per_node: 4.., bytes: ..8K, component: hier}
  # Not beyond 16M, since a datatype with gaps costs a packed copy.
  - {collective: bcast, nodes: 6.., ranks_per_node: 2..64, bytes: 2M..<8M, equal_nodes: true,
     component: hier, algorithm: double_tree}
  - {collective: bcast, nodes: 6.., ranks_per_node: 2..64, bytes: 8M..16M, equal_nodes: true,
     component: hier, algorithm: double_tree, parameters: {segment: 128K}}

  - {collective: reduce, nodes: 2.., ranks_per_node: 2.., bytes: ..1K, component: hier}
  - {collective: reduce, nodes: 2..48, ranks_per_node: 4.., bytes: ..4K, component: hier}
  - {collective: reduce, nodes: 6.., ranks_per_node: 2..8, bytes: 1M..16M, equal_nodes: true,
     component: hier, algorithm: double_tree}

  - {collective: allgather, nodes: 8.., ranks_per_node: 2.., total_bytes: ..16K, bytes: ..16, component: hier}
  - {collective: allgather, nodes: 3.., ranks_per_node: 4.., total_bytes: ..256K, bytes: ..128, component: hier}
  - {collective: allgather, nodes: 2.., ranks_per_node: 64.., total_bytes: ..256K, bytes: ..128, component: hier}
  - {collective: allgather, nodes: 3..48, ranks_per_node: 4.., total_bytes: ..256K, bytes: ..256, component: hier}
  - {collective: allgather, nodes: 5..32, ranks_per_node: 8.., total_bytes: ..512K, bytes: ..1K, component: hier}
  - {collective: allgather, nodes: 5..32, ranks_per_node: 16.., bytes: 1025..4K, equal_nodes: true,
     component: hier, algorithm: sliced}

  - {collective: reduce_scatter_block, nodes: 3.., ranks_per_node: 4..32, total_bytes: ..8K, bytes: ..8,
     component: hier, algorithm: simple}
  - {collective: reduce_scatter_block, nodes: 3..48, ranks_per_node: 8..16, bytes: 32K..64K, equal_nodes: true,
     component: hier, algorithm: ring}

  - {collective: alltoall, nodes: 3.., ranks_per_node: 2.., total_bytes: ..128K, bytes: ..32, equal_nodes: true,
     component: hier, algorithm: lanes}
  - {collective: alltoall, nodes: 3.., ranks_per_node: 4.., total_bytes: ..128K, bytes: ..128, equal_nodes: true,
     component: hier, algorithm: lanes}
  - {collective: alltoall, nodes: 2.., ranks_per_node: 16.., total_bytes: ..128K, bytes: ..128, equal_nodes: true,
     component: hier, algorithm: lanes}

  - {collective: all, nodes: 2.., component: native}

  # The steps of hier. Short ones between nodes meet in fours, or in fives or sixes where that saves a round.
  - {collective: all, level: intra_node, component: shm}
  - {collective: barrier, level: inter_node, ranks: 17..25,
     component: p2p, algorithm: dissemination, parameters: {radix: 5}}
  - {collective: barrier, level: inter_node, ranks: 65..125,
     component: p2p, algorithm: dissemination, parameters: {radix: 5}}
  - {collective: barrier, level: inter_node, component: p2p, algorithm: dissemination, parameters: {radix: 4}}
  - {collective: allreduce, level: inter_node, ranks: 17..25, bytes: ..1K,
     component: p2p, algorithm: recursive_doubling, parameters: {radix: 5}}
  - {collective: allreduce, level: inter_node, ranks: 65..125, bytes: ..1K,
     component: p2p, algorithm: recursive_doubling, parameters: {radix: 5}}
  - {collective: allreduce, level: inter_node, bytes: ..2K,
     component: p2p, algorithm: recursive_doubling, parameters: {radix: 4}}
  - {collective: bcast, level: inter_node, ranks: 17..36, bytes: ..1K,
     component: p2p, algorithm: knomial, parameters: {radix: 6}}
  - {collective: bcast, level: inter_node, ranks: 65..216, bytes: ..1K,
     component: p2p, algorithm: knomial, parameters: {radix: 6}}
  - {collective: bcast, level: inter_node, bytes: ..8K, component: p2p, algorithm: knomial, parameters: {radix: 4}}
  - {collective: reduce, level: inter_node, bytes: ..4K,
     component: p2p, algorithm: knomial, parameters: {radix: 4}}
  - {collective: [allgather, allgatherv], level: inter_node, total_bytes: ..512K,
     component: p2p, algorithm: bruck, parameters: {radix: 4}}
  - {collective: [reduce_scatter, reduce_scatter_block], level: inter_node, total_bytes: ..8K,
     component: p2p, algorithm: circulant, parameters: {radix: 4}}
  - {collective: alltoall, level: inter_node, ranks: ..8, component: p2p, algorithm: pairwise}
  - {collective: alltoall, level: inter_node, ranks: ..24, bytes: 512.., component: p2p, algorithm: pairwise}
  - {collective: alltoall, level: inter_node, ranks: 17..36, bytes: 128..8K,
     component: p2p, algorithm: bruck, parameters: {radix: 6}}
  - {collective: alltoall, level: inter_node, total_bytes: ..128K,
     component: p2p, algorithm: bruck, parameters: {radix: 4}}
  - {collective: all, level: inter_node, component: native}
