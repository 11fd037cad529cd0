cwlVersion: v1.2
class: Workflow
label: Prognosis from tumour evolution
doc: |
  Does the way these tumours evolved predict the outcome, beyond what the clinic already knows?
  Goes from variant calls to tests of markers, a cross-validated model and a report.
requirements:
  MultipleInputFeatureRequirement: {}
  SubworkflowFeatureRequirement: {}

inputs:
  mutations: {type: "File[]?", label: "Mutations", doc: "Required, unless you give a study. Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER."}
  clinical: {type: "File?", label: "Clinical table", doc: "One row per patient: TSV, CSV or Excel."}
  time: {type: "string?", label: "Time column", doc: "Time to the event or to the last follow-up, such as OS.time. If it is split, as into days_to_death and days_to_last_follow_up, give both columns."}
  event: {type: "string?", label: "Event column", doc: "1, dead or yes if the event happened; 0, alive or no if not."}
  label: {type: "string?", label: "Label column", doc: "The column that says which of two groups each patient is in."}
  positive: {type: "string?", label: "Labels of the poor outcome", doc: "The values of that column that mark the group of interest, such as Relapse."}
  covariates: {type: "string?", label: "Covariate columns", doc: "What the clinic knew at baseline, such as age and stage."}
  markers: {type: "string?", label: "Your own markers", doc: "Any features, separated by commas. Choose them before you see the results."}
  segments: {type: "File[]?", label: "Copy-number segments", doc: "A .seg file, or the output of ASCAT, Battenberg, CNVkit, FACETS, PURPLE, Sequenza or Titan."}
  purity: {type: "File?", label: "Purity", doc: "One row per sample, with its purity and, if known, its ploidy and sex."}
  alignments: {type: "File?", label: "Protein alignments", doc: "A FASTA file with headers such as >TP53_hg38 and one gene after another, or an exonAA file from UCSC."}
  tree: {type: "File?", label: "Species tree", doc: "A Newick file with branch lengths."}
  network:
    type: "File?"
    label: Gene network
    doc: An edge list, SIF or STRING file. It enters the model only together with gene sets.
  gene_sets: {type: "File?", label: "Gene sets", doc: "A GMT file, such as the hallmark gene sets of MSigDB."}
  features:
    # Records of {name, file}. cwltool cannot take a default for a list of records, so fit-survival checks them.
    type: {type: array, items: Any}
    default: []
    label: Features of your own
    doc: NAME=FILE, where the file is a table with one row per patient, or a catalogue of 96 contexts.
  study: {type: "File?", label: "cBioPortal study", doc: "The study's archive or folder, which takes the place of separate files."}
  svs: {type: "File[]?", label: "Structural variants", doc: "BEDPE or VCF files."}
  subgroups: {type: "string?", label: "Variables that define subgroups", doc: "Covariates or other features, separated by commas. By default, all clinical covariates and the strata."}
  folds: {type: "File?", label: "Folds", doc: "A table with a patient column, and one column of fold numbers per repeat. By default, they are random."}
  keep: {type: "string[]?", label: "Keep only patients with", doc: "A rule on any column, such as age<60, stage>=III or er=Positive. All rules must hold, but several with = on one column are alternatives. Patients without a value are left out."}
  sample_sheet: {type: "File?", label: "Sample sheet", doc: "One row per sequenced sample, with its patient and, if known, sample_type, panel, sex and purity. It is needed when samples are neither TCGA barcodes nor named as the patients are."}
  panels: {type: "File[]?", label: "Genes of each panel", doc: "A table of panel and gene, cBioPortal's gene-panel files, or GMT. A gene outside a sample's panel is missing, not wild type. A sample's panel comes from the sample sheet or the study."}
  reference: {type: "File?", label: "Reference genome", doc: "A FASTA file, used to check each SNV's reference base and to find its context."}
  gene_map: {type: "File?", label: "Gene of each transcript", doc: "UCSC's alignments are named by transcript, such as NM_000546, and need this. Give HGNC's complete set, or a table with the columns transcript and gene."}
  network_names: {type: "File?", label: "Gene of each node", doc: "A network from STRING needs its protein.info file here."}
  hgnc: {type: "File?", label: "HGNC table", doc: "HGNC's complete set, which maps old gene symbols and Ensembl identifiers to approved symbols."}
  scores: {type: "File?", label: "Scores by variant", doc: "A table with chromosome, position, ref, alt, and any of CADD, CRAVAT, MutationTaster, SIFT and PolyPhen. Such columns in the mutations are used too."}
  drivers: {type: "File?", label: "Driver genes", doc: "One gene symbol per line. They replace the built-in list."}
  genes: {type: "File?", label: "Gene coordinates", doc: "A table with gene, chromosome, start and end. It is needed only for drivers that are not built in."}
  contexts: {type: "File?", label: "Counts of the 96 contexts", doc: "For calls that have no context: a table with one row per context and one column per tumour."}
  signatures: {type: "File?", label: "Catalogue of signatures", doc: "A table with one row per context and one column per signature, such as COSMIC's."}
  prior: {type: "File?", label: "Model to start from", doc: "The model.json of fit-survival for a larger cohort of other patients. It helps most with a small cohort of the same disease. How far to trust it is learned from your patients."}
  no_priors: {type: boolean, default: false, label: "Use no prior knowledge", doc: "By default, age, stage, grade, TP53 mutation, CDKN2A loss and copy-number changes are expected to be adverse, until the data say otherwise."}
  model: {type: string, default: block-ridge, label: "Model", doc: "The default suits most cohorts. The others are those of the papers. One of block-ridge, lasso, stepwise, svm."}
  blocks:
    type: "string?"
    label: Feature tables to use
    doc: Any of clinical, drivers, mutations, clones, markers, pathways and conservation, separated by commas. By default, all are used.
  classes: {type: "string?", label: "Variant classes to keep", doc: "Name classes such as Missense_Mutation,Splice_Site to match another cohort. By default, all are kept."}
  max_removed: {type: double, default: 0.9, label: "Largest fraction of calls to remove", doc: "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: "FILTER values to accept", doc: "The values that mean a pass, separated by commas."}
  strata: {type: "string?", label: "Column of strata", doc: "Groups with a baseline hazard of their own, such as centres."}
  times: {type: "string?", label: "Times of interest", doc: "Times in the unit of the training outcome, separated by commas. By default, round times are chosen."}
  sample_type: {type: string, default: primary, label: "Samples that represent a patient", doc: "A sequenced recurrence or metastasis reveals the outcome, unless all patients enter the study with one. One of primary, metastasis, recurrence, all."}
  founding_only: {type: boolean, default: false, label: "Keep only the founding clone", doc: "Drops every call that is not assigned to it. A tumour with no clones keeps its calls, and samples.tsv marks it as not sequenced."}
  tree_figures: {type: boolean, default: false, label: "Separate files for every patient", doc: "A zip archive with each patient's tree as PDF, SVG and Newick. It takes about a minute per 1,000 patients."}
  tumour_samples: {type: "string?", label: "Tumour columns of the VCFs", doc: "Name them, separated by commas, only if the files do not say which they are."}
  name_by_file: {type: boolean, default: false, label: "Name each VCF's tumour after its file", doc: "By default it is named after its column."}
  column: {type: "string[]?", label: "Columns by role", doc: "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others."}
  class_name: {type: "string[]?", label: "Variant classes", doc: "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation."}
  negative: {type: "string?", label: "Labels of the good outcome", doc: "Any other label is then an error. By default, all others."}
  start: {type: "string?", label: "Column of start dates", doc: "If the time columns hold dates."}
  competing_values: {type: "string?", label: "Values that mean a competing event", doc: "Values of the event column, such as 2 for death from another cause. Risks are then cumulative incidences."}
  competing_event: {type: "string?", label: "Competing event column", doc: "Needed only if the competing event has a status of its own, such as death beside relapse. It counts for patients without the event, at the time in the time column."}
  entry: {type: "string?", label: "Delayed entry column", doc: "When each patient came under observation, such as the time from diagnosis to sequencing. It counts from the same start as the time column."}
  event_values: {type: "string?", label: "Values that mean an event", doc: "For unusual codes, separated by commas."}
  censored_values: {type: "string?", label: "Values that mean no event", doc: "Any other value is then an error. This is needed if the event column has a third kind of value."}
  sheet: {type: "string?", label: "Excel sheet", doc: "Name the sheet only if several have the needed columns."}
  patient_column: {type: "string?", label: "Patient column", doc: "Needed only if it has an unusual name."}
  time_unit: {type: "string?", label: "Unit of time", doc: "The unit that the time column is in. By default it is taken from the column's name or description. One of days, weeks, months, years."}
  allow_follow_up: {type: "string?", label: "Follow-up columns to allow", doc: "Columns that are recorded at follow-up, such as tumor_status, are refused because they reveal the outcome. Name any that were in fact known at baseline, separated by commas."}
  evolutionary: {type: "string", default: "mutations,clones,evolution,evolutionary", label: "Tables that measure evolution", doc: "The names of your own tables of features that measure clonal structure."}
  patients: {type: "string?", label: "Patients to draw a page for", doc: "Their names, separated by commas. Each page has the patient's tree, drivers and predicted outcome."}
  title: {type: string, default: Prognosis from tumour evolution, label: "Title", doc: "It heads the first page."}
  note: {type: "string?", label: "Note", doc: "Shown under the title."}
  seed: {type: int, default: 1, label: "Random seed", doc: "The same seed gives the same results."}
  shards: {type: "int?", label: Shards, doc: "Spreads the clustering over this many jobs, for a cluster. The results do not change."}
  threads: {type: int, default: 1, label: "Threads", doc: "Results are the same for any number."}

steps:
  import_clinical:
    run: ../../tools/import-clinical/import-clinical.cwl
    in:
      clinical: clinical
      time: time
      event: event
      label: label
      positive: positive
      negative: negative
      covariates: covariates
      keep: keep
      strata: strata
      study: study
      start: start
      competing_values: competing_values
      competing_event: competing_event
      entry: entry
      event_values: event_values
      censored_values: censored_values
      sheet: sheet
      patient_column: patient_column
      time_unit: time_unit
      allow_follow_up: allow_follow_up
    out: [outcome_tsv, left_out_tsv, named_features_tsv, summary_json, for_report, folder]

  extract_features:
    run: ../extract-features/extract-features.cwl
    in:
      mutations: mutations
      segments: segments
      purity: purity
      sample_sheet: sample_sheet
      panels: panels
      reference: reference
      alignments: alignments
      tree: tree
      gene_map: gene_map
      scores: scores
      network: network
      gene_sets: gene_sets
      drivers: drivers
      genes: genes
      sample_type: sample_type
      founding_only: founding_only
      tree_figures: tree_figures
      svs: svs
      study: study
      hgnc: hgnc
      network_names: network_names
      tumour_samples: tumour_samples
      name_by_file: name_by_file
      column: column
      class_name: class_name
      contexts: contexts
      signatures: signatures
      classes: classes
      max_removed: max_removed
      filters: filters
      shards: shards
      threads: threads
    out: [patients, blocks, results, summaries, folders]

  test_markers:
    run: ../../tools/test-markers/test-markers.cwl
    in:
      outcome: import_clinical/outcome_tsv
      features:
        source: [import_clinical/named_features_tsv, extract_features/blocks, features]
        linkMerge: merge_flattened
      markers: markers
      subgroups: subgroups
      blocks: blocks
      evolutionary: evolutionary
      allow_follow_up: allow_follow_up
    out: [answers_tsv, markers_tsv, for_report, folder]

  fit_survival:
    run: ../../tools/fit-survival/fit-survival.cwl
    in:
      outcome: import_clinical/outcome_tsv
      tumours: extract_features/patients
      left_out: import_clinical/left_out_tsv
      features:
        source: [import_clinical/named_features_tsv, extract_features/blocks, features]
        linkMerge: merge_flattened
      steps:
        source: [import_clinical/summary_json, extract_features/summaries]
        linkMerge: merge_flattened
      folds: folds
      model: model
      prior: prior
      no_priors: no_priors
      blocks: blocks
      times: times
      evolutionary: evolutionary
      allow_follow_up: allow_follow_up
      seed: seed
      threads: threads
    out: [gains_tsv, performance_tsv, predictions_tsv, patients_tsv, hazard_ratios_tsv, model_json, for_report, folder]

  report:
    run: ../../tools/report/report.cwl
    in:
      outputs:
        source:
          - import_clinical/for_report
          - extract_features/results
          - test_markers/for_report
          - fit_survival/for_report
        linkMerge: merge_flattened
      patients: patients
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
  answers: {type: File, label: Answers, outputSource: test_markers/answers_tsv}
  marker_ratios: {type: File, label: Ratio of each marker, outputSource: test_markers/markers_tsv}
  patient_table: {type: File, label: Table of patients, outputSource: fit_survival/patients_tsv}
  hazard_ratios: {type: File, label: Hazard ratios of risk groups and covariates, outputSource: fit_survival/hazard_ratios_tsv}
  gains: {type: File, label: Headline gains, outputSource: fit_survival/gains_tsv}
  performance: {type: File, label: C-index by feature set, outputSource: fit_survival/performance_tsv}
  predictions: {type: File, label: Out-of-fold risks, outputSource: fit_survival/predictions_tsv}
  fitted_model: {type: File, label: Fitted model, outputSource: fit_survival/model_json}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource: [import_clinical/folder, extract_features/folders, test_markers/folder, fit_survival/folder, report/folder]
    linkMerge: merge_flattened
