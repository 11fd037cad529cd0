"""The tables of screen-signatures, and of predict with its signatures."""

TABLES = {
    "signature_performance": ("feature_set verdict", "auroc lower upper folds patients positives permutation_p"),
    "signature_groups": ("patient risk_group", "risk label time event"),
    "signature_ratios": (
        "term contrast",
        "adjusted hazard_ratio lower upper proportional_hazards_p log_rank_p patients events",
    ),
    "signature_permutations": ("", "permutation auroc passing_signatures"),
    "signatures": ("signature gene", "centroid_free centroid_recurred sets sets_passed share_of_folds"),
    "signature_links": ("signature source target", ""),
    "signature_scores": (
        "patient risk_group outside_training_range imputed",
        "risk low_votes high_votes in_training",
    ),
    "signature_validation": ("measure risk_group", "value lower upper patients positives"),
}
