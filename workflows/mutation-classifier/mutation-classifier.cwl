cwlVersion: v1.2
class: Workflow
label: Mutation classifier
doc: |
  Do the genes that are mutated in a tumour predict the outcome beyond the clinic? The model of Zhang 2017: genes chosen
  by their mutation rates and a support vector machine, with the NICE risk group of prostate cancer as a baseline.
requirements:
  MultipleInputFeatureRequirement: {}

inputs:
  mutations: {type: "File[]", label: "Mutations", doc: "Required, unless you give a study. Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER."}
  clinical: {type: File, label: "Clinical table", doc: "One row per patient: TSV, CSV or Excel."}
  label: {type: "string?", label: "Label column", doc: "The column that says which of two groups each patient is in."}
  positive: {type: "string?", label: "Labels of the poor outcome", doc: "The values of that column that mark the group of interest, such as Relapse."}
  time: {type: "string?", label: "Time column", doc: "Time to the event or to the last follow-up, such as OS.time. If it is split, as into days_to_death and days_to_last_follow_up, give both columns."}
  event: {type: "string?", label: "Event column", doc: "1, dead or yes if the event happened; 0, alive or no if not."}
  horizon: {type: "double?", label: "Horizon", doc: "Adds a label: an event by this time, or none. Patients censored earlier are left out."}
  covariates: {type: "string?", label: "Covariate columns", doc: "What the clinic knew at baseline, such as age and stage."}
  gleason: {type: "string?", label: "Column of Gleason scores", doc: "With the T stage, adds the NICE risk group of prostate cancer."}
  t_stage: {type: "string?", label: "Column of T stages", doc: "For the NICE risk group."}
  psa: {type: "string?", label: "Column of PSA at diagnosis", doc: "In ng/mL. Without it, the group is named nice_risk_without_psa."}
  model: {type: string, default: svm, label: "Model", doc: "The help below describes each model. One of block-ridge, evolution-informed, svm."}
  selection: {type: string, default: filter, label: "Choice of genes", doc: "Genes are chosen within each training fold. One of filter, top-n, mrmr."}
  top: {type: int, default: 43, label: "Number of genes", doc: "This applies to top-N and mRMR."}
  kernel: {type: string, default: tuned, label: "Kernel", doc: "A tuned kernel is chosen within each training fold. One of tuned, linear, radial, polynomial, sigmoid."}
  inner_folds: {type: int, default: 10, label: "Inner folds", doc: "The kernel is tuned on these."}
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
  sample_sheet: {type: "File?", label: "Sample sheet", doc: "One row per sequenced sample, with its patient and, if known, sample_type, panel, sex and purity. It is needed when samples are neither TCGA barcodes nor named as the patients are."}
  panels: {type: "File[]?", label: "Genes of each panel", doc: "A table of panel and gene, cBioPortal's gene-panel files, or GMT. A gene outside a sample's panel is missing, not wild type. A sample's panel comes from the sample sheet or the study."}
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
  classes: {type: "string?", label: "Variant classes to keep", doc: "Name classes such as Missense_Mutation,Splice_Site to match another cohort. By default, all are kept."}
  max_removed: {type: double, default: 0.9, label: "Largest fraction of calls to remove", doc: "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: "FILTER values to accept", doc: "The values that mean a pass, separated by commas."}
  tumour_samples: {type: "string?", label: "Tumour columns of the VCFs", doc: "Name them, separated by commas, only if the files do not say which they are."}
  name_by_file: {type: boolean, default: false, label: "Name each VCF's tumour after its file", doc: "By default it is named after its column."}
  column: {type: "string[]?", label: "Columns by role", doc: "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others."}
  class_name: {type: "string[]?", label: "Variant classes", doc: "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation."}
  title: {type: string, default: Mutation classifier, label: "Title", doc: "It heads the first page."}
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
      threads: threads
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
  rates: {type: File, label: Mutation rates by outcome, outputSource: compare_rates/rates_tsv}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource:
      - import_clinical/folder
      - import_cohort/folder
      - filter_quality/folder
      - mutated_genes/folder
      - compare_rates/folder
      - fit_classifier/folder
      - report/folder
    linkMerge: merge_flattened
