mutations: [{class: File, path: ../../test-data/classifiers/mutations.maf}]
clinical: {class: File, path: ../../test-data/classifiers/clinical.tsv}
label: response
positive: resistant
gleason: gleason
t_stage: t_stage
psa: psa
inner_folds: 2
repeats: 1
