"""The kinds of table that tools hand to the report, with the columns that each promises.

An `Output` names its kind, and the toolkit checks the columns whenever the tool writes it. The report's sections ask
for tables by these names. They are declared here, apart from the tools, so that the report needs no tool's libraries.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple


class ResultKind(NamedTuple):
    """A table's file name, and its columns of text and of numbers, separated by spaces.

    A table may have more columns. It may lack those that end in `?`, as tables from earlier versions do, and they
    are then read as empty. A name that ends in `*` stands for any number of columns that begin so.
    """

    file: str
    texts: str
    numbers: str = ""

    def lacking(self, header: Collection[str]) -> list[str]:
        """The promised columns that are not in `header`."""
        promised = [name for name in f"{self.texts} {self.numbers}".split() if not name.endswith(("?", "*"))]
        return [name for name in promised if name not in header]


_SCORES = "auroc lower upper balanced_accuracy balanced_accuracy_lower balanced_accuracy_upper"
_GAIN = "gain lower upper smallest_visible_gain useful_gain"
_RATIOS = "hazard_ratio lower upper proportional_hazards_p log_rank_p patients events"
_FLAGS = "outside_training_range imputed not_scored?"
_ANSWERS = "question verdict associated_markers reason adjusted_for ratio_type"
# A table with patients' outcomes may have these as well as a time and an event, or a label.
_OUTCOME_TEXTS, _OUTCOME_NUMBERS = "stratum? time_unit? time_column? label_name?", "entry? competing?"


def _with_outcome(file: str, texts: str, numbers: str) -> ResultKind:
    return ResultKind(file, f"{texts} {_OUTCOME_TEXTS}", f"{numbers} {_OUTCOME_NUMBERS}")


KINDS = {
    # The tumours
    "spectrum": ResultKind("features.tsv", "patient", "snv C>A C>G C>T T>A T>C T>G context:*"),
    "assignments": ResultKind("assignments.tsv", "patient chromosome ref alt", "position clone ccf"),
    "trees": ResultKind("trees.tsv", "patient", "clone parent ccf mutations"),
    "sv_trees": ResultKind("trees.tsv", "patient", "clone parent ccf sv"),
    "fractions": ResultKind("fractions.tsv", "patient sample", "clone ccf observed_ccf?"),
    "set_aside": ResultKind("set_aside.tsv", "patient sample drivers", "clone mutations observed_ccf"),
    "order": ResultKind("order.tsv", "gene verdict", "patients timing lower upper"),
    "pairs": ResultKind("pairs.tsv", "first second", "patients first_earlier second_earlier q recurrent"),
    "driver_ccfs": ResultKind("drivers.tsv", "patient gene clonality", "ccf ccf_lower ccf_upper clone"),
    "clonality": ResultKind("clonality.tsv", "patient *"),
    # Tests of association
    "answers": ResultKind("answers.tsv", _ANSWERS, "p patients events detectable_ratio"),
    "further_answers": ResultKind("further_answers.tsv", _ANSWERS, "p patients events detectable_ratio"),
    "markers": ResultKind(
        "markers.tsv",
        "feature question rung contrast note",
        "patients events ratio lower upper p q associated unadjusted_ratio unadjusted_lower unadjusted_upper "
        "group_ratio? group_lower? group_upper? group_p?",
    ),
    "marker_groups": _with_outcome("groups.tsv", "feature group", "cut time event label"),
    "marker_subgroups": ResultKind(
        "subgroups.tsv",
        "feature variable level contrast rung note",
        "patients events ratio lower upper interaction_p interaction_q",
    ),
    "regressions": ResultKind(
        "regressions.tsv", "model marker term contrast", "patients events ratio lower upper p proportional_hazards_p"
    ),
    "relations": ResultKind("relations.tsv", "feature covariate level", "patients correlation p q"),
    # The patients
    "characteristics": ResultKind(
        "characteristics.tsv",
        "cohort? group variable level unit",
        "patients percent missing median lower_quartile upper_quartile",
    ),
    "patient_table": _with_outcome(
        "patients.tsv",
        "patient note risk_group? drivers?",
        "risk percentile? probability? time? event? label? risk_at_*",
    ),
    # Survival models
    "gains": ResultKind("gains.tsv", "comparison feature_set baseline verdict", f"{_GAIN} events"),
    "performance": ResultKind("performance.tsv", "feature_set", "c_index lower upper patients events"),
    "risk_groups": _with_outcome("risk_groups.tsv", "patient feature_set risk_group", "time event"),
    "hazard_ratios": ResultKind("hazard_ratios.tsv", "kind term contrast", _RATIOS),
    "metrics": ResultKind("metrics.tsv", "feature_set metric", "time value lower upper"),
    "calibration": ResultKind(
        "calibration.tsv",
        "",
        "time patients predicted observed lower upper events? slope? slope_lower? slope_upper? "
        "observed_expected? observed_expected_lower? observed_expected_upper? "
        "overall_risk? overall_risk_lower? overall_risk_upper?",
    ),
    "decision_curves": ResultKind("decision_curves.tsv", "strategy", "time threshold net_benefit treated"),
    "subgroup_performance": ResultKind(
        "subgroup_performance.tsv", "variable level", "patients events time score* clinical_score* observed_expected*"
    ),
    "shares": ResultKind("shares.tsv", "feature_set", "share lower upper unadjusted?"),
    "permutations": ResultKind("permutations.tsv", "", "permutation c_index evolution_gain?"),
    "coefficients": ResultKind("coefficients.tsv", "block feature category", "coefficient"),
    "importance": ResultKind("importance.tsv", "feature block", "frequency coefficient"),
    "class_importance": ResultKind("class_importance.tsv", "class feature block", "frequency"),
    "correlations": ResultKind("correlations.tsv", "correlation_of", "*"),
    "tsne": _with_outcome("tsne.tsv", "", "tsne_1 tsne_2 time event survival?"),
    # Classifiers
    "label_gains": ResultKind("gains.tsv", "comparison feature_set baseline verdict", f"{_GAIN} positives"),
    "label_performance": ResultKind(
        "performance.tsv", "classifier feature_set", f"{_SCORES} average_precision patients positives"
    ),
    "label_groups": _with_outcome("risk_groups.tsv", "patient feature_set risk_group", "label"),
    "odds_ratios": ResultKind("hazard_ratios.tsv", "kind term contrast", "odds_ratio lower upper p? patients events"),
    "confusion": ResultKind(
        "confusion.tsv", "feature_set", "true_poor false_good false_poor true_good sensitivity specificity"
    ),
    "label_curves": ResultKind("curves.tsv", "feature_set", "sensitivity specificity precision"),
    "variants": ResultKind(
        "variants.tsv", "variant", f"size features {_SCORES} difference difference_lower difference_upper"
    ),
    "selections": ResultKind("importance.tsv", "feature block", "frequency final_frequency weight statistical_weight?"),
    "enrichment": ResultKind("enrichment.tsv", "gene_set", "measured selected expected p q"),
    "gene_groups": ResultKind(
        "gene_groups.tsv", "group", "features median_rate rate_p median_statistical_weight statistical_p"
    ),
    "nice_groups": ResultKind("nice.tsv", "covariate group", "poor good p"),
    "gene_rates": ResultKind(
        "rates.tsv",
        "gene",
        "mutated_poor mutated_good rate_poor rate_good chi_square_p chi_square_q fisher_p fisher_q passes_filter",
    ),
    "oncoplot": _with_outcome("oncoplot.tsv", "patient mutated_genes unknown_genes?", "label"),
    # Recurrence signatures
    "signature_performance": ResultKind(
        "performance.tsv", "feature_set verdict", "auroc lower upper patients positives permutation_p"
    ),
    "signature_groups": _with_outcome("risk_groups.tsv", "patient risk_group", "risk label time event"),
    "signature_ratios": ResultKind("hazard_ratios.tsv", "term contrast", f"adjusted {_RATIOS}"),
    "signature_permutations": ResultKind("permutations.tsv", "", "permutation auroc passing_signatures"),
    "signatures": ResultKind(
        "signatures.tsv", "signature gene", "centroid_free centroid_recurred sets sets_passed share_of_folds"
    ),
    "signature_links": ResultKind("subnetworks.tsv", "signature source target"),
    # New patients, scored by each of those three kinds of model
    "scores": ResultKind(
        "predictions.tsv", f"patient risk_group {_FLAGS}", "risk percentile in_training survival_at_* risk_at_*"
    ),
    "label_scores": ResultKind(
        "predictions.tsv", f"patient {_FLAGS}", "risk predicted vote confidence in_training probability?"
    ),
    "signature_scores": ResultKind(
        "predictions.tsv", f"patient risk_group {_FLAGS}", "risk low_votes high_votes in_training"
    ),
    "contributions": ResultKind("contributions.tsv", "patient feature reason?", "contribution"),
    "validation": ResultKind("validation.tsv", "measure verdict?", "value lower upper patients events"),
    "label_validation": ResultKind(
        "validation.tsv", "classifier measure verdict?", "value lower upper patients positives"
    ),
    "signature_validation": ResultKind("validation.tsv", "measure risk_group", "value lower upper patients positives"),
    # The heterogeneity benchmark
    "clone_counts": ResultKind("counts.tsv", "clustering", "clones patients"),
    "agreement": ResultKind(
        "agreement.tsv", "reference compared varies", "patients same_count clones_r score_1b score_1c score_2a"
    ),
    "confounding": ResultKind("correlations.tsv", "kind feature_set measure correlate", "patients r lower upper q"),
    "prognostic_value": ResultKind(
        "prognosis.tsv",
        "feature_set baseline verdict",
        "c_index baseline_c_index gain lower upper q patients events smallest_visible_gain",
    ),
    "failures": ResultKind("failures.tsv", "clustering patient status", "mutation_count purity"),
    "model_forms": ResultKind("forms.tsv", "feature_set form", "c_index linear_c_index gain lower upper q"),
    "measure_test": ResultKind("association.tsv", _ANSWERS, "p patients events detectable_ratio"),
    "measure_ratios": ResultKind("ratios.tsv", "feature question rung contrast", "ratio lower upper p associated"),
    "reliability": ResultKind("reliability.tsv", "patient verdict reason", "detectable_ccf same_count"),
}


def kind_written(path: Path, declared: Sequence[str]) -> str:
    """Which of an output's `declared` kinds a tool has just written. A header alone need not name the columns."""
    with path.open(encoding="utf-8") as file:
        header, first_row = file.readline().rstrip("\n").split("\t"), file.readline()
    kind = min(declared, key=lambda name: len(KINDS[name].lacking(header)))
    if first_row and (lacking := KINDS[kind].lacking(header)):
        raise ValueError(f"{path.name} is declared as {kind!r}, but lacks the columns {', '.join(lacking)}")
    return kind
