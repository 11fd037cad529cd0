cwlVersion: v1.2
class: Workflow
label: Clones and trees
doc: |
  From somatic calls to clones, trees, markers of evolution and the order of drivers, with a page for each patient.
  It needs no outcome, and takes one tumour or a cohort.
requirements:
  MultipleInputFeatureRequirement: {}
  StepInputExpressionRequirement: {}
  SubworkflowFeatureRequirement: {}

inputs:
  mutations: {type: "File[]?", label: Mutations, doc: "Somatic calls, as MAF, VCF or a table. Needed unless they are in a study."}
  segments: {type: "File[]?", label: Copy-number segments, doc: "Log2 ratios, total or allele-specific copy number."}
  purity: {type: "File?", label: Purity, doc: One row per sample. A missing purity is estimated.}
  sample_sheet: {type: "File?", label: Sample sheet, doc: "The patient of every sample, if patients have several."}
  patients: {type: "string?", label: Patients to draw a page for, doc: "Separated by commas. By default, all of a cohort of up to 100."}
  study: {type: "File?", label: cBioPortal study, doc: In place of the separate files.}
  svs: {type: "File[]?", label: Structural variants, doc: "BEDPE or VCF. With read counts, they give trees too."}
  panels: {type: "File[]?", label: Genes of each panel, doc: "For targeted sequencing. A gene off a sample's panel is then missing, not wild type."}
  drivers: {type: "File?", label: Driver genes, doc: "One symbol a line, in place of the built-in list."}
  genes: {type: "File?", label: Gene coordinates, doc: Needed only for drivers that are not built in.}
  hgnc: {type: "File?", label: HGNC table, doc: Maps old gene symbols to approved ones.}
  sample_type: {type: string, default: all, label: Samples that stand for a patient, doc: "all, primary, metastasis or recurrence."}
  classes: {type: "string?", label: Variant classes to keep, doc: "Such as Missense_Mutation,Splice_Site. By default, all."}
  max_removed: {type: double, default: 0.9, label: Largest share of calls that a filter may remove, doc: "1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: FILTER values to accept, doc: "Separated by commas."}
  tumour_samples: {type: "string?", label: Tumour columns of the VCFs, doc: Needed only if the files do not say.}
  name_by_file: {type: boolean, default: false, label: Name each VCF's tumour after its file}
  column: {type: "string[]?", label: Columns under other names, doc: "ROLE=NAME, such as sample=PDID or vaf=AF, in the tables of mutations, segments and purity."}
  class_name: {type: "string[]?", label: Variant classes under other names, doc: "WORD=CLASS: the MAF class that a table's own word stands for."}
  tree_figures: {type: boolean, default: false, label: A tree figure and a Newick file for each patient}
  title: {type: string, default: Clones and trees, label: Title of the report}
  note: {type: "string?", label: Note under the title}
  shards: {type: "int?", label: Shards, doc: Separate jobs to spread the clustering over. Results are the same.}
  threads: {type: int, default: 1, label: Threads, doc: For one step.}
  # Constants, not settings. A step's `needed` is `run` if any of the inputs before it is given, and otherwise `skip`.
  run: {type: boolean, default: true}
  skip: {type: boolean, default: false}

steps:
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
      sample_type: sample_type
      classes: classes
      max_removed: max_removed
      filters: filters
      shards: shards
      threads: threads
    out: [reliable_mutations, samples, imported_segments, imported_svs, clones, assignments, results, folders]

  clone_tree:
    run: ../../tools/clone-tree/clone-tree.cwl
    in:
      optional: {default: true}
      clones: cohort/clones
      assignments: cohort/assignments
      mutations: cohort/reliable_mutations
      samples: cohort/samples
      segments: cohort/imported_segments
      drivers: drivers
      genes: genes
      figures: tree_figures
      threads: threads
    out: [trees_tsv, for_report, folder]

  sv_tree:
    run: ../../tools/sv-tree/sv-tree.cwl
    when: $(inputs.needed)
    in:
      needed: {source: [svs, run, skip], linkMerge: merge_nested, pickValue: all_non_null, valueFrom: "$(self[1])"}
      optional: {default: true}
      svs: cohort/imported_svs
      segments: cohort/imported_segments
      samples: cohort/samples
      drivers: drivers
      genes: genes
      figures: tree_figures
      threads: threads
    out: [for_report, folder]

  evolution_markers:
    run: ../../tools/evolution-markers/evolution-markers.cwl
    in:
      mutations: cohort/reliable_mutations
      samples: cohort/samples
      segments: cohort/imported_segments
      clones: cohort/clones
      assignments: cohort/assignments
      trees: clone_tree/trees_tsv
      drivers: drivers
      hgnc: hgnc
    out: [patients_tsv, for_report, folder]

  order_drivers:
    run: ../../tools/order-drivers/order-drivers.cwl
    in:
      optional: {default: true}
      trees: clone_tree/trees_tsv
      mutations: cohort/reliable_mutations
      samples: cohort/samples
      assignments: cohort/assignments
      drivers: drivers
    out: [order_tsv, pairs_tsv, order_png, for_report, folder]

  report:
    run: ../../tools/report/report.cwl
    in:
      outputs:
        source:
          - cohort/results
          - clone_tree/for_report
          - sv_tree/for_report
          - evolution_markers/for_report
          - order_drivers/for_report
        linkMerge: merge_flattened
        pickValue: all_non_null
      patients: patients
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
  patient_table: {type: File, label: Patients, outputSource: evolution_markers/patients_tsv}
  trees: {type: File, label: Clone trees, outputSource: clone_tree/trees_tsv}
  order: {type: File, label: Timing of each driver, outputSource: order_drivers/order_tsv}
  pairs: {type: File, label: Order of each pair of drivers, outputSource: order_drivers/pairs_tsv}
  order_figure: {type: File, label: Figure of the order of drivers, outputSource: order_drivers/order_png}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource: [cohort/folders, clone_tree/folder, sv_tree/folder, evolution_markers/folder, order_drivers/folder, report/folder]
    linkMerge: merge_flattened
    pickValue: all_non_null
