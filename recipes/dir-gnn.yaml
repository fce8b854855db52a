format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered]
task: node
origin: The authors' settings for Chameleon.
convolution: gcn
alpha: 1
layers: 5
hidden: 128
readout: max
norm: unit
dropout: 0
lr: 0.005
patience: 200
---
format: 1
recipe: tuned
datasets: [squirrel, squirrel-filtered]
task: node
origin: The authors' settings for Squirrel.
convolution: gcn
alpha: 1
layers: 4
hidden: 128
readout: max
norm: unit
dropout: 0
lr: 0.01
patience: 200
---
format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: None are published for this graph and task, so these are ordinary values, not searched.
convolution: sage
alpha: 0.5
layers: 3
hidden: 64
readout: cat
norm: unit
dropout: 0.5
lr: 0.005
---
format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, cora-ml, citeseer-full]
task: link
origin: None are published for this graph and task, so these are ordinary values, not searched.
convolution: sage
alpha: 0.5
layers: 2
hidden: 128
readout: cat
norm: unit
dropout: 0.2
lr: 0.01
weight_decay: 0
