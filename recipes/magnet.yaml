format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered]
task: node
origin: The authors' fixed settings and a point of their grid, with the charge and the stopping rule
  chosen by validation accuracy on split 0 of Chameleon.
charge: 0.05
hidden: 32
dropout: 0.5
lr: 0.01
weight_decay: 5.0e-4
---
format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: The authors' fixed settings and one point of their grid, not searched.
charge: 0.05
hidden: 32
dropout: 0.5
lr: 0.01
weight_decay: 5.0e-4
monitor: loss
---
format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, cora-ml, citeseer-full]
task: link
origin: None are published for this graph and task, so these are ordinary values, not searched.
charge: 0.25
hidden: 64
dropout: 0.2
lr: 0.01
weight_decay: 0
