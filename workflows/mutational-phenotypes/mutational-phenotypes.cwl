cwlVersion: v1.2
class: Workflow
label: Mutational phenotypes
doc: |
  How much of the risk of progression do a tumour's ways of mutating and evolving carry, and through which features?
  The analysis of Tao 2021: forward-selected Cox models, shares of risk, and features ranked over bootstraps.
requirements:
  MultipleInputFeatureRequirement: {}
  SubworkflowFeatureRequirement: {}

inputs:
  mutations: {type: "File[]?", label: Mutations, doc: "Somatic calls, as MAF or VCF. Needed unless they are in a study."}
  clinical: {type: "File?", label: Clinical table, doc: "A row a patient: TSV, CSV or Excel. Needed unless it is in a study."}
  time:
    type: string
    label: Time column
    doc: Time to the event or to the last follow-up, such as OS.time. If it is split, name both columns, with a comma.
  event: {type: string, label: Event column, doc: "1 or dead if the event happened; 0 or alive if not."}
  covariates:
    type: string?
    label: Covariate columns
    doc: What the clinic knew at baseline, separated by commas, such as age,stage.
  markers: {type: "string?", label: Your own markers, doc: "Features that you chose in advance, separated by commas, such as ccf:TP53."}
  segments: {type: "File[]?", label: Copy-number segments, doc: "Log2 ratios, total or allele-specific copy number."}
  purity: {type: "File?", label: Purity, doc: A row a sample. A missing purity is estimated.}
  features:
    # Records of {name, file}. cwltool cannot take a default for a list of records, so fit-survival checks them.
    type: {type: array, items: Any}
    default: []
    label: A block of your own features
    doc: A table with a row a patient, or a catalogue of 96 contexts.
  study: {type: "File?", label: cBioPortal study, doc: In place of the mutations and the clinical table.}
  svs: {type: "File[]?", label: Structural variants, doc: "BEDPE or VCF. With read counts, they give trees too."}
  folds: {type: "File?", label: Folds, doc: "A patient column, then fold numbers, a column a repeat."}
  keep: {type: "string[]?", label: Keep only patients with, doc: COLUMN=VALUE in the clinical table.}
  sample_sheet: {type: "File?", label: Sample sheet, doc: The patient of every sequenced sample.}
  panels: {type: "File[]?", label: Genes of each panel, doc: "For targeted sequencing. A gene off a sample's panel is then missing, not wild type."}
  reference: {type: "File?", label: Reference genome, doc: "FASTA, for the 96 contexts."}
  hgnc: {type: "File?", label: HGNC table, doc: Maps old gene symbols to approved ones.}
  drivers: {type: "File?", label: Driver genes, doc: "One symbol a line, in place of the built-in list."}
  genes: {type: "File?", label: Gene coordinates, doc: "For drivers of your own, to find their gains and losses."}
  contexts: {type: "File?", label: Counts of the 96 contexts, doc: For calls that have no context.}
  signatures: {type: "File?", label: Catalogue of signatures, doc: Adds each signature's exposure.}
  model: {type: string, default: stepwise, label: Model, doc: "stepwise, lasso, block-ridge or svm."}
  fold_count: {type: int, default: 3, label: Folds of cross-validation}
  repeats: {type: int, default: 5, label: Repeats of cross-validation}
  inner_folds: {type: int, default: 3, label: Inner folds, doc: "0 leaves out one patient at a time, which suits a small cohort."}
  bootstraps: {type: int, default: 1000, label: Bootstraps, doc: For ranking the features.}
  permutations: {type: int, default: 20, label: Permutations, doc: "Runs with shuffled outcomes, as a control."}
  classes: {type: "string?", label: Variant classes to keep, doc: "Such as Missense_Mutation,Splice_Site. By default, all."}
  max_removed: {type: double, default: 0.9, label: Largest share of calls that a filter may remove, doc: "1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: FILTER values to accept, doc: "Separated by commas."}
  strata: {type: "string?", label: Column of strata, doc: "Groups with a baseline hazard of their own, such as centres."}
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
  evolutionary:
    type: string
    default: mutations,clones,evolution,evolutionary
    label: Evolutionary blocks
    doc: The blocks credited to evolution, separated by commas.
  tree_figures: {type: boolean, default: false, label: A tree figure and a Newick file for each patient}
  title: {type: string, default: Mutational phenotypes, label: Title of the report}
  note: {type: "string?", label: Note under the title}
  seed: {type: int, default: 1, label: Random seed, doc: Draws the folds.}
  shards: {type: "int?", label: Shards, doc: Separate jobs to spread the clustering over. Results are the same.}
  threads: {type: int, default: 1, label: Threads, doc: For one step.}

steps:
  import_clinical:
    run: ../../tools/import-clinical/import-clinical.cwl
    in:
      clinical: clinical
      time: time
      event: event
      covariates: covariates
      keep: keep
      strata: strata
      study: study
      start: start
      event_values: event_values
      censored_values: censored_values
      sheet: sheet
      patient_column: patient_column
      time_unit: time_unit
      allow_follow_up: allow_follow_up
    out: [outcome_tsv, named_features_tsv, summary_json, for_report, folder]

  cohort:
    run: ../extract-features/parts/cohort.cwl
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
      classes: classes
      max_removed: max_removed
      filters: filters
      shards: shards
      threads: threads
    out: [reliable_mutations, samples, imported_segments, imported_svs, clones, assignments, results, summaries, folders]

  tumour_features:
    run: ../extract-features/parts/tumour-features.cwl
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
      threads: threads
    out: [patients, blocks, results, summaries, folders]

  test_markers:
    run: ../../tools/test-markers/test-markers.cwl
    in:
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, tumour_features/blocks, features]
        linkMerge: merge_flattened
      markers: markers
      evolutionary: evolutionary
      allow_follow_up: allow_follow_up
    out: [answers_tsv, markers_tsv, for_report, folder]

  fit_survival:
    run: ../../tools/fit-survival/fit-survival.cwl
    in:
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, tumour_features/blocks, features]
        linkMerge: merge_flattened
      steps:
        source: [import_clinical/summary_json, cohort/summaries, tumour_features/summaries]
        linkMerge: merge_flattened
      folds: folds
      model: model
      fold_count: fold_count
      repeats: repeats
      inner_folds: inner_folds
      permutations: permutations
      evolutionary: evolutionary
      allow_follow_up: allow_follow_up
      seed: seed
      threads: threads
    out: [gains_tsv, shares_tsv, performance_tsv, predictions_tsv, model_json, for_report, folder]

  rank_features:
    run: ../../tools/rank-features/rank-features.cwl
    in:
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, tumour_features/blocks, features]
        linkMerge: merge_flattened
      bootstraps: bootstraps
      by_class: {default: true}
      inner_folds: inner_folds
      allow_follow_up: allow_follow_up
      seed: seed
      threads: threads
    out: [importance_tsv, for_report, folder]

  report:
    run: ../../tools/report/report.cwl
    in:
      outputs:
        source:
          - import_clinical/for_report
          - cohort/results
          - tumour_features/results
          - test_markers/for_report
          - fit_survival/for_report
          - rank_features/for_report
        linkMerge: merge_flattened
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
  answers: {type: File, label: Answers, outputSource: test_markers/answers_tsv}
  marker_ratios: {type: File, label: Ratio of each marker, outputSource: test_markers/markers_tsv}
  patient_table: {type: File, label: Table of patients, outputSource: tumour_features/patients}
  gains: {type: File, label: Headline gains, outputSource: fit_survival/gains_tsv}
  performance: {type: File, label: C-index by feature set, outputSource: fit_survival/performance_tsv}
  shares: {type: File, label: Shares of risk, outputSource: fit_survival/shares_tsv}
  importance: {type: File, label: Selection frequencies, outputSource: rank_features/importance_tsv}
  predictions: {type: File, label: Out-of-fold risks, outputSource: fit_survival/predictions_tsv}
  fitted_model: {type: File, label: Fitted model, outputSource: fit_survival/model_json}
  folders:
    type: Directory[]
    label: A folder a step
    outputSource: [import_clinical/folder, cohort/folders, tumour_features/folders, test_markers/folder, fit_survival/folder, rank_features/folder, report/folder]
    linkMerge: merge_flattened
