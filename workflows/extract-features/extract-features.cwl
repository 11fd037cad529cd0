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
  mutations: {type: "File[]?", label: "Mutations", doc: "Required, unless you give a study. Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER."}
  segments: {type: "File[]?", label: "Copy-number segments", doc: "A .seg file, or the output of ASCAT, Battenberg, CNVkit, FACETS, PURPLE, Sequenza or Titan."}
  svs: {type: "File[]?", label: "Structural variants", doc: "BEDPE or VCF files."}
  study: {type: "File?", label: "cBioPortal study", doc: "The study's archive or folder, which takes the place of separate files."}
  hgnc: {type: "File?", label: "HGNC table", doc: "HGNC's complete set, which maps old gene symbols and Ensembl identifiers to approved symbols."}
  network_names: {type: "File?", label: "Gene of each node", doc: "A network from STRING needs its protein.info file here."}
  tumour_samples: {type: "string?", label: "Tumour columns of the VCFs", doc: "Name them, separated by commas, only if the files do not say which they are."}
  name_by_file: {type: boolean, default: false, label: "Name each VCF's tumour after its file", doc: "By default it is named after its column."}
  column: {type: "string[]?", label: "Columns by role", doc: "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others."}
  class_name: {type: "string[]?", label: "Variant classes", doc: "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation."}
  purity: {type: "File?", label: "Purity", doc: "One row per sample, with its purity and, if known, its ploidy and sex."}
  sample_sheet: {type: "File?", label: "Sample sheet", doc: "One row per sequenced sample, with its patient and, if known, sample_type, panel, sex and purity. It is needed when samples are neither TCGA barcodes nor named as the patients are."}
  panels: {type: "File[]?", label: "Genes of each panel", doc: "A table of panel and gene, cBioPortal's gene-panel files, or GMT. A gene outside a sample's panel is missing, not wild type. A sample's panel comes from the sample sheet or the study."}
  reference: {type: "File?", label: "Reference genome", doc: "A FASTA file, used to check each SNV's reference base and to find its context."}
  alignments: {type: "File?", label: "Protein alignments", doc: "A FASTA file with headers such as >TP53_hg38 and one gene after another, or an exonAA file from UCSC."}
  tree: {type: "File?", label: "Species tree", doc: "A Newick file with branch lengths."}
  gene_map: {type: "File?", label: "Gene of each transcript", doc: "UCSC's alignments are named by transcript, such as NM_000546, and need this. Give HGNC's complete set, or a table with the columns transcript and gene."}
  scores: {type: "File?", label: "Scores by variant", doc: "A table with chromosome, position, ref, alt, and any of CADD, CRAVAT, MutationTaster, SIFT and PolyPhen. Such columns in the mutations are used too."}
  network: {type: "File?", label: "Gene network", doc: "A table with two gene symbols per line, a SIF file, or STRING's protein.links file."}
  gene_sets: {type: "File?", label: "Gene sets", doc: "A GMT file, such as the hallmark gene sets of MSigDB."}
  drivers: {type: "File?", label: "Driver genes", doc: "One gene symbol per line. They replace the built-in list."}
  genes: {type: "File?", label: "Gene coordinates", doc: "A table with gene, chromosome, start and end. It is needed only for drivers that are not built in."}
  sample_type: {type: string, default: primary, label: "Samples that represent a patient", doc: "A sequenced recurrence or metastasis reveals the outcome, unless all patients enter the study with one. One of primary, metastasis, recurrence, all."}
  founding_only: {type: boolean, default: false, label: "Keep only the founding clone", doc: "Drops every call that is not assigned to it. A tumour with no clones keeps its calls, and samples.tsv marks it as not sequenced."}
  germline: {type: "File[]?", label: "Germline variants", doc: "VCF or MAF files. They are kept apart from the somatic calls."}
  network_genes: {type: "File?", label: "Genes to keep", doc: "The genes.tsv of build-network, or any list. By default, all are kept."}
  sources: {type: string, default: functional, label: "Mutations to keep", doc: "The founding clone comes from cluster-clones. A tumour that could not be clustered counts as one clone. One of functional, founding, all."}
  weight_sources: {type: string, default: none, label: "Weights of the sources", doc: "Conservation needs --positions, and CCF needs the results of cluster-clones. One of none, conservation, ccf, both."}
  normalize: {type: string, default: zscore, label: "Normalisation", doc: "Raw heat mostly reflects how many mutations a patient has. One of zscore, paper, quantile, corrected, none."}
  edge_weights: {type: boolean, default: false, label: "Use the edges' weights", doc: "More heat flows along a heavier edge."}
  contexts: {type: "File?", label: "Counts of the 96 contexts", doc: "For calls that have no context: a table with one row per context and one column per tumour."}
  signatures: {type: "File?", label: "Catalogue of signatures", doc: "A table with one row per context and one column per signature, such as COSMIC's."}
  classes: {type: "string?", label: "Variant classes to keep", doc: "Name classes such as Missense_Mutation,Splice_Site to match another cohort. By default, all are kept."}
  max_removed: {type: double, default: 0.9, label: "Largest fraction of calls to remove", doc: "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: "FILTER values to accept", doc: "The values that mean a pass, separated by commas."}
  tree_figures: {type: boolean, default: false, label: "Separate files for every patient", doc: "A zip archive with each patient's tree as PDF, SVG and Newick. It takes about a minute per 1,000 patients."}
  like: {type: "File?", label: "Reuse a model's settings", doc: "Runs with the settings that a model was trained with, and checks that the reference files are the same."}
  shards: {type: "int?", label: Shards, doc: "Spreads the clustering over this many jobs, for a cluster. The results do not change."}
  threads: {type: int, default: 1, label: "Threads", doc: "Results are the same for any number."}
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
