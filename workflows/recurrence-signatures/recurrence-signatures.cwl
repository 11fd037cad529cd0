cwlVersion: v1.2
class: Workflow
label: Recurrence from network signatures
doc: |
  Do the mutations of the founding clone, spread over a gene network, tell which tumours recur?
  Screens gene sets for signatures inside each training fold, and reports how their vote does on held-out patients.
requirements:
  MultipleInputFeatureRequirement: {}
  StepInputExpressionRequirement: {}
  ScatterFeatureRequirement: {}
  SubworkflowFeatureRequirement: {}

inputs:
  mutations: {type: "File[]?", label: Mutations, doc: "Somatic calls, as MAF or VCF. Needed unless they are in a study."}
  clinical: {type: "File?", label: Clinical table, doc: "A row a patient: TSV, CSV or Excel. Needed unless it is in a study."}
  network: {type: File, label: Gene network, doc: "An edge list, SIF or STRING."}
  gene_sets: {type: "File?", label: Gene sets, doc: "In GMT format. Each may give a signature. Without them, all genes are one set."}
  time: {type: "string?", label: Time column, doc: "Time to recurrence or to the last follow-up, such as PFI.time."}
  event: {type: "string?", label: Event column, doc: 1 if the tumour recurred; 0 if not.}
  horizon:
    type: double?
    label: Horizon
    doc: Recurrence means by this time, in the time column's unit. By default, the time that balances the two classes.
  label: {type: "string?", label: Label column, doc: "An outcome of two classes, in place of time and event."}
  positive: {type: "string?", label: Labels of the poor outcome, doc: Separated by commas.}
  covariates:
    type: string?
    label: Covariate columns
    doc: What the clinic knew at baseline, separated by commas. They adjust the hazard ratio.
  keep: {type: "string[]?", label: Keep only patients with, doc: COLUMN=VALUE in the clinical table.}
  segments: {type: "File[]?", label: Copy-number segments, doc: "Log2 ratios, total or allele-specific copy number."}
  purity: {type: "File?", label: Purity, doc: A row a sample. A missing purity is estimated.}
  germline: {type: "File[]?", label: Germline variants, doc: Annotated VCF or MAF. The functional ones are sources too.}
  gene_lists: {type: "File[]?", label: Ready lists of genes, doc: Evidence for the subnetwork.}
  cell_lines: {type: "File?", label: Expression of cell lines, doc: Evidence for the subnetwork.}
  evidence_expression: {type: "File?", label: Expression of tumours, doc: "Evidence, with their outcome or copy number."}
  evidence_outcome:
    type: File?
    label: Outcome of those tumours
    doc: Columns patient, time and event, or label. Of other patients than the clinical table's; an overlap is refused.
  evidence_copy_number: {type: "File?", label: Copy number of tumours, doc: GISTIC scores by gene.}
  copy_number_expression: {type: "File?", label: Expression of the tumours with copy number, doc: If they are not those above.}
  sources: {type: string, default: founding, label: Mutations that are sources, doc: "founding, functional (of any clone) or all."}
  weight_sources: {type: string, default: none, label: Weights of the sources, doc: "none, conservation, ccf or both."}
  normalize: {type: string, default: paper, label: Normalisation, doc: "paper, zscore, quantile, corrected (for burden and degree) or none."}
  edge_weights: {type: boolean, default: false, label: Use the edges' weights}
  alignments: {type: "File?", label: Protein alignments, doc: Multi-gene FASTA or UCSC exonAA. Needs the tree.}
  tree: {type: "File?", label: Species tree, doc: "Newick, with branch lengths."}
  scores: {type: "File?", label: Scores by variant, doc: "CADD, CRAVAT, MutationTaster, SIFT or PolyPhen."}
  study: {type: "File?", label: cBioPortal study, doc: In place of the mutations and the clinical table.}
  folds: {type: "File?", label: Folds, doc: "A patient column, then fold numbers, a column a repeat."}
  repeats: {type: int, default: 3, label: Repeats of cross-validation}
  permutations: {type: int, default: 20, label: Permutations, doc: "Runs with shuffled outcomes, as a control."}
  sets: {type: "int?", label: Random sets from each pool, doc: "By default, until the genes' frequencies settle. The paper drew millions."}
  max_gene_sets: {type: int, default: 12, label: Most gene sets to screen, doc: Those that predict best within the training fold.}
  assign: {type: string, default: distance, label: Rule for the centroids, doc: "distance, or correlation as in the paper."}
  sample_sheet: {type: "File?", label: Sample sheet, doc: The patient of every sequenced sample.}
  panels: {type: "File[]?", label: Genes of each panel, doc: "For targeted sequencing. A gene off a sample's panel is then missing, not wild type."}
  gene_map: {type: "File?", label: Gene of each transcript, doc: For alignments named by transcript.}
  network_names: {type: "File?", label: Gene of each node, doc: "For a STRING network, its protein.info file."}
  hgnc: {type: "File?", label: HGNC table, doc: Maps old gene symbols to approved ones.}
  classes: {type: "string?", label: Variant classes to keep, doc: "Such as Missense_Mutation,Splice_Site. By default, all."}
  max_removed: {type: double, default: 0.9, label: Largest share of calls that a filter may remove, doc: "1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: FILTER values to accept, doc: "Separated by commas."}
  sample_type: {type: string, default: primary, label: Samples that stand for a patient, doc: "primary, metastasis, recurrence or all."}
  tumour_samples: {type: "string?", label: Tumour columns of the VCFs, doc: Needed only if the files do not say.}
  name_by_file: {type: boolean, default: false, label: Name each VCF's tumour after its file}
  column: {type: "string[]?", label: Columns under other names, doc: "ROLE=NAME, such as sample=PDID or vaf=AF, in the tables of mutations, segments and purity."}
  class_name: {type: "string[]?", label: Variant classes under other names, doc: "WORD=CLASS: the MAF class that a table's own word stands for."}
  start: {type: "string?", label: Column of start dates, doc: If the time columns hold dates.}
  event_values: {type: "string?", label: Values that mean an event, doc: For unusual codes.}
  censored_values: {type: "string?", label: Values that mean no event, doc: "For unusual codes."}
  sheet: {type: "string?", label: Excel sheet, doc: Needed only if several sheets fit.}
  patient_column: {type: "string?", label: Patient column, doc: Needed only if it has an unusual name.}
  time_unit: {type: "string?", label: Unit of time, doc: "days, weeks, months or years."}
  allow_follow_up: {type: "string?", label: Follow-up columns to allow, doc: Only if they were in fact known at baseline.}
  title: {type: string, default: Recurrence from network signatures, label: Title of the report}
  note: {type: "string?", label: Note under the title}
  seed: {type: int, default: 1, label: Random seed}
  shards: {type: "int?", label: Shards, doc: Separate jobs to spread the clustering and the screen over. Results are the same.}
  threads: {type: int, default: 1, label: Threads, doc: For one step.}
  # Constants, not settings. A step's `needed` is `run` if any of the inputs before it is given, and otherwise `skip`.
  run: {type: boolean, default: true}
  skip: {type: boolean, default: false}

steps:
  import_clinical:
    run: ../../tools/import-clinical/import-clinical.cwl
    in:
      clinical: clinical
      time: time
      event: event
      label: label
      positive: positive
      covariates: covariates
      keep: keep
      study: study
      start: start
      event_values: event_values
      censored_values: censored_values
      sheet: sheet
      patient_column: patient_column
      time_unit: time_unit
      allow_follow_up: allow_follow_up
    out: [outcome_tsv, named_features_tsv, summary_json, for_report, folder]

  build_network:
    run: ../../tools/build-network/build-network.cwl
    in:
      network: network
      gene_lists: gene_lists
      cell_lines: cell_lines
      expression: evidence_expression
      outcome: evidence_outcome
      copy_number: evidence_copy_number
      copy_number_expression: copy_number_expression
      cohort: import_clinical/outcome_tsv
      gene_map: network_names
      hgnc: hgnc
      seed: seed
    out: [network_tsv, genes_tsv, summary_json, for_report, folder]

  cohort:
    run: ../extract-features/parts/cohort.cwl
    in:
      mutations: mutations
      segments: segments
      study: study
      hgnc: hgnc
      tumour_samples: tumour_samples
      name_by_file: name_by_file
      column: column
      class_name: class_name
      purity: purity
      sample_sheet: sample_sheet
      panels: panels
      sample_type: sample_type
      germline: germline
      classes: classes
      max_removed: max_removed
      filters: filters
      shards: shards
      threads: threads
    out: [reliable_mutations, samples, imported_germline, assignments, summaries, folders]

  conservation:
    run: ../../tools/conservation/conservation.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [alignments, tree, run, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[2])"}
      optional: {default: true}
      alignments: alignments
      tree: tree
      gene_map: gene_map
    out: [positions_tsv, summary_json, for_report, folder]

  heat_of_genes:
    run: ../extract-features/parts/heat.cwl
    in:
      reliable_mutations: cohort/reliable_mutations
      samples: cohort/samples
      imported_germline: cohort/imported_germline
      assignments: cohort/assignments
      positions: conservation/positions_tsv
      hgnc: hgnc
      network_names: network_names
      scores: scores
      network: network
      network_genes: build_network/genes_tsv
      sources: sources
      max_removed: max_removed
      weight_sources: weight_sources
      normalize: normalize
      edge_weights: edge_weights
      threads: threads
    out: [heat, results, summaries, folders]

  split_screen:
    run: ../../tools/split-screen/split-screen.cwl
    in: {shards: {source: shards, default: 1, valueFrom: $(self)}}
    out: [shard_tsv]

  screen_shard:
    run: ../../tools/screen-signatures/screen-signatures.cwl
    scatter: [shard]
    in:
      shard: split_screen/shard_tsv
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, heat_of_genes/heat]
        linkMerge: merge_flattened
      gene_sets: gene_sets
      horizon: horizon
      folds: folds
      repeats: repeats
      permutations: permutations
      sets: sets
      max_gene_sets: max_gene_sets
      hgnc: hgnc
      allow_follow_up: allow_follow_up
      seed: seed
      threads: threads
    out: [screened_tsv]

  screen_signatures:
    run: ../../tools/screen-signatures/screen-signatures.cwl
    in:
      screened: screen_shard/screened_tsv
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, heat_of_genes/heat]
        linkMerge: merge_flattened
      steps:
        source: [import_clinical/summary_json, build_network/summary_json, cohort/summaries, conservation/summary_json, heat_of_genes/summaries]
        linkMerge: merge_flattened
        pickValue: all_non_null
      network: build_network/network_tsv
      gene_sets: gene_sets
      horizon: horizon
      folds: folds
      repeats: repeats
      permutations: permutations
      sets: sets
      max_gene_sets: max_gene_sets
      assign: assign
      hgnc: hgnc
      allow_follow_up: allow_follow_up
      seed: seed
      threads: threads
    out: [performance_tsv, precision_tsv, predictions_tsv, signatures_tsv, model_json, for_report, folder]

  report:
    run: ../../tools/report/report.cwl
    in:
      outputs:
        source:
          - import_clinical/for_report
          - build_network/for_report
          - cohort/summaries
          - conservation/for_report
          - heat_of_genes/results
          - screen_signatures/for_report
        linkMerge: merge_flattened
        pickValue: all_non_null
      title: title
      note: note
      threads: threads
    out: [report_pdf, report_html, figures_zip, tables_zip, findings_tsv, key_figure_png, key_table_tsv, folder]

outputs:
  report_pdf: {type: File, label: Report, outputSource: report/report_pdf}
  report_html: {type: File, label: Report as a web page, outputSource: report/report_html}
  figures: {type: File, label: "Figures as PNG, PDF and SVG", outputSource: report/figures_zip}
  tables: {type: File, label: Rounded tables of the report, outputSource: report/tables_zip}
  findings: {type: File, label: Findings in words, outputSource: report/findings_tsv}
  key_figure: {type: File, label: Main figure, outputSource: report/key_figure_png}
  key_table: {type: File, label: Main table, outputSource: report/key_table_tsv}
  performance: {type: File, label: AUROC and verdict, outputSource: screen_signatures/performance_tsv}
  precision: {type: File, label: Precision and recall by risk group, outputSource: screen_signatures/precision_tsv}
  predictions: {type: File, label: Out-of-fold risks, outputSource: screen_signatures/predictions_tsv}
  signatures: {type: File, label: Signatures, outputSource: screen_signatures/signatures_tsv}
  fitted_model: {type: File, label: Fitted model, outputSource: screen_signatures/model_json}
  folders:
    type: Directory[]
    label: A folder a step
    outputSource:
      [import_clinical/folder, build_network/folder, cohort/folders, conservation/folder, heat_of_genes/folders, screen_signatures/folder, report/folder]
    linkMerge: merge_flattened
    pickValue: all_non_null
