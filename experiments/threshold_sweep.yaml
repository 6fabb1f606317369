# The lecture's spam weights at each threshold: a higher one trades recall for precision.
defaults:
  - lecture_spam
hydra:
  sweeper:
    params:
      activation.threshold: range(1,8.5,0.5)
show: [train_precision, train_recall]
expect:
  - {when: {activation.threshold: 1}, train_recall: {min: 0.9}, train_precision: {max: 0.5}}
  - {when: {activation.threshold: 8}, train_recall: {max: 0.4}, train_precision: {min: 0.7}}
