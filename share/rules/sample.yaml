# Rules in colltool's own format; colltool-rules(5) describes it. Try:
#   colltool rules-dump sample.yaml --explain --coll allreduce --ranks 64 --nodes 4 --bytes 1M
#   colltool run -n 4 --rules sample.yaml -- ./app
# The first rule that matches a call decides. Calls that none matches keep their defaults.
version: 1

rules:
  # Long allreduces across nodes, with no single leader on each node.
  - collective: allreduce
    nodes: 2..
    bytes: 256K..
    component: hier
    algorithm: sliced

  # Broadcasts across nodes in levels, whatever their size. The rules of a level count only for such calls.
  - {collective: bcast, nodes: 2.., ranks_per_node: 2.., component: hier}

  # Their step between nodes: a wide tree for short messages, then a pipeline.
  - collective: bcast
    level: inter_node
    bytes: 0..<64K
    component: p2p
    algorithm: knomial
    parameters: {radix: 4}
  - collective: bcast
    level: inter_node
    component: p2p
    algorithm: binary_tree
    parameters: {segment: 128K, window: 4}

  # A rule fits on one line, and may serve several collectives. Without an algorithm the component chooses.
  - {collective: [alltoall, allgather], ranks: 2..256, nodes: 2.., total_bytes: 0..64K, component: p2p}

  # The host MPI is a component too.
  - {collective: scan, oversubscribed: true, component: native}
