format: 1
recipe: tuned
datasets: [texas]
task: node
origin: The authors' settings for Texas, with a patience of 100.
lr: 0.05
weight_decay: 0.0005
hidden: 32
gamma: 1.0
pair_loss: 0.5
epochs: 500
normalise_features: true
---
format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, actor]
task: node
origin: No settings are known for these graphs; these are the authors' for Texas, with a patience
  of 100.
lr: 0.05
weight_decay: 0.0005
hidden: 32
gamma: 1.0
pair_loss: 0.5
epochs: 500
normalise_features: true
