cwlVersion: v1.2
class: Workflow
label: Score patients
doc: |
  Applies a saved model to new patients, from their raw files, with the settings that it was trained with.
  Give the same reference files as in training. If outcomes are given too, it validates the model on them.
requirements:
  MultipleInputFeatureRequirement: {}
  SubworkflowFeatureRequirement: {}

inputs:
  model:
    type: File
    label: Model
    doc: The model.json that a training run wrote.
  mutations: {type: "File[]?", label: "Mutations", doc: "Required, unless you give a study. Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER."}
  clinical: {type: "File?", label: "Clinical table", doc: "One row per patient: TSV, CSV or Excel."}
  time: {type: "string?", label: "Time column", doc: "Time to the event or to the last follow-up, such as OS.time. If it is split, as into days_to_death and days_to_last_follow_up, give both columns."}
  event: {type: "string?", label: "Event column", doc: "1, dead or yes if the event happened; 0, alive or no if not."}
  label: {type: "string?", label: "Label column", doc: "The column that says which of two groups each patient is in."}
  positive: {type: "string?", label: "Labels of the poor outcome", doc: "The values of that column that mark the group of interest, such as Relapse."}
  rename: {type: "string[]?", label: "Columns under other names", doc: "NAME=COLUMN, where a model knows a covariate as NAME."}
  segments: {type: "File[]?", label: "Copy-number segments", doc: "A .seg file, or the output of ASCAT, Battenberg, CNVkit, FACETS, PURPLE, Sequenza or Titan."}
  purity: {type: "File?", label: "Purity", doc: "One row per sample, with its purity and, if known, its ploidy and sex."}
  germline:
    type: "File[]?"
    label: Germline variants
    doc: These are needed only if the model was trained with them.
  alignments: {type: "File?", label: "Protein alignments", doc: "A FASTA file with headers such as >TP53_hg38 and one gene after another, or an exonAA file from UCSC."}
  tree: {type: "File?", label: "Species tree", doc: "A Newick file with branch lengths."}
  network:
    type: "File?"
    label: Gene network
    doc: The same file as in training. The model remembers which of its genes it used.
  gene_sets: {type: "File?", label: "Gene sets", doc: "A GMT file, such as the hallmark gene sets of MSigDB."}
  features:
    # Records of {name, file}. cwltool cannot take a default for a list of records, so predict checks them.
    type: {type: array, items: Any}
    default: []
    label: Features of your own
    doc: NAME=FILE, where the file is a table with one row per patient, or a catalogue of 96 contexts.
  study: {type: "File?", label: "cBioPortal study", doc: "The study's archive or folder, which takes the place of separate files."}
  svs: {type: "File[]?", label: "Structural variants", doc: "BEDPE or VCF files."}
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
  times:
    type: "string?"
    label: Times of interest
    doc: When to predict each patient's risk, in the model's unit of time, separated by commas.
  tumour_samples: {type: "string?", label: "Tumour columns of the VCFs", doc: "Name them, separated by commas, only if the files do not say which they are."}
  name_by_file: {type: boolean, default: false, label: "Name each VCF's tumour after its file", doc: "By default it is named after its column."}
  column: {type: "string[]?", label: "Columns by role", doc: "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others."}
  class_name: {type: "string[]?", label: "Variant classes", doc: "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation."}
  start: {type: "string?", label: "Column of start dates", doc: "If the time columns hold dates."}
  event_values: {type: "string?", label: "Values that mean an event", doc: "For unusual codes, separated by commas."}
  censored_values: {type: "string?", label: "Values that mean no event", doc: "Any other value is then an error. This is needed if the event column has a third kind of value."}
  competing_values: {type: "string?", label: "Values that mean a competing event", doc: "Values of the event column, such as 2 for death from another cause. Risks are then cumulative incidences."}
  competing_event: {type: "string?", label: "Competing event column", doc: "Needed only if the competing event has a status of its own, such as death beside relapse. It counts for patients without the event, at the time in the time column."}
  entry: {type: "string?", label: "Delayed entry column", doc: "When each patient came under observation, such as the time from diagnosis to sequencing. It counts from the same start as the time column."}
  sheet: {type: "string?", label: "Excel sheet", doc: "Name the sheet only if several have the needed columns."}
  patient_column: {type: "string?", label: "Patient column", doc: "Needed only if it has an unusual name."}
  time_unit: {type: "string?", label: "Unit of time", doc: "The unit that the time column is in. By default it is taken from the column's name or description. One of days, weeks, months, years."}
  max_removed: {type: double, default: 0.9, label: "Largest fraction of calls to remove", doc: "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss."}
  patients: {type: "string?", label: "Patients to draw a page for", doc: "Their names, separated by commas. Each page has the patient's tree, drivers and predicted outcome."}
  title: {type: string, default: Scores of new patients, label: "Title", doc: "It heads the first page."}
  note: {type: "string?", label: "Note", doc: "Shown under the title."}
  shards: {type: "int?", label: Shards, doc: "Spreads the clustering over this many jobs, for a cluster. The results do not change."}
  threads: {type: int, default: 1, label: "Threads", doc: "Results are the same for any number."}

