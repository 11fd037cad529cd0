# What is particular to each workflow in Galaxy. The rest of its .ga file comes from its CWL.
#
#   card      Its card in the list of workflows: what it needs and gives. Galaxy cuts it at 40 characters.
#   summary   The same as a sentence, for the home page of `evocast galaxy`, which lists the workflows in this order.
#   prefix    Starts the name of each result, so that the runs of several workflows can share a history.
#   form      The inputs on its form, in order: at most 16, with those that job.yml gives. The others stay on the steps.
#   required  The inputs that must be given.
#   fields    Labels and help that differ from those shared below, which in turn replace those of the CWL.
#   results   The results that are visible in the history, as STEP/FILE, with their names. All others are hidden.
#   copy_of   A form takes either a dataset or a collection in each field. An entry with this key is a second form of
#             that workflow, under its own `name`, in which the fields under `collections` take one file per sample.

# Every workflow that ends in a report also has these results, and shows those under `tab` in its run's Report tab.
report:
  results:
    report/report.pdf: report
    report/report.html: report as a web page
    report/figures.zip: figures
    report/tables.zip: rounded tables
  tab: [report/findings.tsv, report/key_table.tsv, report/key_figure.png, report/report.pdf]

fields:
  mutations:
    help: >-
      Somatic variant calls of the whole cohort in one MAF, VCF or table, or the archive of a cBioPortal study.
  clinical:
    help: One row per patient, as TSV, CSV or Excel. For a cBioPortal study, choose its archive here too.
  time:
    help: The name of the column with the time to the event or to the last follow-up, such as OS.time.
  event:
    help: The name of the column that says whether the event happened (1 or dead) or not (0 or alive), such as OS.
  competing_values:
    help: Values of the event column that mean a competing event, such as death from another cause, separated by commas.
  label:
    help: >-
      To compare two groups of patients instead, such as responders and non-responders, leave the time and event columns
      empty and name the column that holds the groups.
  positive:
    help: The value in the label column that marks the group to predict, such as non-responder. Separate several by commas.
  horizon:
    help: >-
      With time and event columns, an event by this time is the outcome to predict, in the unit of the time column.
      Patients censored earlier are left out.
  covariates:
    help: The columns that the clinic knew at baseline, separated by commas, such as age,stage. Results are adjusted for them.
  segments:
    help: Log2 ratios, or total or allele-specific copy number. They make clones more accurate.
  purity:
    help: A table with the tumour purity of each sample. Without it, purity is estimated from the mutations.
  svs:
    help: BEDPE or VCF. With read counts, they also give trees.
  sample_sheet:
    help: A table of samples and their patients. It is needed if the mutations name samples and not patients.
  panels:
    help: For targeted sequencing, the genes of each panel. A gene outside the panel of a sample is then missing, not wild type.
  alignments:
    help: >-
      Protein alignments across species, as FASTA. Together with the species tree, they add conservation features.
      The UCSC file also needs the gene of each transcript, which the expanded form (under the gear) asks for.
  tree:
    help: The tree of the species in the alignments, in Newick format with branch lengths.
  network:
    help: >-
      Interactions between genes, as an edge list or SIF. Together with gene sets, they add pathway features. A STRING
      file also needs the gene of each node, which the expanded form (under the gear) asks for.
  gene_sets:
    help: Pathways or other sets of genes, in GMT format.
  repeats:
    help: More repeats give steadier estimates of accuracy, and take longer.
  permutations:
    help: The number of runs with shuffled outcomes, which show what chance alone gives.

collections:
  mutations:
    help: A collection of VCF or MAF files, one per sample. A file that does not name its sample is named after its element.
  segments:
    help: A collection of copy-number segments, with one file per sample or a single table of all samples.
  svs:
    help: A collection of BEDPE or VCF files. With read counts, they also give trees.

