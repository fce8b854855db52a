format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered]
task: node
origin: The authors' settings for Chameleon.
layers: 6
hidden: 128
readout: max
norm: unit
ego_coef: 0
balance_coef: 0.1
dropout: 0.35
lr: 0.005
contrast: difference
patience: 200
---
format: 1
recipe: tuned
datasets: [squirrel, squirrel-filtered]
task: node
origin: The authors' settings for Squirrel.
layers: 4
hidden: 128
readout: max
norm: unit
ego_coef: 0
balance_coef: 0.9
dropout: 0.6
lr: 0.01
contrast: difference
patience: 200
---
format: 1
recipe: tuned
datasets: [cora-ml]
task: node
origin: The authors' settings for Cora-ML.
layers: 6
hidden: 256
readout: cat
norm: none
ego_coef: 1
balance_coef: 0.1
dropout: 0.5
lr: 0.005
contrast: energy
patience: 200
---
format: 1
recipe: tuned
datasets: [citeseer-full]
task: node
origin: The authors' settings for Citeseer-Full.
layers: 6
hidden: 256
readout: cat
norm: unit
ego_coef: 0.3
balance_coef: 0.2
dropout: 0
lr: 0.005
contrast: energy
patience: 200
---
format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, cora-ml, citeseer-full]
task: link
origin: None are published for this graph and task, so these are ordinary values, not searched.
layers: 2
hidden: 128
readout: cat
norm: unit
ego_coef: 1
balance_coef: 0
dropout: 0.2
lr: 0.01
weight_decay: 0
