hidden: [64, 128]
layers: [2, 3, 4]
hops: [1, 2, 3]
