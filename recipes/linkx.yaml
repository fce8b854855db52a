format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, cora-ml, citeseer-full]
task: node
origin: Only a grid is published; this is one point of it, not searched.
hidden: 64
layers: 1
dropout: 0
lr: 0.01
epochs: 500
