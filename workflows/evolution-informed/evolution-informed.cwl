cwlVersion: v1.2
class: Workflow
label: Evolution-informed classifier
doc: |
  Do expression or protein levels predict the outcome beyond the clinic, and does it help to favour conserved genes?
  The model of Liu 2017: weighted stability selection and a vote of random forests, with a shuffled-rates control.
requirements:
  MultipleInputFeatureRequirement: {}

inputs:
  matrix:
    type: File
    label: Expression or protein levels
    doc: A table of numbers, with samples in rows or in columns.
  clinical: {type: File, label: "Clinical table", doc: "One row per patient: TSV, CSV or Excel."}
  label: {type: "string?", label: "Label column", doc: "The column that says which of two groups each patient is in."}
  positive: {type: "string?", label: "Labels of the poor outcome", doc: "The values of that column that mark the group of interest, such as Relapse."}
  time: {type: "string?", label: "Time column", doc: "Time to the event or to the last follow-up, such as OS.time. If it is split, as into days_to_death and days_to_last_follow_up, give both columns."}
  event: {type: "string?", label: "Event column", doc: "1, dead or yes if the event happened; 0, alive or no if not."}
  horizon: {type: "double?", label: "Horizon", doc: "Adds a label: an event by this time, or none. Patients censored earlier are left out."}
  covariates: {type: "string?", label: "Covariate columns", doc: "What the clinic knew at baseline, such as age and stage."}
  alignments: {type: "File?", label: "Protein alignments", doc: "A FASTA file with headers such as >TP53_hg38 and one gene after another, or an exonAA file from UCSC."}
  tree: {type: "File?", label: "Species tree", doc: "A Newick file with branch lengths."}
  rates:
    type: "File?"
    label: Ready table of rates
    doc: One row per gene, with its rate of evolution, in place of the alignments and the tree.
  rate_column: {type: "string?", label: "Column of rates", doc: "Name it if it is not called rate. Lower values must mean more conserved."}
  gene_map: {type: "File?", label: "Gene of each probe or antibody", doc: "A table with their names in the first column, and a column of genes."}
  transcripts: {type: "File?", label: "Gene of each transcript", doc: "UCSC's alignments are named by transcript, such as NM_000546, and need this. Give HGNC's complete set, or a table with the columns transcript and gene."}
  first_column: {type: "string?", label: "First column of measurements", doc: "The columns before it are ignored."}
  samples_in: {type: "string?", label: "Samples are in", doc: "Choose only if the names do not show it. One of rows, columns."}
  balance: {type: double, default: 0.5, label: "Balance", doc: "The fraction of the composite weight that comes from conservation."}
  submodels: {type: int, default: 100, label: "Submodels", doc: "Each has as many poor as good outcomes."}
  bootstraps: {type: int, default: 100, label: "Bootstraps", doc: "The resamples in each submodel's stability selection."}
  features:
    # Records of {name, file}. cwltool cannot take a default for a list of records, so fit-classifier checks them.
    type: {type: array, items: Any}
    default: []
    label: Features of your own
    doc: NAME=FILE, where the file is a table with one row per patient.
  gene_sets:
    type: "File?"
    label: Gene sets
    doc: Gene sets in GMT format, to test for enrichment among the selected genes.
  folds: {type: "File?", label: "Folds", doc: "A table with a patient column, and one column of fold numbers per repeat. By default, they are random."}
  keep: {type: "string[]?", label: "Keep only patients with", doc: "A rule on any column, such as age<60, stage>=III or er=Positive. All rules must hold, but several with = on one column are alternatives. Patients without a value are left out."}
  negative: {type: "string?", label: "Labels of the good outcome", doc: "Any other label is then an error. By default, all others."}
  sample_sheet: {type: "File?", label: "Sample sheet", doc: "The patient of each sample, if the names do not show it."}
  hgnc: {type: "File?", label: "HGNC table", doc: "HGNC's complete set, which maps old gene symbols and Ensembl identifiers to approved symbols."}
  start: {type: "string?", label: "Column of start dates", doc: "If the time columns hold dates."}
  competing_values: {type: "string?", label: "Values that mean a competing event", doc: "Values of the event column, such as 2 for death from another cause. Risks are then cumulative incidences."}
  competing_event: {type: "string?", label: "Competing event column", doc: "Needed only if the competing event has a status of its own, such as death beside relapse. It counts for patients without the event, at the time in the time column."}
  event_values: {type: "string?", label: "Values that mean an event", doc: "For unusual codes, separated by commas."}
  censored_values: {type: "string?", label: "Values that mean no event", doc: "Any other value is then an error. This is needed if the event column has a third kind of value."}
  sheet: {type: "string?", label: "Excel sheet", doc: "Name the sheet only if several have the needed columns."}
  patient_column: {type: "string?", label: "Patient column", doc: "Needed only if it has an unusual name."}
  time_unit: {type: "string?", label: "Unit of time", doc: "The unit that the time column is in. By default it is taken from the column's name or description. One of days, weeks, months, years."}
  allow_follow_up: {type: "string?", label: "Follow-up columns to allow", doc: "Columns that are recorded at follow-up, such as tumor_status, are refused because they reveal the outcome. Name any that were in fact known at baseline, separated by commas."}
  repeats: {type: int, default: 3, label: "Repeats of cross-validation", doc: "Each repeat has new folds."}
  no_variants: {type: boolean, default: false, label: "Compare no variants", doc: "Skips other weights, selections and sizes, to save time."}
  title: {type: string, default: Evolution-informed classifier, label: "Title", doc: "It heads the first page."}
  note: {type: "string?", label: "Note", doc: "Shown under the title."}
  seed: {type: int, default: 1, label: "Random seed", doc: "The same seed gives the same results."}
  threads: {type: int, default: 1, label: "Threads", doc: "Results are the same for any number."}

