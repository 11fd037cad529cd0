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
  mutations: {type: "File[]?", label: "Mutations", doc: "Required, unless you give a study. Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER."}
  clinical: {type: "File?", label: "Clinical table", doc: "One row per patient: TSV, CSV or Excel."}
  network: {type: File, label: "Gene network", doc: "A table with two gene symbols per line, a SIF file, or STRING's protein.links file."}
  gene_sets:
    type: "File?"
    label: Gene sets
    doc: Gene sets in GMT format. Each may give a signature. Without them, all genes form one set.
  time: {type: "string?", label: "Time column", doc: "Time to the event or to the last follow-up, such as OS.time. If it is split, as into days_to_death and days_to_last_follow_up, give both columns."}
  event: {type: "string?", label: "Event column", doc: "1, dead or yes if the event happened; 0, alive or no if not."}
  horizon:
    type: double?
    label: Horizon
    doc: Recurrence means by this time, in the time column's unit. By default, the time that balances the two classes.
  label: {type: "string?", label: "Label column", doc: "The column that says which of two groups each patient is in."}
  positive: {type: "string?", label: "Labels of the poor outcome", doc: "The values of that column that mark the group of interest, such as Relapse."}
  covariates: {type: "string?", label: "Covariate columns", doc: "What the clinic knew at baseline, such as age and stage."}
  keep: {type: "string[]?", label: "Keep only patients with", doc: "A rule on any column, such as age<60, stage>=III or er=Positive. All rules must hold, but several with = on one column are alternatives. Patients without a value are left out."}
  segments: {type: "File[]?", label: "Copy-number segments", doc: "A .seg file, or the output of ASCAT, Battenberg, CNVkit, FACETS, PURPLE, Sequenza or Titan."}
  purity: {type: "File?", label: "Purity", doc: "One row per sample, with its purity and, if known, its ploidy and sex."}
  germline: {type: "File[]?", label: "Germline variants", doc: "VCF or MAF files. They are kept apart from the somatic calls."}
  gene_lists: {type: "File[]?", label: "Gene lists", doc: "Files with one gene symbol per line, or tables with a gene column."}
  cell_lines: {type: "File?", label: "Expression of cell lines", doc: "Normalised levels that are not centred. They must include CDH1 and VIM."}
  evidence_expression: {type: "File?", label: "Expression of tumours", doc: "Normalised levels, with genes in either rows or columns."}
  evidence_outcome:
    type: File?
    label: Outcome of those tumours
    doc: Columns patient, time and event, or label. Of other patients than the clinical table's; an overlap is refused.
  evidence_copy_number: {type: "File?", label: "Copy number of tumours", doc: "GISTIC scores or log2 ratios, by gene and tumour."}
  copy_number_expression: {type: "File?", label: "Expression of the tumours with copy number", doc: "Give it if they are not the tumours with an outcome."}
  sources: {type: string, default: founding, label: "Mutations to keep", doc: "The founding clone comes from cluster-clones. A tumour that could not be clustered counts as one clone. One of functional, founding, all."}
  weight_sources: {type: string, default: none, label: "Weights of the sources", doc: "Conservation needs --positions, and CCF needs the results of cluster-clones. One of none, conservation, ccf, both."}
  normalize: {type: string, default: paper, label: "Normalisation", doc: "Raw heat mostly reflects how many mutations a patient has. One of zscore, paper, quantile, corrected, none."}
  edge_weights: {type: boolean, default: false, label: "Use the edges' weights", doc: "More heat flows along a heavier edge."}
  alignments: {type: "File?", label: "Protein alignments", doc: "A FASTA file with headers such as >TP53_hg38 and one gene after another, or an exonAA file from UCSC."}
  tree: {type: "File?", label: "Species tree", doc: "A Newick file with branch lengths."}
  scores: {type: "File?", label: "Scores by variant", doc: "A table with chromosome, position, ref, alt, and any of CADD, CRAVAT, MutationTaster, SIFT and PolyPhen. Such columns in the mutations are used too."}
  study: {type: "File?", label: "cBioPortal study", doc: "The study's archive or folder, which takes the place of separate files."}
  folds: {type: "File?", label: "Folds", doc: "A table with a patient column, and one column of fold numbers per repeat. By default, they are random."}
  repeats: {type: int, default: 3, label: "Repeats of cross-validation", doc: "Each repeat has new folds."}
  permutations: {type: int, default: 20, label: "Permutations", doc: "The number of runs on shuffled data, as a negative control."}
  sets: {type: "int?", label: "Random sets from each pool", doc: "By default, sets are drawn until the genes' frequencies converge. The paper drew millions."}
  max_gene_sets: {type: int, default: 12, label: "Maximum gene sets to screen", doc: "Those that predict best within the training fold are kept."}
  assign: {type: string, default: distance, label: "A patient goes to the centroid that is", doc: "Correlation cannot detect a module whose genes all rise together. One of distance, correlation."}
  sample_sheet: {type: "File?", label: "Sample sheet", doc: "One row per sequenced sample, with its patient and, if known, sample_type, panel, sex and purity. It is needed when samples are neither TCGA barcodes nor named as the patients are."}
  panels: {type: "File[]?", label: "Genes of each panel", doc: "A table of panel and gene, cBioPortal's gene-panel files, or GMT. A gene outside a sample's panel is missing, not wild type. A sample's panel comes from the sample sheet or the study."}
  gene_map: {type: "File?", label: "Gene of each transcript", doc: "UCSC's alignments are named by transcript, such as NM_000546, and need this. Give HGNC's complete set, or a table with the columns transcript and gene."}
  network_names: {type: "File?", label: "Gene of each node", doc: "A network from STRING needs its protein.info file here."}
  hgnc: {type: "File?", label: "HGNC table", doc: "HGNC's complete set, which maps old gene symbols and Ensembl identifiers to approved symbols."}
  classes: {type: "string?", label: "Variant classes to keep", doc: "Name classes such as Missense_Mutation,Splice_Site to match another cohort. By default, all are kept."}
  max_removed: {type: double, default: 0.9, label: "Largest fraction of calls to remove", doc: "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: "FILTER values to accept", doc: "The values that mean a pass, separated by commas."}
  sample_type: {type: string, default: primary, label: "Samples that represent a patient", doc: "A sequenced recurrence or metastasis reveals the outcome, unless all patients enter the study with one. One of primary, metastasis, recurrence, all."}
  tumour_samples: {type: "string?", label: "Tumour columns of the VCFs", doc: "Name them, separated by commas, only if the files do not say which they are."}
  name_by_file: {type: boolean, default: false, label: "Name each VCF's tumour after its file", doc: "By default it is named after its column."}
  column: {type: "string[]?", label: "Columns by role", doc: "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others."}
  class_name: {type: "string[]?", label: "Variant classes", doc: "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation."}
  start: {type: "string?", label: "Column of start dates", doc: "If the time columns hold dates."}
  competing_values: {type: "string?", label: "Values that mean a competing event", doc: "Values of the event column, such as 2 for death from another cause. Risks are then cumulative incidences."}
  competing_event: {type: "string?", label: "Competing event column", doc: "Needed only if the competing event has a status of its own, such as death beside relapse. It counts for patients without the event, at the time in the time column."}
  event_values: {type: "string?", label: "Values that mean an event", doc: "For unusual codes, separated by commas."}
  censored_values: {type: "string?", label: "Values that mean no event", doc: "Any other value is then an error. This is needed if the event column has a third kind of value."}
  sheet: {type: "string?", label: "Excel sheet", doc: "Name the sheet only if several have the needed columns."}
  patient_column: {type: "string?", label: "Patient column", doc: "Needed only if it has an unusual name."}
  time_unit: {type: "string?", label: "Unit of time", doc: "The unit that the time column is in. By default it is taken from the column's name or description. One of days, weeks, months, years."}
  allow_follow_up: {type: "string?", label: "Follow-up columns to allow", doc: "Columns that are recorded at follow-up, such as tumor_status, are refused because they reveal the outcome. Name any that were in fact known at baseline, separated by commas."}
  title: {type: string, default: Recurrence from network signatures, label: "Title", doc: "It heads the first page."}
  note: {type: "string?", label: "Note", doc: "Shown under the title."}
  seed: {type: int, default: 1, label: "Random seed", doc: "The same seed gives the same results."}
  shards: {type: "int?", label: Shards, doc: "Spreads the clustering and the screen over this many jobs, for a cluster. The results do not change."}
  threads: {type: int, default: 1, label: "Threads", doc: "Results are the same for any number."}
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
      competing_values: competing_values
      competing_event: competing_event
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
    out: [report_pdf, report_html, figures_zip, tables_zip, findings_tsv, folder]

outputs:
  report_pdf: {type: File, label: Report, outputSource: report/report_pdf}
  report_html: {type: File, label: Report as a web page, outputSource: report/report_html}
  figures: {type: File, label: "Figures as PNG, PDF and SVG", outputSource: report/figures_zip}
  tables: {type: File, label: Rounded tables of the report, outputSource: report/tables_zip}
  findings: {type: File, label: Findings in words, outputSource: report/findings_tsv}
  performance: {type: File, label: AUROC and verdict, outputSource: screen_signatures/performance_tsv}
  precision: {type: File, label: Precision and recall by risk group, outputSource: screen_signatures/precision_tsv}
  predictions: {type: File, label: Out-of-fold risks, outputSource: screen_signatures/predictions_tsv}
  signatures: {type: File, label: Signatures, outputSource: screen_signatures/signatures_tsv}
  fitted_model: {type: File, label: Fitted model, outputSource: screen_signatures/model_json}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource:
      [import_clinical/folder, build_network/folder, cohort/folders, conservation/folder, heat_of_genes/folders, screen_signatures/folder, report/folder]
    linkMerge: merge_flattened
    pickValue: all_non_null