steps:
  import_clinical:
    run: ../../tools/import-clinical/import-clinical.cwl
    in:
      optional: {default: true}
      like: model
      clinical: clinical
      rename: rename
      time: time
      event: event
      label: label
      positive: positive
      keep: keep
      study: study
      start: start
      event_values: event_values
      censored_values: censored_values
      competing_values: competing_values
      competing_event: competing_event
      entry: entry
      sheet: sheet
      patient_column: patient_column
      time_unit: time_unit
    out: [outcome_tsv, left_out_tsv, named_features_tsv, summary_json, for_report, folder]

  extract_features:
    run: ../extract-features/extract-features.cwl
    in:
      like: model
      mutations: mutations
      germline: germline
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
      svs: svs
      study: study
      hgnc: hgnc
      network_names: network_names
      tumour_samples: tumour_samples
      name_by_file: name_by_file
      column: column
      class_name: class_name
      contexts: contexts
      max_removed: max_removed
      signatures: signatures
      shards: shards
      threads: threads
    out: [blocks, heat, reliable_mutations, samples, patients, results, summaries, folders]

  mutated_genes:
    run: ../../tools/mutated-genes/mutated-genes.cwl
    in:
      optional: {default: true}
      like: model
      mutations: extract_features/reliable_mutations
      samples: extract_features/samples
    out: [named_features_tsv, summary_json, folder]

  predict:
    run: ../../tools/predict/predict.cwl
    in:
      model: model
      outcome: import_clinical/outcome_tsv
      features:
        source:
          - import_clinical/named_features_tsv
          - extract_features/blocks
          - extract_features/heat
          - mutated_genes/named_features_tsv
          - features
        linkMerge: merge_flattened
      steps:
        source: [import_clinical/summary_json, extract_features/summaries, mutated_genes/summary_json]
        linkMerge: merge_flattened
      tumours: extract_features/patients
      left_out: import_clinical/left_out_tsv
      times: times
    out: [predictions_tsv, contributions_tsv, validation_tsv, patients_tsv, for_report, folder]

  report:
    run: ../../tools/report/report.cwl
    in:
      outputs:
        source:
          - import_clinical/for_report
          - extract_features/results
          - predict/for_report
        linkMerge: merge_flattened
      title: title
      note: note
      patients: patients
      threads: threads
    out: [report_pdf, report_html, figures_zip, tables_zip, findings_tsv, folder]

outputs:
  report_pdf: {type: File, label: Report, outputSource: report/report_pdf}
  report_html: {type: File, label: Report as a web page, outputSource: report/report_html}
  figures: {type: File, label: "Figures as PNG, PDF and SVG", outputSource: report/figures_zip}
  tables: {type: File, label: Rounded tables of the report, outputSource: report/tables_zip}
  findings: {type: File, label: Findings in words, outputSource: report/findings_tsv}
  patient_table: {type: File, label: Table of patients, outputSource: predict/patients_tsv}
  predictions: {type: File, label: Risk of each patient, outputSource: predict/predictions_tsv}
  contributions: {type: File, label: Features behind each score, outputSource: predict/contributions_tsv}
  validation: {type: File, label: External validation, outputSource: predict/validation_tsv}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource: [import_clinical/folder, extract_features/folders, mutated_genes/folder, predict/folder, report/folder]
    linkMerge: merge_flattened
