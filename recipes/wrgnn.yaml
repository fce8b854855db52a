format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, texas, actor]
task: node
origin: No settings per graph are known; these are the authors' defaults, with a patience of
  100.
lr: 0.01
weight_decay: 5.0e-05
hidden: 128
dropout: 0.5
epochs: 300
