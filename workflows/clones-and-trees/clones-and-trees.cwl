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
  mutations: {type: "File[]?", label: "Mutations", doc: "Required, unless you give a study. Somatic calls, in one file or one per sample: VCF, MAF, or any table of mutations, such as a paper's or that of ANNOVAR, PyClone-VI, CONIPHER or REVOLVER."}
  segments: {type: "File[]?", label: "Copy-number segments", doc: "A .seg file, or the output of ASCAT, Battenberg, CNVkit, FACETS, PURPLE, Sequenza or Titan."}
  purity: {type: "File?", label: "Purity", doc: "One row per sample, with its purity and, if known, its ploidy and sex."}
  sample_sheet: {type: "File?", label: "Sample sheet", doc: "One row per sequenced sample, with its patient and, if known, sample_type, panel, sex and purity. It is needed when samples are neither TCGA barcodes nor named as the patients are."}
  patients:
    type: "string?"
    label: Patients to draw a page for
    doc: Their names, separated by commas. By default, every patient in a cohort of up to 100 gets a page.
  study: {type: "File?", label: "cBioPortal study", doc: "The study's archive or folder, which takes the place of separate files."}
  svs: {type: "File[]?", label: "Structural variants", doc: "BEDPE or VCF files."}
  panels: {type: "File[]?", label: "Genes of each panel", doc: "A table of panel and gene, cBioPortal's gene-panel files, or GMT. A gene outside a sample's panel is missing, not wild type. A sample's panel comes from the sample sheet or the study."}
  drivers: {type: "File?", label: "Driver genes", doc: "One gene symbol per line. They replace the built-in list."}
  genes: {type: "File?", label: "Gene coordinates", doc: "A table with gene, chromosome, start and end. It is needed only for drivers that are not built in."}
  hgnc: {type: "File?", label: "HGNC table", doc: "HGNC's complete set, which maps old gene symbols and Ensembl identifiers to approved symbols."}
  sample_type: {type: string, default: all, label: "Samples that represent a patient", doc: "A sequenced recurrence or metastasis reveals the outcome, unless all patients enter the study with one. One of primary, metastasis, recurrence, all."}
  classes: {type: "string?", label: "Variant classes to keep", doc: "Name classes such as Missense_Mutation,Splice_Site to match another cohort. By default, all are kept."}
  max_removed: {type: double, default: 0.9, label: "Largest fraction of calls to remove", doc: "The run stops if more are removed, or if most patients are left with none. A value of 1 allows any loss."}
  filters: {type: string, default: "PASS,KEEP,Tier1,Tier2,Tier3,Tier4,Tier5,wga,native_wga_mix", label: "FILTER values to accept", doc: "The values that mean a pass, separated by commas."}
  tumour_samples: {type: "string?", label: "Tumour columns of the VCFs", doc: "Name them, separated by commas, only if the files do not say which they are."}
  name_by_file: {type: boolean, default: false, label: "Name each VCF's tumour after its file", doc: "By default it is named after its column."}
  column: {type: "string[]?", label: "Columns by role", doc: "Write ROLE=NAME for a column that is not recognised, in any of the tables. The roles are sample, patient, chromosome, position, ref, alt, gene, class, protein, alt_count, ref_count, depth, vaf, ccf, purity, ploidy, panel, start, end, log2_ratio, total_cn, major_cn, minor_cn and others."}
  class_name: {type: "string[]?", label: "Variant classes", doc: "Write WORD=CLASS to say which MAF class a table's own word stands for, as in truncation=Nonsense_Mutation."}
  tree_figures: {type: boolean, default: false, label: "Separate files for every patient", doc: "A zip archive with each patient's tree as PDF, SVG and Newick. It takes about a minute per 1,000 patients."}
  title: {type: string, default: Clones and trees, label: "Title", doc: "It heads the first page."}
  note: {type: "string?", label: "Note", doc: "Shown under the title."}
  shards: {type: "int?", label: Shards, doc: "Spreads the clustering over this many jobs, for a cluster. The results do not change."}
  threads: {type: int, default: 1, label: "Threads", doc: "Results are the same for any number."}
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
    out: [trees_tsv, trees_png, for_report, folder]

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
      pictures: {default: 0}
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
    out: [report_pdf, report_html, figures_zip, tables_zip, findings_tsv, folder]

outputs:
  report_pdf: {type: File, label: Report, outputSource: report/report_pdf}
  report_html: {type: File, label: Report as a web page, outputSource: report/report_html}
  figures: {type: File, label: "Figures as PNG, PDF and SVG", outputSource: report/figures_zip}
  tables: {type: File, label: Rounded tables of the report, outputSource: report/tables_zip}
  findings: {type: File, label: Findings in words, outputSource: report/findings_tsv}
  patient_table: {type: File, label: Patients, outputSource: evolution_markers/patients_tsv}
  trees: {type: File, label: Clone trees, outputSource: clone_tree/trees_tsv}
  trees_figure: {type: "File?", label: Picture of typical trees, outputSource: clone_tree/trees_png}
  order: {type: File, label: Timing of each driver, outputSource: order_drivers/order_tsv}
  pairs: {type: File, label: Order of each pair of drivers, outputSource: order_drivers/pairs_tsv}
  order_figure: {type: File, label: Figure of the order of drivers, outputSource: order_drivers/order_png}
  folders:
    type: Directory[]
    label: One folder per step
    outputSource: [cohort/folders, clone_tree/folder, sv_tree/folder, evolution_markers/folder, order_drivers/folder, report/folder]
    linkMerge: merge_flattened
    pickValue: all_non_null
