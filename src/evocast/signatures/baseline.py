"""The clinical baseline that signatures are set beside."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from evocast.validation.blocks import CLINICAL
from evocast.validation.folds import splits
from evocast.validation.preprocessing import Encoded, Preprocessing


def clinical_predictions(clinical: pd.DataFrame, label: pd.Series, folds: pd.DataFrame) -> pd.DataFrame:
    """Out-of-fold log odds of a logistic model, less those of the training fold's base rate."""
    values, tables = Encoded.from_frame(clinical).values, []
    for split in splits(folds):
        training = ~split.held_out & label.notna().to_numpy()
        rules, risk = Preprocessing.fit(values[training], plain=True), np.zeros(split.held_out.sum())
        if len(rules.columns) and label[training].nunique() == 2:
            model = LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-10)
            model.fit(rules.apply(values[training]), label[training])
            risk = model.decision_function(rules.apply(values[split.held_out])).round(6)
        place = {"feature_set": CLINICAL, "repeat": split.repeat, "fold": split.fold}
        tables.append(pd.DataFrame({"patient": label.index[split.held_out], **place, "risk": risk}))
    return pd.concat(tables, ignore_index=True)
