"""The tables of a cross-validated screen for signatures, and the work of one shard of it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, cast

import numpy as np
import pandas as pd

from evocast.data.blocks import CLINICAL, Study
from evocast.data.model_file import name_hashes, outcomes_seen
from evocast.data.outcome import Outcome
from evocast.errors import InputError, examples
from evocast.models.blocks import ALL
from evocast.models.cross_validation import CrossValidation, FoldFit, Plan
from evocast.models.intervals import INCONCLUSIVE, NO_USEFUL_GAIN
from evocast.models.recurrence import groups
from evocast.models.recurrence.group_ratios import group_hazard_ratios
from evocast.models.recurrence.pools import Pool
from evocast.models.recurrence.vote import SCREENED, SignatureVote
from evocast.models.results import Results, permutation_p
from evocast.parallel import ordered_map

_PREDICTIONS = ["patient", "feature_set", "repeat", "fold", "risk", "risk_group", "low_votes", "high_votes"]
_ENOUGH_PERMUTATIONS = 19


def signature_results(study: Study, validation: CrossValidation, edges: pd.DataFrame) -> Results:
    """Build the tables of screen-signatures. Unlabelled patients count only in the risk groups and hazard ratios."""
    results, outcome, final = Results.of(study, validation), study.outcome, _vote(validation.fits[0])
    predictions = validation.predictions.reindex(columns=_PREDICTIONS)
    by_patient = groups.median_groups(predictions[predictions["feature_set"] == ALL]).join(outcome.to_frame())
    predictions = predictions[predictions["patient"].isin(outcome.names[outcome.known])]
    rows = [
        (fit.split.permutation, fit.metrics[0][-1], _passing(fit)) for fit in validation.fits if fit.split.permutation
    ]
    permuted = pd.DataFrame(rows, columns=["permutation", "auroc", "passing_signatures"])
    permuted = permuted.groupby("permutation").mean().round(6).reset_index()
    chosen = [set(_vote(fit).genes_["signature"]) for fit in validation.fold_fits]
    stability = [np.mean([name in each for each in chosen]) for name in final.genes_["signature"]]
    results.tables = {
        "performance": _with_verdict(validation, permuted["auroc"]),
        "precision": groups.precision_table(by_patient, outcome.horizon),
        "predictions": predictions.sort_values("feature_set", key=lambda name: name != CLINICAL, kind="stable"),
        "risk_groups": groups.group_table(by_patient),
        "hazard_ratios": group_hazard_ratios(by_patient, study.blocks.get(CLINICAL), validation.overlap),
        "permutations": permuted,
        "signatures": final.genes_.assign(share_of_folds=stability).round(6),
        "subnetworks": subnetworks(final.genes_, edges),
        "screened": _screened(row for fit in validation.fits for row in _vote(fit).screened_),
    }
    verdict = validation.model.file.content["verdict"] = results.tables["performance"]["verdict"].iloc[-1]
    results.details |= {
        "signatures": final.genes_["signature"].nunique(),
        "low_votes": final.low_votes_,
        "high_votes": final.high_votes_,
        "training_folds": len(chosen),
        "training_folds_with_a_pass": sum(_passing(fit) > 0 for fit in validation.fold_fits),
        "verdict": verdict,
    }
    vote = cast(SignatureVote, validation.plan.estimator)
    given, usable = len(vote.gene_sets or [None]), len({name for each in vote.members.values() for name in each})
    results.counts["gene_sets"] = {"in": given, "too_few_genes": given - usable, "out": usable}
    if outcome.horizon:
        results.counts["patients"] |= {"censored_before_horizon": (~outcome.known).sum(), "out": outcome.known.sum()}
    if validation.plan.permutations < _ENOUGH_PERMUTATIONS:
        results.warnings.append(
            f"With fewer than {_ENOUGH_PERMUTATIONS} permutations, the permutation test cannot reach p = 0.05."
        )
    return results


def shard_results(plan: Plan, number: int, shards: int, threads: int) -> Results:
    """Screen one in every `shards` of the plan's pools."""
    own = islice(_pools(plan), number - 1, None, shards)
    return Results({"screened": _screened(ordered_map(lambda task: task[0].screen(*task[1:]), own, threads))})


def check_inputs(plan: Plan, steps: Iterable[Mapping[str, Any]]) -> None:
    """Stop if the features depend on these patients' outcomes, or if the shards used other data or settings."""
    if len(shared := plan.outcome.names[np.isin(name_hashes(plan.outcome.names), outcomes_seen(steps))]):
        raise InputError(
            f"The cohort whose outcomes shaped the network overlaps the patients to be predicted: {examples(shared)}. "
            "Run build-network on the outcomes of other patients."
        )
    done = cast(SignatureVote, plan.estimator).done
    if done and not done.keys() <= {checksum for _, _, checksum, _ in _pools(plan)}:
        raise InputError("--screened holds results of other data or settings. Give every shard the same ones as here.")


def subnetworks(genes: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
    """The links between the genes of each signature, once each, under the signature's spellings."""
    ends, rows = edges[["source", "target"]].map(str.upper), []
    for name, members in genes.groupby("signature", sort=False)["gene"]:
        spelling = dict(zip(members.str.upper(), members, strict=True))
        pairs = np.sort(ends[ends.isin(list(spelling)).all(axis=1)].to_numpy())
        rows += sorted({(name, spelling[first], spelling[second]) for first, second in pairs if first != second})
    return pd.DataFrame(rows, columns=["signature", "source", "target"])


def _pools(plan: Plan) -> Iterator[tuple[SignatureVote, Pool, str, Outcome]]:
    for split in plan.splits():
        estimator, features, outcome = plan.training(split)
        vote = cast(SignatureVote, estimator)
        for group in features.select(plan.design.feature_sets[ALL]).groups:
            yield from ((vote, pool, checksum, outcome) for pool, checksum in vote.pools(group, outcome))


def _vote(fit: FoldFit) -> SignatureVote:
    return cast(SignatureVote, fit.estimator)


def _passing(fit: FoldFit) -> int:
    return _vote(fit).genes_.query("sets_passed > 0")["signature"].nunique()


def _screened(rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=SCREENED)
    return table.assign(gene_counts=["|".join(map(str, counts)) for counts in table["gene_counts"]])


def _with_verdict(validation: CrossValidation, permuted: pd.Series) -> pd.DataFrame:
    """Add the permutation p-value and the verdict to the last row, which is the vote of all signatures.

    The verdict is "no signal" only if a useful signal is ruled out, by the same rule as for a useful gain.
    """
    performance = validation.performance.round(6)
    auroc, lower = performance[["auroc", "lower"]].iloc[-1]
    p, whole = permutation_p(auroc, permuted), performance["feature_set"] == ALL
    if groups.has_signal(lower, p, permuted.count()):
        verdict = groups.SIGNAL
    else:
        verdict = groups.NO_SIGNAL if validation.gains["verdict"][0] == NO_USEFUL_GAIN else INCONCLUSIVE
    performance.loc[whole, "permutation_p"], performance.loc[whole, "verdict"] = round(p, 6), verdict
    return performance
