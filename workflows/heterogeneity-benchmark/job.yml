mutations: [{class: File, path: ../../test-data/mutations.maf}]
segments: [{class: File, path: ../../test-data/segments.tsv}]
purity: {class: File, path: ../../test-data/purity.tsv}
other_purity: {class: File, path: ../../test-data/heterogeneity/purity.tsv}
pyclone_results: [{class: File, path: ../../test-data/heterogeneity/pyclone.tsv}]
expression: {class: File, path: ../../test-data/expression.tsv}
gene_sets: {class: File, path: ../../test-data/gene_sets.gmt}
clinical: {class: File, path: ../../test-data/clinical.tsv}
time: os_days
event: os_status
covariates: age,stage
bootstraps: 20
repeats: 1
