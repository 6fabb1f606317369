# Three conventions for z exactly at the threshold, and the three answers that they give for AND.
dataset: and
hydra:
  sweeper:
    params:
      activation.tie: one,zero,mistake
expect:
  - {when: {activation.tie: one}, updates: 11, epochs: 6, weights: [2, 1], bias: -3}
  - {when: {activation.tie: zero}, updates: 10, epochs: 6, weights: [2, 1], bias: -2}
  - {when: {activation.tie: mistake}, updates: 18, epochs: 9, weights: [3, 2], bias: -4}
