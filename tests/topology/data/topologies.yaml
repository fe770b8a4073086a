---
- topology: racks
  block:
    block_sizes: [2, 4]
    blocks:
      - block: r1
        nodes: n[01-02]
      - block: r2
        nodes: n[03-04]
      - block: r3
        nodes: n[05-06]
- topology: fabric
  cluster_default: true
  tree:
    switches:
      - switch: spine
        children: leaf[1-2]
      - switch: leaf1
        nodes: n[01-03]
      - switch: leaf2
        nodes: n[04-06]
- topology: anywhere
  flat: true
