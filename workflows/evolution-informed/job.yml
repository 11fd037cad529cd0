matrix: {class: File, path: ../../test-data/classifiers/levels.tsv}
clinical: {class: File, path: ../../test-data/classifiers/clinical.tsv}
label: response
positive: resistant
covariates: age
alignments: {class: File, path: ../../test-data/alignments.fa}
tree: {class: File, path: ../../test-data/tree.nwk}
gene_sets: {class: File, path: ../../test-data/gene_sets.gmt}
submodels: 4
bootstraps: 10
repeats: 1
