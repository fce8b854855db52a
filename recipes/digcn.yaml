format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: The authors' settings for the plain model on citation graphs.
normalise_features: true
alpha: 0.1
hidden: 64
dropout: 0.5
lr: 0.05
weight_decay: 1.0e-4
monitor: loss
patience: 200
---
format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered]
task: node
origin: None are published for these graphs, so these are the authors' settings for citation graphs.
normalise_features: true
alpha: 0.1
hidden: 64
dropout: 0.5
lr: 0.05
weight_decay: 1.0e-4
monitor: loss
patience: 200
