cwlVersion: v1.2
class: Workflow
label: Mutation classifier
doc: |
  Do the genes that are mutated in a tumour predict the outcome beyond the clinic? The model of Zhang 2017: genes chosen
  by their mutation rates and a support vector machine, with the NICE risk group of prostate cancer as a baseline.
requirements:
  MultipleInputFeatureRequirement: {}

inputs:
  mutations: {type: "File[]", label: Mutations, doc: "Somatic calls with gene symbols, as MAF or annotated VCF."}
  clinical: {type: File, label: Clinical table, doc: "A row a patient: TSV, CSV or Excel."}
  label: {type: "string?", label: Label column, doc: "An outcome of two classes. Or else give a time, an event and a horizon."}
  positive: {type: "string?", label: Labels of the poor outcome, doc: Separated by commas.}
  time: {type: "string?", label: Time column, doc: "Time to the event or to the last follow-up, such as PFI.time."}
  event: {type: "string?", label: Event column, doc: "1 or dead if the event happened; 0 or alive if not."}
  horizon: {type: "double?", label: Horizon, doc: "An event by this time is the poor outcome. Patients censored earlier are left out."}
  covariates:
    type: string?
    label: Covariate columns
    doc: What the clinic knew at baseline, separated by commas, such as age,stage.
  gleason: {type: "string?", label: Column of Gleason scores, doc: "With the T stage, adds the NICE risk group."}
  t_stage: {type: "string?", label: Column of T stages, doc: For the NICE risk group.}
  psa: {type: "string?", label: Column of PSA at diagnosis, doc: "Without it, the group is a variant, and named so."}
  model: {type: string, default: svm, label: Model, doc: svm or evolution-informed.}
  selection: {type: string, default: filter, label: Choice of genes, doc: "filter, top-n or mrmr."}
  top: {type: int, default: 43, label: Number of genes, doc: For top-n and mrmr.}
  kernel: {type: string, default: tuned, label: Kernel, doc: "tuned, linear, radial, polynomial or sigmoid."}
  inner_folds: {type: int, default: 10, label: Inner folds, doc: For tuning the kernel.}
  features:
    # Records of {name, file}. cwltool cannot take a default for a list of records, so fit-classifier checks them.
    type: {type: array, items: Any}
    default: []
    label: A block of your own features
    doc: A table with a row a patient.
  gene_sets: {type: "File?", label: Gene sets, doc: "GMT, to test for enrichment among the selected genes."}
  folds: {type: "File?", label: Folds, doc: "A patient column, then fold numbers, a column a repeat."}
  keep: {type: "string[]?", label: Keep only patients with, doc: COLUMN=VALUE in the clinical table.}
  negative: {type: "string?", label: Labels of the good outcome, doc: Any other label is then an error.}
  sample_sheet: {type: "File?", label: Sample sheet, doc: The patient of every sample.}
  panels: {type: "File[]?", label: Genes of each panel, doc: "For targeted sequencing. A gene off a sample's panel is then missing, not wild type."}
  hgnc: {type: "File?", label: HGNC table, doc: Maps old gene symbols to approved ones.}
  start: {type: "string?", label: Column of start dates, doc: If the time columns hold dates.}
  event_values: {type: "string?", label: Values that mean an event, doc: For unusual codes.}
  censored_values: {type: "string?", label: Values that mean no event, doc: "For unusual codes."}
  sheet: {type: "string?", label: Excel sheet, doc: Needed only if several sheets of the clinical table fit.}
  patient_column: {type: "string?", label: Patient column, doc: Needed only if it has an unusual name.}
  time_unit: {type: "string?", label: Unit of time, doc: "days, weeks, months or years."}
  allow_follow_up: {type: "string?", label: Follow-up columns to allow, doc: Only if they were in fact known at baseline.}
  repeats: {type: int, default: 3, label: Repeats of cross-validation}
  no_variants: {type: boolean, default: false, label: Compare no variants, doc: "Skips the comparisons, to save time."}
  classes: {type: "string?", label: Variant classes to keep, doc: "Such as Missense_Mutation,Splice_Site. By default, all."}
  max_removed: {type: double, default: 0.9, label: Largest share of calls that a filter may remove, doc: "1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: FILTER values to accept, doc: "Separated by commas."}
  tumour_samples: {type: "string?", label: Tumour columns of the VCFs, doc: Needed only if the files do not say.}
  name_by_file: {type: boolean, default: false, label: Name each VCF's tumour after its file}
  column: {type: "string[]?", label: Columns under other names, doc: "ROLE=NAME, such as sample=PDID or vaf=AF, in the tables of mutations, segments and purity."}
  class_name: {type: "string[]?", label: Variant classes under other names, doc: "WORD=CLASS: the MAF class that a table's own word stands for."}
  title: {type: string, default: Mutation classifier, label: Title of the report}
  note: {type: "string?", label: Note under the title}
  seed: {type: int, default: 1, label: Random seed}
  threads: {type: int, default: 1, label: Threads, doc: For one step.}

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
      event_values: event_values
      censored_values: censored_values
      sheet: sheet
      patient_column: patient_column
      time_unit: time_unit
      allow_follow_up: allow_follow_up
      gleason: gleason
      t_stage: t_stage
      psa: psa
    out: [outcome_tsv, named_features_tsv, summary_json, for_report, folder]

  import_cohort:
    run: ../../tools/import-cohort/import-cohort.cwl
    in:
      mutations: mutations
      sample_sheet: sample_sheet
      panels: panels
      hgnc: hgnc
      tumour_samples: tumour_samples
      name_by_file: name_by_file
      column: column
      class_name: class_name
    out: [mutations_maf, samples_tsv, summary_json, for_report, folder]

  filter_quality:
    run: ../../tools/filter-quality/filter-quality.cwl
    in:
      mutations: import_cohort/mutations_maf
      samples: import_cohort/samples_tsv
      classes: classes
      max_removed: max_removed
      filters: filters
    out: [mutations_maf, samples_tsv, summary_json, for_report, folder]

  mutated_genes:
    run: ../../tools/mutated-genes/mutated-genes.cwl
    in:
      mutations: filter_quality/mutations_maf
      samples: filter_quality/samples_tsv
    out: [named_features_tsv, folder]

  compare_rates:
    run: ../../tools/compare-rates/compare-rates.cwl
    in:
      mutations: filter_quality/mutations_maf
      samples: filter_quality/samples_tsv
      outcome: import_clinical/outcome_tsv
    out: [rates_tsv, for_report, folder]

  fit_classifier:
    run: ../../tools/fit-classifier/fit-classifier.cwl
    in:
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, mutated_genes/named_features_tsv, features]
        linkMerge: merge_flattened
      steps:
        source: [import_clinical/summary_json, import_cohort/summary_json, filter_quality/summary_json]
        linkMerge: merge_flattened
      model: model
      selection: selection
      top: top
      kernel: kernel
      inner_folds: inner_folds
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
          - import_cohort/for_report
          - filter_quality/for_report
          - compare_rates/for_report
          - fit_classifier/for_report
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
  gains: {type: File, label: Headline gains, outputSource: fit_classifier/gains_tsv}
  performance: {type: File, label: Accuracy by feature set, outputSource: fit_classifier/performance_tsv}
  variants: {type: File, label: Accuracy by variant and size, outputSource: fit_classifier/variants_tsv}
  importance: {type: File, label: Selection frequencies, outputSource: fit_classifier/importance_tsv}
  predictions: {type: File, label: Out-of-fold predictions, outputSource: fit_classifier/predictions_tsv}
  fitted_model: {type: File, label: Fitted model, outputSource: fit_classifier/model_json}
  rates: {type: File, label: Mutation rates by outcome, outputSource: compare_rates/rates_tsv}
  folders:
    type: Directory[]
    label: A folder a step
    outputSource:
      - import_clinical/folder
      - import_cohort/folder
      - filter_quality/folder
      - mutated_genes/folder
      - compare_rates/folder
      - fit_classifier/folder
      - report/folder
    linkMerge: merge_flattened
