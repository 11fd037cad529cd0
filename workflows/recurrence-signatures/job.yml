mutations: [{class: File, path: ../../test-data/recurrence/mutations.maf}]
clinical: {class: File, path: ../../test-data/recurrence/clinical.tsv}
time: days
event: event
horizon: 1825
covariates: age
network: {class: File, path: ../../test-data/recurrence/network.tsv}
gene_sets: {class: File, path: ../../test-data/recurrence/gene_sets.gmt}
repeats: 1
permutations: 2
shards: 2
