"""The tables of the heterogeneity benchmark."""

TABLES: dict[str, tuple[str, str]] = {
    "clone_counts": ("clustering", "clones patients"),
    "agreement": ("reference compared varies", "patients same_count clones_r score_1b score_1c score_2a"),
    "confounding": ("kind feature_set measure correlate", "patients r lower upper q"),
    "prognostic_value": (
        "feature_set baseline verdict",
        "c_index baseline_c_index gain lower upper q patients measured events smallest_visible_gain",
    ),
    "reliability": ("patient verdict reason", "detectable_ccf same_count clones clones_lower clones_upper"),
}
