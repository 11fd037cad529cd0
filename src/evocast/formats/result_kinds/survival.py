"""The tables of fit-survival, rank-features and predict."""

TABLES = {
    "gains": ("comparison feature_set baseline verdict", "gain lower upper events smallest_visible_gain useful_gain"),
    "performance": ("feature_set", "c_index lower upper patients events"),
    "risk_groups": ("patient feature_set risk_group", "time event"),
    "hazard_ratios": (
        "kind term contrast",
        "hazard_ratio lower upper proportional_hazards_p log_rank_p patients events",
    ),
    "metrics": ("feature_set metric", "time value lower upper"),
    "calibration": ("", "time patients predicted observed lower upper"),
    "shares": ("feature_set", "share lower upper"),
    "permutations": ("", "permutation c_index"),
    "importance": ("feature block", "frequency"),
    "tsne": ("", "tsne_1 tsne_2 time event"),
    "validation": ("measure", "value lower upper patients events"),
    "scores": ("patient risk_group outside_training_range imputed", "risk percentile in_training"),
    "contributions": ("patient feature", "contribution"),
    "correlations": ("correlation_of", ""),
    "coefficients": ("block feature category", "coefficient"),
}
