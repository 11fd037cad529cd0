cwlVersion: v1.2
class: Workflow
label: Heterogeneity benchmark
doc: |
  How far can a cohort's estimates of heterogeneity be trusted? The analysis of Abécassis 2019: five clustering
  methods and their consensus, their agreement, their confounders and their prognostic value.
requirements:
  MultipleInputFeatureRequirement: {}
  StepInputExpressionRequirement: {}

inputs:
  mutations: {type: "File[]?", label: "Mutations", doc: "Required, unless you give a study. Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER."}
  segments: {type: "File[]?", label: "Copy-number segments", doc: "A .seg file, or the output of ASCAT, Battenberg, CNVkit, FACETS, PURPLE, Sequenza or Titan."}
  purity: {type: "File?", label: "Purity", doc: "One row per sample, with its purity and, if known, its ploidy and sex."}
  clinical:
    type: "File?"
    label: Clinical table
    doc: One row per patient. Without it, prognostic value is not tested.
  time: {type: "string?", label: "Time column", doc: "Time to the event or to the last follow-up, such as OS.time. If it is split, as into days_to_death and days_to_last_follow_up, give both columns."}
  event: {type: "string?", label: "Event column", doc: "1, dead or yes if the event happened; 0, alive or no if not."}
  covariates: {type: "string?", label: "Covariate columns", doc: "What the clinic knew at baseline, such as age and stage."}
  other_mutations: {type: "File[]?", label: "Other calls", doc: "Mutations of the same samples, from another caller."}
  other_segments: {type: "File[]?", label: "Other segments", doc: "Copy number of the same samples, from another caller."}
  other_purity: {type: "File?", label: "Other purities", doc: "A table with one row per sample."}
  pyclone_results: {type: "File[]?", label: "PyClone-VI results", doc: "One file per patient, from its write-results-file command. Mutations are named as 17:7577539:G:A or P1:17:7577539:G:A."}
  expression:
    type: "File?"
    label: Expression matrix
    doc: Expression on a log scale, from which the immune scores are computed.
  gene_sets:
    type: "File?"
    label: Immune gene sets
    doc: Gene sets in GMT format. Each gives one immune score.
  gene_map: {type: "File?", label: "Gene of each probe or antibody", doc: "A table with their names in the first column, and a column of genes."}
  confounders:
    # Records of {name, file}. cwltool cannot take a default for a list of records, so the tool checks them.
    type: {type: array, items: Any}
    default: []
    label: Confounders of your own
    doc: NAME=FILE, where the file is a table of numbers with one row per patient, such as published immune scores.
  study: {type: "File?", label: "cBioPortal study", doc: "The study's archive or folder, which takes the place of separate files."}
  folds: {type: "File?", label: "Folds", doc: "A table with a patient column, and one column of fold numbers per repeat. By default, they are random."}
  keep: {type: "string[]?", label: "Keep only patients with", doc: "A rule on any column, such as age<60, stage>=III or er=Positive. All rules must hold, but several with = on one column are alternatives. Patients without a value are left out."}
  sample_sheet: {type: "File?", label: "Sample sheet", doc: "One row per sequenced sample, with its patient and, if known, sample_type, panel, sex and purity. It is needed when samples are neither TCGA barcodes nor named as the patients are."}
  panels: {type: "File[]?", label: "Genes of each panel", doc: "A table of panel and gene, cBioPortal's gene-panel files, or GMT. A gene outside a sample's panel is missing, not wild type. A sample's panel comes from the sample sheet or the study."}
  sample_type: {type: string, default: primary, label: "Samples that represent a patient", doc: "A sequenced recurrence or metastasis reveals the outcome, unless all patients enter the study with one. One of primary, metastasis, recurrence, all."}
  classes: {type: "string?", label: "Variant classes to keep", doc: "Name classes such as Missense_Mutation,Splice_Site to match another cohort. By default, all are kept."}
  max_removed: {type: double, default: 0.9, label: "Largest fraction of calls to remove", doc: "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: "FILTER values to accept", doc: "The values that mean a pass, separated by commas."}
  tumour_samples: {type: "string?", label: "Tumour columns of the VCFs", doc: "Name them, separated by commas, only if the files do not say which they are."}
  name_by_file: {type: boolean, default: false, label: "Name each VCF's tumour after its file", doc: "By default it is named after its column."}
  column: {type: "string[]?", label: "Columns by role", doc: "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others."}
  class_name: {type: "string[]?", label: "Variant classes", doc: "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation."}
  hgnc: {type: "File?", label: "HGNC table", doc: "HGNC's complete set, which maps old gene symbols and Ensembl identifiers to approved symbols."}
  start: {type: "string?", label: "Column of start dates", doc: "If the time columns hold dates."}
  competing_values: {type: "string?", label: "Values that mean a competing event", doc: "Values of the event column, such as 2 for death from another cause. Risks are then cumulative incidences."}
  competing_event: {type: "string?", label: "Competing event column", doc: "Needed only if the competing event has a status of its own, such as death beside relapse. It counts for patients without the event, at the time in the time column."}
  entry: {type: "string?", label: "Delayed entry column", doc: "When each patient came under observation, such as the time from diagnosis to sequencing. It counts from the same start as the time column."}
  time_unit: {type: "string?", label: "Unit of time", doc: "The unit that the time column is in. By default it is taken from the column's name or description. One of days, weeks, months, years."}
  event_values: {type: "string?", label: "Values that mean an event", doc: "For unusual codes, separated by commas."}
  censored_values: {type: "string?", label: "Values that mean no event", doc: "Any other value is then an error. This is needed if the event column has a third kind of value."}
  sheet: {type: "string?", label: "Excel sheet", doc: "Name the sheet only if several have the needed columns."}
  patient_column: {type: "string?", label: "Patient column", doc: "Needed only if it has an unusual name."}
  allow_follow_up: {type: "string?", label: "Follow-up columns to allow", doc: "Columns that are recorded at follow-up, such as tumor_status, are refused because they reveal the outcome. Name any that were in fact known at baseline, separated by commas."}
  methods:
    type: string
    default: beta-binomial,sciclone-model,expands-model,phylowgs-model,density-peaks
    label: Methods
    doc: Two or more, separated by commas.
  bootstraps: {type: int, default: 100, label: "Bootstraps", doc: "The number of times that each tumour's mutations are resampled."}
  repeats: {type: int, default: 3, label: "Repeats of cross-validation", doc: "Each repeat has new folds."}
  run_times: {type: boolean, default: false, label: "Record each method's run time", doc: "It is the one result that differs from run to run."}
  title: {type: string, default: Heterogeneity benchmark, label: "Title", doc: "It heads the first page."}
  note: {type: "string?", label: "Note", doc: "Shown under the title."}
  seed: {type: int, default: 1, label: "Random seed", doc: "The same seed gives the same results."}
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
      covariates: covariates
      keep: keep
      study: study
      start: start
      competing_values: competing_values
      competing_event: competing_event
      entry: entry
      time_unit: time_unit
      event_values: event_values
      censored_values: censored_values
      sheet: sheet
      patient_column: patient_column
      allow_follow_up: allow_follow_up
    out: [outcome_tsv, features_tsv, for_report, folder]

  import_cohort:
    run: ../../tools/import-cohort/import-cohort.cwl
    in:
      mutations: mutations
      segments: segments
      purity: purity
      sample_sheet: sample_sheet
      panels: panels
      sample_type: sample_type
      study: study
      tumour_samples: tumour_samples
      name_by_file: name_by_file
      column: column
      class_name: class_name
      threads: threads
    out: [mutations_maf, samples_tsv, segments_tsv, for_report, folder]

  filter_quality:
    run: ../../tools/filter-quality/filter-quality.cwl
    in:
      mutations: import_cohort/mutations_maf
      samples: import_cohort/samples_tsv
      classes: classes
      max_removed: max_removed
      filters: filters
    out: [mutations_maf, samples_tsv, for_report, folder]

  import_alternatives:
    run: ../../tools/import-alternatives/import-alternatives.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [other_mutations, other_segments, other_purity, run, run, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[3])"}
      optional: {default: true}
      samples: import_cohort/samples_tsv
      mutations: other_mutations
      segments: other_segments
      purity: other_purity
      tumour_samples: tumour_samples
      name_by_file: name_by_file
      column: column
      class_name: class_name
    out: [mutations_maf, samples_tsv, segments_tsv, for_report, folder]

  filter_other_calls:
    run: ../../tools/filter-quality/filter-quality.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [other_mutations, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[1])"}
      # This is never null when the step runs, and the rest of the line tells the type checker so.
      mutations: {source: [import_alternatives/mutations_maf, skip], pickValue: first_non_null, valueFrom: $(self)}
      samples: import_cohort/samples_tsv
      optional: {default: true}
      classes: classes
      filters: filters
      max_removed: max_removed
      outdir: {default: filter-other-calls}
    out: [mutations_maf, folder]

  import_clones:
    run: ../../tools/import-clones/import-clones.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [pyclone_results, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[1])"}
      optional: {default: true}
      results: pyclone_results
      samples: import_cohort/samples_tsv
    out: [assignments_tsv, for_report, folder]

  benchmark_clones:
    run: ../../tools/benchmark-clones/benchmark-clones.cwl
    in:
      mutations: filter_quality/mutations_maf
      samples: filter_quality/samples_tsv
      segments: import_cohort/segments_tsv
      other_mutations: filter_other_calls/mutations_maf
      other_samples: import_alternatives/samples_tsv
      other_segments: import_alternatives/segments_tsv
      imported: import_clones/assignments_tsv
      methods: methods
      run_times: run_times
      threads: threads
    out: [features_tsv, named_features_tsv, named_clusterings_tsv, named_confounders_tsv, for_report, folder]

  compare_clones:
    run: ../../tools/compare-clones/compare-clones.cwl
    in:
      assignments:
        source: [benchmark_clones/named_clusterings_tsv]
        linkMerge: merge_flattened
    out: [agreement_tsv, scores_tsv, for_report, folder]

  clone_reliability:
    run: ../../tools/clone-reliability/clone-reliability.cwl
    in:
      optional: {default: true}
      mutations: filter_quality/mutations_maf
      samples: filter_quality/samples_tsv
      segments: import_cohort/segments_tsv
      bootstraps: bootstraps
      seed: seed
      threads: threads
    out: [reliability_tsv, named_features_tsv, for_report, folder]

  import_matrix:
    run: ../../tools/import-matrix/import-matrix.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [expression, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[1])"}
      optional: {default: true}
      matrix: expression
      gene_map: gene_map
      hgnc: hgnc
    out: [features_tsv, genes_tsv, folder]

  geneset_scores:
    run: ../../tools/geneset-scores/geneset-scores.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [expression, gene_sets, run, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[2])"}
      optional: {default: true}
      features: import_matrix/features_tsv
      gene_map: import_matrix/genes_tsv
      gene_sets: gene_sets
      hgnc: hgnc
    out: [named_features_tsv, folder]

  driver_features:
    run: ../../tools/driver-features/driver-features.cwl
    in:
      mutations: filter_quality/mutations_maf
      samples: filter_quality/samples_tsv
      segments: import_cohort/segments_tsv
      hgnc: hgnc
      optional: {default: true}
    out: [features_tsv, folder]

  assess_heterogeneity:
    run: ../../tools/assess-heterogeneity/assess-heterogeneity.cwl
    in:
      measures:
        source: [benchmark_clones/named_features_tsv, clone_reliability/named_features_tsv]
        linkMerge: merge_flattened
      confounders:
        source: [benchmark_clones/named_confounders_tsv, geneset_scores/named_features_tsv, confounders]
        linkMerge: merge_flattened
        pickValue: all_non_null
      outcome: import_clinical/outcome_tsv
      clinical: import_clinical/features_tsv
      drivers: driver_features/features_tsv
      folds: folds
      repeats: repeats
      allow_follow_up: allow_follow_up
      seed: seed
      threads: threads
    out: [correlations_tsv, association_tsv, prognosis_tsv, for_report, folder]

  report:
    run: ../../tools/report/report.cwl
    in:
      outputs:
        source:
          - import_clinical/for_report
          - import_cohort/for_report
          - filter_quality/for_report
          - import_alternatives/for_report
          - import_clones/for_report
          - benchmark_clones/for_report
          - compare_clones/for_report
          - clone_reliability/for_report
          - assess_heterogeneity/for_report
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
  measures: {type: File, label: Measures by method, outputSource: benchmark_clones/features_tsv}
  agreement: {type: File, label: Agreement of each pair, outputSource: compare_clones/agreement_tsv}
  scores: {type: File, label: Scores of each patient, outputSource: compare_clones/scores_tsv}
  reliability: {type: File, label: Verdict on each patient, outputSource: clone_reliability/reliability_tsv}
  correlations: {type: File, label: Correlations, outputSource: assess_heterogeneity/correlations_tsv}
  association: {type: File, label: Tests of association, outputSource: assess_heterogeneity/association_tsv}
  prognosis: {type: File, label: Prognostic value, outputSource: assess_heterogeneity/prognosis_tsv}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource:
      - import_clinical/folder
      - import_cohort/folder
      - filter_quality/folder
      - import_alternatives/folder
      - filter_other_calls/folder
      - import_clones/folder
      - benchmark_clones/folder
      - compare_clones/folder
      - clone_reliability/folder
      - import_matrix/folder
      - geneset_scores/folder
      - driver_features/folder
      - assess_heterogeneity/folder
      - report/folder
    linkMerge: merge_flattened
    pickValue: all_non_null
