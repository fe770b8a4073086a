# Three jobs on four slots. They sleep instead of working, so that any machine can run them. Compare:
#
#   pset-run --jobs mix.yaml --svg run.svg
#   pset-run --jobs mix.yaml --policy first-fit
#
# Each asks for half the slots, which is all that it ever gets as a rigid job. See pset-jobs(5).
version: 1
slots: 4
jobs:
  - name: long
    command: [colltool-sleeper, 0.2, 36]
    ranks: 2
    max: 4
    model: AmdahlPsetModel(t_s=0.2, t_p=36)

  - name: poorly-scaling
    command: [colltool-sleeper, 1.5, 1]
    ranks: 2
    model: AmdahlPsetModel(t_s=1.5, t_p=1)

  - name: latecomer
    command: [colltool-sleeper, 0.2, 3]
    ranks: 2
    arrival: 6
    model: AmdahlPsetModel(t_s=0.2, t_p=3)