workflows:
  prognosis: &prognosis
    card: Mutations + outcomes → prognosis
    summary: Needs mutations and a clinical table; gives hazard ratios, each patient's risk and a report.
    prefix: Prognosis
    form: [mutations, clinical, time, event, label, positive, covariates, competing_values, segments, purity,
      sample_sheet, panels, alignments, tree, network, gene_sets]
    required: [mutations, clinical]
    results:
      test_markers/markers.tsv: hazard or odds ratios of the markers
      fit_survival/patients.tsv: table of patients
      fit_survival/model.json: fitted model

  clones-and-trees: &clones-and-trees
    card: Mutations → clones, trees, driver order
    summary: Needs only mutations with read counts; gives each tumour's clones and tree, and the order of drivers.
    prefix: Clones and trees
    form: [mutations, segments, purity, sample_sheet, svs, panels, drivers, patients]
    required: [mutations]
    fields:
      sample_sheet:
        help: A table of samples and their patients. It is needed if a patient has several samples.
      drivers:
        help: A list with one gene symbol per line, to use in place of the built-in driver genes.
    results:
      evolution_markers/patients.tsv: table of patients
      clone_tree/trees.tsv: clone trees
      order_drivers/order.tsv: timing of each driver

  score-patients: &score-patients
    card: Model + new patients → their risks
    summary: Needs a fitted model and new patients' files; gives their risks, and a validation if outcomes are known.
    prefix: Scores
    form: [model, mutations, clinical, time, event, label, positive, competing_values, segments, purity, sample_sheet,
      panels, alignments, tree, network, gene_sets]
    required: [model, mutations]
    fields:
      model:
        label: Fitted model
        help: 'The result of an earlier run, such as "Prognosis: fitted model", or an uploaded model.json.'
      clinical:
        help: >-
          One row per patient, with the covariates that the model was trained with. For a cBioPortal study, choose its
          archive here too.
      time:
        help: To validate the model on these patients, name the column with the time to the event or the last follow-up.
      label:
        help: To validate a model of two groups, name the column that holds the groups, in place of time and event.
      segments: {help: Give these if the model was trained with segments.}
      alignments: &as-in-training {help: "If the model was trained with this reference, give the same file."}
      tree: *as-in-training
      network: *as-in-training
      gene_sets: *as-in-training
    results:
      predict/patients.tsv: table of patients
      predict/contributions.tsv: reasons for each risk

  extract-features:
    card: Mutations → tables of features
    summary: Needs only mutations; gives tables of features, with one row per patient, for your own analysis.
    prefix: Features
    form: [mutations, segments, purity, svs, sample_sheet, panels, alignments, tree, gene_map, network, network_names,
      gene_sets]
    required: [mutations]
    fields:
      alignments:
        help: Protein alignments across species, as FASTA. Together with the species tree, they add conservation features.
      network:
        help: Interactions between genes, as an edge list, SIF or a file of STRING links.
      gene_map:
        help: A table of transcripts and their genes. It is needed for alignments named by transcript, such as those of UCSC.
      network_names:
        help: For a network from STRING, its protein.info file.
    results:
      evolution_markers/patients.tsv: table of patients
      driver_features/features.tsv: drivers
      mutation_features/features.tsv: mutation burden and spectrum
      clone_features/features.tsv: clones
      evolution_markers/features.tsv: markers of evolution
      geneset_scores/features.tsv: pathways
      conservation_burden/features.tsv: conservation

  mutational-phenotypes:
    card: Mutations + survival → shares of risk
    summary: Needs mutations and survival times; gives the share of risk that each kind of feature carries (Tao 2021).
    prefix: Phenotypes
    form: [mutations, clinical, time, event, covariates, competing_values, entry, segments, purity, svs, sample_sheet,
      panels, bootstraps, permutations]
    required: [mutations, clinical, time, event]
    fields:
      bootstraps:
        help: The number of resamples of the patients over which the features are ranked.
    results:
      test_markers/markers.tsv: hazard ratios of the markers
      fit_survival/patients.tsv: table of patients
      rank_features/importance.tsv: ranking of features
      fit_survival/model.json: fitted model

  heterogeneity-benchmark:
    card: Mutations → clustering methods compared
    summary: Needs mutations with read counts; gives the agreement of five ways to measure heterogeneity (Abécassis 2019).
    prefix: Heterogeneity
    form: [mutations, segments, purity, clinical, time, event, covariates, sample_sheet, other_mutations, other_segments,
      other_purity, pyclone_results, expression, gene_sets, bootstraps, repeats]
    required: [mutations]
    fields:
      clinical:
        help: One row per patient. With it, and its time and event columns, the prognostic value of each measure is tested.
      other_mutations:
        help: Calls of the same samples from a second variant caller, to see how much the measures depend on the caller.
      other_segments:
        help: Segments of the same samples from a second copy-number caller.
      other_purity:
        help: Purities of the same samples from a second method.
      pyclone_results:
        help: The results of PyClone-VI, as a further method. Its mutations must be named like P1:17:7577539:G:A.
      gene_sets:
        help: Sets of immune genes in GMT format, which are scored in the expression matrix as possible confounders.
      bootstraps:
        help: The number of resamples of the mutations of each patient, which give the intervals of the measures.
    results:
      benchmark_clones/features.tsv: measures by method
      compare_clones/agreement.tsv: agreement of the methods
      clone_reliability/reliability.tsv: reliability for each patient

  mutation-classifier:
    card: Mutations + two groups → classifier
    summary: Needs mutations and two groups of patients; gives a classifier built on the mutated genes (Zhang 2017).
    prefix: Mutation classifier
    form: [mutations, clinical, label, positive, time, event, horizon, covariates, sample_sheet, panels, gleason, t_stage,
      psa, inner_folds, repeats]
    required: [mutations, clinical]
    fields:
      label: &two-groups
        help: The name of the column that holds the two groups. Or leave it empty, and give a time, an event and a horizon.
      gleason:
        help: For prostate cancer. Together with the T stage, it adds the NICE risk group as a clinical baseline.
      t_stage:
        help: For prostate cancer, the column of T stages for the NICE risk group.
      psa:
        help: For prostate cancer, the column of PSA in ng/mL for the NICE risk group.
      inner_folds:
        help: The number of folds within each training set that are used to tune the support vector machine.
    results:
      compare_rates/rates.tsv: mutation rates by group
      fit_classifier/predictions.tsv: prediction for each patient
      fit_classifier/model.json: fitted model

  evolution-informed:
    card: Expression + two groups → classifier
    summary: Needs expression levels and two groups of patients; gives a classifier that favours conserved genes (Liu 2017).
    prefix: Expression classifier
    form: [matrix, clinical, label, positive, time, event, horizon, covariates, rates, alignments, tree, gene_map,
      gene_sets, submodels, bootstraps, repeats]
    required: [matrix, clinical]
    fields:
      matrix:
        help: A table of gene expression or protein levels, with the samples in its rows or in its columns.
      clinical:
        help: One row per patient, as TSV, CSV or Excel.
      label: *two-groups
      rates:
        help: A table of genes and their rates of evolution, as "Conservation rates" writes. Or give alignments and a tree.
      alignments:
        help: Protein alignments across species, as FASTA, from which the rates of evolution are computed.
      gene_map:
        help: If the matrix names probes or antibodies, a table with those names in its first column and a column of genes.
      submodels:
        help: The number of random forests that vote.
      bootstraps:
        help: The number of resamples with which each submodel selects its features.
    results:
      fit_classifier/importance.tsv: selected features
      fit_classifier/predictions.tsv: prediction for each patient
      fit_classifier/model.json: fitted model

  recurrence-signatures:
    card: Mutations + network → recurrence risk
    summary: Needs mutations, outcomes and a gene network; gives gene signatures that predict recurrence (Milanese 2021).
    prefix: Recurrence
    form: [mutations, clinical, network, network_names, gene_sets, time, event, horizon, label, positive, covariates,
      segments, purity, sample_sheet, repeats, permutations]
    required: [mutations, clinical, network]
    fields:
      network:
        help: Interactions between genes, as an edge list, SIF or a file of STRING links.
      network_names:
        help: For a network from STRING, its protein.info file.
      gene_sets:
        help: In GMT format. Each set may give a signature. Without them, all genes form one set.
      horizon:
        help: Recurrence by this time is the outcome to predict. By default, it is the time that balances the two groups.
    results:
      screen_signatures/signatures.tsv: signatures
      screen_signatures/predictions.tsv: risk of each patient
      screen_signatures/model.json: fitted model

  prognosis-from-collections:
    <<: *prognosis
    copy_of: prognosis
    name: Prognosis from one file per sample
    card: Many VCFs + outcomes → prognosis
    summary: The same as Prognosis, for a collection of VCF or MAF files.
    prefix: Prognosis from collections

  clones-and-trees-from-collections:
    <<: *clones-and-trees
    copy_of: clones-and-trees
    name: Clones and trees from one file per sample
    card: Many VCFs → clones and trees
    summary: The same as Clones and trees, for a collection of VCF or MAF files.
    prefix: Clones from collections

  score-patients-from-collections:
    <<: *score-patients
    copy_of: score-patients
    name: Score patients from one file per sample
    card: Model + many VCFs → risks
    summary: The same as Score patients, for a collection of VCF or MAF files.
    prefix: Scores from collections
