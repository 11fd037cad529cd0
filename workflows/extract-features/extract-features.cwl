cwlVersion: v1.2
class: Workflow
label: Extract features
doc: |
  From variant calls to six blocks of features: drivers, mutations, clones, markers, pathways and conservation.
  With a network, it also gives each gene's heat.
  It never sees an outcome, and a patient's features depend on no other patient.
requirements:
  MultipleInputFeatureRequirement: {}
  StepInputExpressionRequirement: {}
  SubworkflowFeatureRequirement: {}

inputs:
  mutations: {type: "File[]?", label: Mutations}
  segments: {type: "File[]?", label: Copy-number segments}
  svs: {type: "File[]?", label: Structural variants}
  study: {type: "File?", label: cBioPortal study}
  hgnc: {type: "File?", label: HGNC table}
  network_names: {type: "File?", label: Gene of each node}
  tumour_samples: {type: "string?", label: Tumour columns of the VCFs}
  name_by_file: {type: boolean, default: false, label: Name each VCF's tumour after its file}
  column: {type: "string[]?", label: Columns under other names, doc: "ROLE=NAME, such as sample=PDID or vaf=AF, in the tables of mutations, segments and purity."}
  class_name: {type: "string[]?", label: Variant classes under other names, doc: "WORD=CLASS: the MAF class that a table's own word stands for."}
  purity: {type: "File?", label: Purity}
  sample_sheet: {type: "File?", label: Sample sheet}
  panels: {type: "File[]?", label: Genes of each panel, doc: "For targeted sequencing. A gene off a sample's panel is then missing, not wild type."}
  reference: {type: "File?", label: Reference genome}
  alignments: {type: "File?", label: Protein alignments}
  tree: {type: "File?", label: Species tree}
  gene_map: {type: "File?", label: Gene of each transcript}
  scores: {type: "File?", label: Scores by variant}
  network: {type: "File?", label: Gene network}
  gene_sets: {type: "File?", label: Gene sets}
  drivers: {type: "File?", label: Driver genes}
  genes: {type: "File?", label: Gene coordinates}
  sample_type: {type: string, default: primary, label: Sample that stands for a patient}
  founding_only: {type: boolean, default: false, label: Propagate only the founding clone}
  germline: {type: "File[]?", label: Germline variants}
  network_genes: {type: "File?", label: Genes of the subnetwork}
  sources: {type: string, default: functional, label: Mutations that are sources of heat}
  weight_sources: {type: string, default: none, label: Weights of the sources}
  normalize: {type: string, default: zscore, label: Normalisation of the heat}
  edge_weights: {type: boolean, default: false, label: Use the edges' weights}
  contexts: {type: "File?", label: Counts of the 96 contexts}
  signatures: {type: "File?", label: Catalogue of signatures}
  classes: {type: "string?", label: Variant classes to keep}
  max_removed: {type: double, default: 0.9, label: Largest share of calls that a filter may remove, doc: "1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: FILTER values to accept, doc: "Separated by commas."}
  tree_figures: {type: boolean, default: false, label: A tree figure and a Newick file for each patient}
  like: {type: "File?", label: Run as for this model}
  shards: {type: "int?", label: Shards}
  threads: {type: int, default: 1, label: Threads}
  # Constants, not settings. A step's `needed` is `run` if any of the inputs before it is given, and otherwise `skip`.
  run: {type: boolean, default: true}
  skip: {type: boolean, default: false}

steps:
  cohort:
    run: parts/cohort.cwl
    in:
      mutations: mutations
      segments: segments
      svs: svs
      study: study
      hgnc: hgnc
      tumour_samples: tumour_samples
      name_by_file: name_by_file
      column: column
      class_name: class_name
      purity: purity
      sample_sheet: sample_sheet
      panels: panels
      reference: reference
      sample_type: sample_type
      germline: germline
      classes: classes
      max_removed: max_removed
      filters: filters
      like: like
      shards: shards
      threads: threads
    out: [reliable_mutations, samples, imported_segments, imported_svs, imported_germline, clones, assignments, results, summaries, folders]

  conservation:
    run: ../../tools/conservation/conservation.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [alignments, tree, like, run, run, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[3])"}
      optional: {default: true}
      like: like
      alignments: alignments
      tree: tree
      gene_map: gene_map
    out: [positions_tsv, summary_json, for_report, folder]

  tumour_features:
    run: parts/tumour-features.cwl
    in:
      reliable_mutations: cohort/reliable_mutations
      samples: cohort/samples
      imported_segments: cohort/imported_segments
      imported_svs: cohort/imported_svs
      svs: svs
      clones: cohort/clones
      assignments: cohort/assignments
      hgnc: hgnc
      drivers: drivers
      genes: genes
      contexts: contexts
      signatures: signatures
      tree_figures: tree_figures
      like: like
      threads: threads
    out: [patients, blocks, results, summaries, folders]

  heat_of_genes:
    run: parts/heat.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [network, gene_sets, scores, germline, like, run, run, run, run, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[5])"}
      reliable_mutations: cohort/reliable_mutations
      samples: cohort/samples
      imported_germline: cohort/imported_germline
      assignments: cohort/assignments
      positions: conservation/positions_tsv
      hgnc: hgnc
      network_names: network_names
      scores: scores
      network: network
      founding_only: founding_only
      network_genes: network_genes
      sources: sources
      max_removed: max_removed
      weight_sources: weight_sources
      normalize: normalize
      edge_weights: edge_weights
      like: like
      threads: threads
    out: [functional_mutations, functional_samples, heat_table, heat, results, summaries, folders]

  geneset_scores:
    run: ../../tools/geneset-scores/geneset-scores.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [network, gene_sets, like, run, run, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[3])"}
      optional: {default: true}
      like: like
      features: heat_of_genes/heat_table
      gene_sets: gene_sets
      hgnc: hgnc
      mutations: heat_of_genes/functional_mutations
      samples: heat_of_genes/functional_samples
    out: [named_features_tsv, summary_json, for_report, folder]

  conservation_burden:
    run: ../../tools/conservation-burden/conservation-burden.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [alignments, like, run, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[2])"}
      optional: {default: true}
      like: like
      mutations: cohort/reliable_mutations
      samples: cohort/samples
      # This is never null when the step runs, and the rest of the line tells the type checker so.
      positions: {source: [conservation/positions_tsv, skip], pickValue: first_non_null, valueFrom: $(self)}
      assignments: cohort/assignments
      gene_sets: gene_sets
      hgnc: hgnc
    out: [named_features_tsv, summary_json, for_report, folder]

outputs:
  patients: {type: File, label: Table of patients, outputSource: tumour_features/patients}
  reliable_mutations: {type: File, label: Reliable calls, outputSource: cohort/reliable_mutations}
  samples: {type: File, label: Samples, outputSource: cohort/samples}
  heat:
    label: Heat by gene
    type: {type: array, items: {type: record, fields: {name: string, file: File}}}
    outputSource: [heat_of_genes/heat]
    linkMerge: merge_flattened
    pickValue: all_non_null
  # From here on: Generated by evocast.generate. Do not edit.
  blocks:
    label: Blocks of features
    type: {type: array, items: {type: record, fields: {name: string, file: File}}}
    linkMerge: merge_flattened
    pickValue: all_non_null
    outputSource:
      - tumour_features/blocks
      - geneset_scores/named_features_tsv
      - conservation_burden/named_features_tsv
  results:
    label: Results for a report
    type: "File[]"
    linkMerge: merge_flattened
    pickValue: all_non_null
    outputSource:
      - cohort/results
      - conservation/for_report
      - tumour_features/results
      - heat_of_genes/results
      - geneset_scores/for_report
      - conservation_burden/for_report
  summaries:
    label: Settings and checksums of each step
    type: "File[]"
    linkMerge: merge_flattened
    pickValue: all_non_null
    outputSource:
      - cohort/summaries
      - conservation/summary_json
      - tumour_features/summaries
      - heat_of_genes/summaries
      - geneset_scores/summary_json
      - conservation_burden/summary_json
  folders:
    label: One folder per step
    type: "Directory[]"
    linkMerge: merge_flattened
    pickValue: all_non_null
    outputSource:
      - cohort/folders
      - conservation/folder
      - tumour_features/folders
      - heat_of_genes/folders
      - geneset_scores/folder
      - conservation_burden/folder