steps:
  import_clinical:
    run: ../../tools/import-clinical/import-clinical.cwl
    in:
      clinical: clinical
      label: label
      positive: positive
      negative: negative
      time: time
      event: event
      horizon: horizon
      covariates: covariates
      keep: keep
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

  import_matrix:
    run: ../../tools/import-matrix/import-matrix.cwl
    in:
      optional: {default: true}
      matrix: matrix
      gene_map: gene_map
      first_column: first_column
      samples_in: samples_in
      sample_sheet: sample_sheet
      hgnc: hgnc
      allow_follow_up: allow_follow_up
    out: [named_features_tsv, genes_tsv, summary_json, for_report, folder]

  conservation:
    run: ../../tools/conservation/conservation.cwl
    in:
      optional: {default: true}
      alignments: alignments
      tree: tree
      gene_map: transcripts
      threads: threads
    out: [genes_tsv, for_report, folder]

  fit_classifier:
    run: ../../tools/fit-classifier/fit-classifier.cwl
    in:
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, import_matrix/named_features_tsv, features]
        linkMerge: merge_flattened
      steps:
        source: [import_clinical/summary_json, import_matrix/summary_json]
        linkMerge: merge_flattened
      conservation: conservation/genes_tsv
      rates: rates
      rate_column: rate_column
      gene_map: import_matrix/genes_tsv
      balance: balance
      submodels: submodels
      bootstraps: bootstraps
      gene_sets: gene_sets
      folds: folds
      repeats: repeats
      no_variants: no_variants
      allow_follow_up: allow_follow_up
      seed: seed
      threads: threads
    out: [gains_tsv, performance_tsv, predictions_tsv, variants_tsv, importance_tsv, model_json, for_report, folder]

  report:
    run: ../../tools/report/report.cwl
    in:
      outputs:
        source:
          - import_clinical/for_report
          - import_matrix/for_report
          - conservation/for_report
          - fit_classifier/for_report
        linkMerge: merge_flattened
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
  gains: {type: File, label: Headline gains, outputSource: fit_classifier/gains_tsv}
  performance: {type: File, label: Accuracy by feature set, outputSource: fit_classifier/performance_tsv}
  variants: {type: File, label: Accuracy by variant and size, outputSource: fit_classifier/variants_tsv}
  importance: {type: File, label: Selection frequencies, outputSource: fit_classifier/importance_tsv}
  predictions: {type: File, label: Out-of-fold predictions, outputSource: fit_classifier/predictions_tsv}
  fitted_model: {type: File, label: Fitted model, outputSource: fit_classifier/model_json}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource: [import_clinical/folder, import_matrix/folder, conservation/folder, fit_classifier/folder, report/folder]
    linkMerge: merge_flattened
