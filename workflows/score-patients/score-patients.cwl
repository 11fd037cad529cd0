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
  model: {type: File, label: Model, doc: The model.json of a training run.}
  mutations: {type: "File[]?", label: Mutations, doc: "Somatic calls, as MAF or VCF. Needed unless they are in a study."}
  clinical: {type: "File?", label: Clinical table, doc: "One row per patient: TSV, CSV or Excel. Needed unless it is in a study."}
  time:
    type: string?
    label: Time column
    doc: Time to the event or to the last follow-up, such as OS.time. If it is split, name both columns, with a comma.
  event: {type: "string?", label: "Event column", doc: "1, dead or yes if the event happened; 0, alive or no if not."}
  label: {type: "string?", label: "Label column", doc: "An outcome of two classes, in place of time and event."}
  positive: {type: "string?", label: "Labels of the poor outcome", doc: "Separated by commas."}
  rename: {type: "string[]?", label: Covariates under other names, doc: "NAME=COLUMN, where the model knows a covariate as NAME."}
  segments: {type: "File[]?", label: Copy-number segments, doc: "Log2 ratios, total or allele-specific copy number."}
  purity: {type: "File?", label: Purity, doc: One row per sample. A missing purity is estimated.}
  germline: {type: "File[]?", label: Germline variants, doc: If the model was trained with them.}
  alignments: {type: "File?", label: Protein alignments, doc: Multi-gene FASTA or UCSC exonAA. Needs the tree.}
  tree: {type: "File?", label: Species tree, doc: "Newick, with branch lengths."}
  network: {type: "File?", label: Gene network, doc: The file given in training. The model knows its subnetwork.}
  gene_sets: {type: "File?", label: Gene sets, doc: In GMT format.}
  features:
    # Records of {name, file}. cwltool cannot take a default for a list of records, so fit-survival checks them.
    type: {type: array, items: Any}
    default: []
    label: A table of your own features
    doc: A table with one row per patient, or a catalogue of 96 contexts.
  study: {type: "File?", label: cBioPortal study, doc: In place of the mutations and the clinical table.}
  svs: {type: "File[]?", label: Structural variants, doc: BEDPE or VCF.}
  keep: {type: "string[]?", label: "Keep only patients with", doc: "A rule on any column, such as age<60, stage>=III or er=Positive. All rules must hold, but several with = on one column are alternatives. Patients without a value are left out."}
  sample_sheet: {type: "File?", label: Sample sheet, doc: The patient of every sequenced sample.}
  panels: {type: "File[]?", label: Genes of each panel, doc: "For targeted sequencing. A gene off a sample's panel is then missing, not wild type."}
  reference: {type: "File?", label: Reference genome, doc: "FASTA, for the 96 contexts."}
  gene_map: {type: "File?", label: Gene of each transcript, doc: For alignments named by transcript.}
  network_names: {type: "File?", label: Gene of each node, doc: "For a STRING network, its protein.info file."}
  hgnc: {type: "File?", label: HGNC table, doc: Maps old gene symbols to approved ones.}
  scores: {type: "File?", label: Scores by variant, doc: "CADD, CRAVAT, MutationTaster, SIFT or PolyPhen."}
  drivers: {type: "File?", label: Driver genes, doc: "One symbol per line, in place of the built-in list."}
  genes: {type: "File?", label: Gene coordinates, doc: "For drivers of your own, to find their gains and losses."}
  contexts: {type: "File?", label: Counts of the 96 contexts, doc: For calls that have no context.}
  signatures: {type: "File?", label: Catalogue of signatures, doc: Adds each signature's exposure.}
  times: {type: "string?", label: Times of interest, doc: "When to predict each patient's risk, in the model's unit of time, separated by commas."}
  tumour_samples: {type: "string?", label: Tumour columns of the VCFs, doc: Needed only if the files do not say.}
  name_by_file: {type: boolean, default: false, label: Name each VCF's tumour after its file}
  column: {type: "string[]?", label: Columns under other names, doc: "ROLE=NAME, such as sample=PDID or vaf=AF, in the tables of mutations, segments and purity."}
  class_name: {type: "string[]?", label: Variant classes under other names, doc: "WORD=CLASS: the MAF class that a table's own word stands for."}
  start: {type: "string?", label: Column of start dates, doc: If the time columns hold dates.}
  event_values: {type: "string?", label: Values that mean an event, doc: For unusual codes.}
  censored_values: {type: "string?", label: Values that mean no event, doc: "For unusual codes."}
  competing_values: {type: "string?", label: "Values that mean a competing event", doc: "Values of the event column, such as 2 for death from another cause. Risks are then cumulative incidences."}
  competing_event: {type: "string?", label: "Competing event column", doc: "Needed only if the competing event has a status of its own, such as death beside relapse. It counts for patients without the event, at the time in the time column."}
  entry: {type: "string?", label: "Delayed entry column", doc: "When each patient came under observation, such as the time from diagnosis to sequencing. It counts from the same start as the time column."}
  sheet: {type: "string?", label: Excel sheet, doc: Needed only if several sheets fit.}
  patient_column: {type: "string?", label: Patient column, doc: Needed only if it has an unusual name.}
  time_unit: {type: "string?", label: Unit of time, doc: "days, weeks, months or years."}
  max_removed: {type: double, default: 0.9, label: Largest share of calls that a filter may remove, doc: "1 allows any loss."}
  patients: {type: "string?", label: "Patients to draw a page for", doc: "Their names, separated by commas. Each page has the patient's tree, drivers and predicted outcome."}
  title: {type: string, default: Scores of new patients, label: Title of the report}
  note: {type: "string?", label: Note under the title}
  shards: {type: "int?", label: Shards, doc: Separate jobs to spread the clustering over. Results are the same.}
  threads: {type: int, default: 1, label: Threads, doc: For one step.}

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
    out: [report_pdf, report_html, figures_zip, tables_zip, findings_tsv, key_figure_png, key_table_tsv, folder]

outputs:
  report_pdf: {type: File, label: Report, outputSource: report/report_pdf}
  report_html: {type: File, label: Report as a web page, outputSource: report/report_html}
  figures: {type: File, label: "Figures as PNG, PDF and SVG", outputSource: report/figures_zip}
  tables: {type: File, label: Rounded tables of the report, outputSource: report/tables_zip}
  findings: {type: File, label: Findings in words, outputSource: report/findings_tsv}
  key_figure: {type: File, label: Main figure, outputSource: report/key_figure_png}
  key_table: {type: File, label: Main table, outputSource: report/key_table_tsv}
  patient_table: {type: File, label: Table of patients, outputSource: predict/patients_tsv}
  predictions: {type: File, label: Risk of each patient, outputSource: predict/predictions_tsv}
  contributions: {type: File, label: Features behind each score, outputSource: predict/contributions_tsv}
  validation: {type: File, label: External validation, outputSource: predict/validation_tsv}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource: [import_clinical/folder, extract_features/folders, mutated_genes/folder, predict/folder, report/folder]
    linkMerge: merge_flattened
