"""The tables of fit-classifier and compare-rates."""

_SCORES = "auroc lower upper balanced_accuracy balanced_accuracy_lower balanced_accuracy_upper"
TABLES = {
    "label_gains": (
        "classifier comparison feature_set baseline verdict",
        "gain lower upper positives smallest_visible_gain useful_gain",
    ),
    "label_performance": ("classifier feature_set", f"{_SCORES} average_precision patients positives"),
    "confusion": ("classifier feature_set", "true_poor false_good false_poor true_good sensitivity specificity"),
    "label_curves": ("classifier feature_set", "sensitivity specificity precision"),
    "variants": ("variant", f"size features {_SCORES} difference difference_lower difference_upper"),
    "selections": ("feature block rule", "frequency final_frequency weight"),
    "enrichment": ("gene_set genes", "measured selected expected p q"),
    "gene_rates": (
        "gene",
        "mutated_poor mutated_good rate_poor rate_good chi_square_p chi_square_q fisher_p fisher_q passes_filter",
    ),
    "oncoplot": ("patient mutated_genes", "label"),
    "label_scores": ("patient outside_training_range imputed", "risk predicted vote confidence in_training"),
    "label_validation": ("classifier measure", "value lower upper patients positives"),
}
