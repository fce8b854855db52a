format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered]
task: node
origin: Only a grid is published; this is its point with two rounds, no dropout and the smaller
  penalty.
normalise_features: true
layers: 2
relu: true
dropout: 0
lr: 0.01
weight_decay: 2.0e-5
---
format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: The authors' defaults, since only a grid is published.
normalise_features: true
layers: 2
relu: true
dropout: 0.5
lr: 0.01
weight_decay: 0.001
