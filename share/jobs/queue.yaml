# Rigid jobs on four slots, with estimates of their run times. Compare:
#
#   pset-run --jobs queue.yaml --svg backfill.svg
#   pset-run --jobs queue.yaml --svg first-fit.svg --policy first-fit
#
# `wide` must wait for `first`. With backfilling, `short` uses the gap, and `long` may not, since it would delay
# `wide`. See pset-jobs(5).
version: 1
slots: 4
policy: backfill
jobs:
  - {name: first, command: [sleep, 4], ranks: 2, estimate: 5}
  - {name: wide, command: [sleep, 2], ranks: 4, estimate: 3}
  - {name: long, command: [sleep, 8], ranks: 2, estimate: 10}
  - {name: short, command: [sleep, 2], ranks: 2, estimate: 3}
