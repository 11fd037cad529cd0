"""The heterogeneity benchmark: whether methods agree, what confounds them, and what their measures predict."""

import pandas as pd

from evocast.data.blocks import CLINICAL
from evocast.formats.results.reading import Steps
from evocast.models.blocks import ALL, CHANCE
from evocast.report import verdicts
from evocast.report.contents import Part, section
from evocast.report.document import (
    Answer,
    Block,
    Picture,
    Table,
    Text,
    counted,
    heading,
    interval,
    listing,
    number,
    p_value,
)
from evocast.report.figures.forest import forest_plot, forest_table
from evocast.report.figures.heterogeneity import agreement_plot, confounder_plot, counts_plot, reliability_plot
from evocast.report.figures.style import BLUE, GREY
from evocast.report.names import adjustment_names, method_name, with_names
from evocast.report.outcomes import ClassNames, covariates_of

_INPUTS = {"calls": "the other mutation calls", "copy-number": "the other purity and copy number"}
_WORDS = {
    "mutation_count": "mutation count",
    "genome_altered": "fraction of genome altered",
    "regions": "number of regions",
}
_SHOWN = {
    "clones": "{}: number of clones",
    "math": "MATH score",
    "corrected_clones": "Clones at equal power",
    "corrected_subclonal_share": "Subclonal fraction at equal power",
}
_MOST_CONFOUNDERS = 12


def _words(confounder: str) -> str:
    return _WORDS.get(confounder, confounder)


@section(Part.ANSWERS)
def agreement_answer(agreement: pd.DataFrame) -> list[Block]:
    """The consensus is left out, since it agrees with the methods by construction."""
    table = agreement[agreement["patients"] > 0]
    table = table[~(table["reference"].str.startswith("consensus") | table["compared"].str.startswith("consensus"))]
    pairs = table[(table["varies"] == "method") & ~table["reference"].str.contains("@")]
    if pairs.empty:
        return []
    same = pairs["same_count"].mean()
    text = (
        f"Two methods find the same number of clones in {same:.0%} of the tumours, on average over the pairs. "
        f"Their agreement on which mutations share a clone (SMC-Het score 2A) is {pairs['score_2a'].mean():.2f} out of "
        "1."
    )
    for varies, words in _INPUTS.items():
        if len(rows := table[table["varies"] == varies]):
            text += f" With {words}, a method finds the same number as before in {rows['same_count'].mean():.0%}."
    return [Answer("Do the methods agree on the number of clones?", verdicts.agreement(same), text)]


@section(Part.ANSWERS)
def confounder_answer(confounding: pd.DataFrame) -> list[Block]:
    tests = confounding[(confounding["kind"] == "confounder") & ~confounding["feature_set"].str.contains("@")]
    counts = tests[tests["measure"] == "clones"]
    if counts.empty:
        return []
    found = counts[counts["q"] <= 0.05].sort_values("r", key=abs, ascending=False).drop_duplicates("correlate")
    named = [
        f"{_words(row.correlate)} (r = {number(row.r, '.2f')}, {method_name(row.feature_set)})"
        for row in found[:3].itertuples()
    ]
    text = f"The strongest correlations are with {listing(named)}."
    if found.empty:
        widest = counts[["lower", "upper"]].abs().max(axis=None)
        text = f"None is significant after correction for multiple testing, but r up to {widest:.2f} is not ruled out."
    if len(corrected := tests[tests["measure"] == "corrected_clones"]):
        top = corrected.loc[corrected["r"].abs().idxmax()]
        text += (
            f" For the number of clones at equal detection power, the strongest is with {_words(top['correlate'])}: "
            f"r = {interval(top['r'], top['lower'], top['upper'], form='.2f')}."
        )
    question = "Is the number of clones associated with other properties of the samples?"
    return [Answer(question, verdicts.shown(len(found) > 0), text)]


@section(Part.ANSWERS)
def reliability_answer(reliability: pd.DataFrame) -> list[Block]:
    counts = {name: int((reliability["verdict"] == name).sum()) for name in ("reliable", "uncertain", "unreliable")}
    text = "The default method's clones are uncertain for {uncertain:,} and unreliable for {unreliable:,}.".format(
        **counts
    )
    if reliability["detectable_ccf"].notna().any():
        median = reliability["detectable_ccf"].median()
        text += f" In the median tumour, clones in under {median:.0%} of the cancer cells can be missed."
    question = "For how many patients can the clones be trusted?"
    return [Answer(question, f"For {counts['reliable']:,} of {len(reliability):,}.", text)]


@section(Part.ANSWERS)
def association_answer(measure_test: pd.DataFrame, measure_ratios: pd.DataFrame, steps: Steps) -> list[Block]:
    test, markers = next(measure_test.itertuples()), with_names(measure_ratios)
    blocks: list[Block] = [
        verdicts.association_answer("Is heterogeneity associated with the outcome?", test, markers, ClassNames())
    ]
    if test.verdict != verdicts.NOT_ASSESSED:
        names = adjustment_names(test.adjusted_for, covariates_of(steps))
        adjusted = listing(names) or "nothing, since no covariate was given"
        blocks.append(Text(f"This is one test of all the measures, adjusted for {adjusted}.", "aside"))
    return blocks


@section(Part.ANSWERS)
def prognosis_answer(prognostic_value: pd.DataFrame) -> list[Block]:
    """On the fullest baseline, so that heterogeneity gets no credit for purity or the mutation count."""
    baseline = max(prognostic_value["baseline"], key=lambda name: (name != CHANCE, name.count("+")))
    rows = prognostic_value[prognostic_value["baseline"] == baseline].set_index("feature_set")
    row = next(rows.loc[[ALL]].assign(measure="C-index").itertuples())
    more = "The model is a survival support vector machine with all measures together."
    question = f"Does heterogeneity improve prediction {verdicts.beyond(baseline)}?"
    return [verdicts.gain_answer(question, row, row.c_index, more)]


@section(Part.FINDINGS)
def numbers_of_clones(clone_counts: pd.DataFrame, steps: Steps) -> list[Block]:
    clones = clone_counts["clones"].clip(upper=5).astype(int)
    table = (
        clone_counts.groupby(["clustering", clones], sort=False)["patients"]
        .sum()
        .unstack(fill_value=0)
        .sort_index(axis=1)
    )
    table = table.loc[clone_counts["clustering"].unique()].rename(columns=lambda n: "5 or more" if n == 5 else str(n))
    caption = (
        "The numbers of clones that each method found, counting those with at least five single-nucleotide variants. "
        "Brackets give the number of tumours with enough usable mutations"
    )
    step = steps.facts("benchmark-clones")
    caption += f", of {step['patients']['in']:,}." if step else "."
    if table.index.str.contains("@").any():
        caption += " Rows marked 'other' repeat a method on the alternative input that was given."
    return [heading("Numbers of clones"), Picture("clone_counts", counts_plot(table.rename(method_name)), caption)]


@section(Part.FINDINGS)
def failures_by_method(failures: pd.DataFrame) -> list[Block]:
    rows = [
        (
            method_name(name),
            status.replace("_", " "),
            f"{len(own):,}",
            *(number(own[each].median(), ".3g") for each in ("purity", "mutation_count")),
        )
        for (name, status), own in failures.groupby(["clustering", "status"], sort=False)
    ]
    methods = failures["patient"].value_counts()
    text = (
        f"At least one method gave no result for {counted(len(methods), 'tumour')}; for {(methods == 1).sum():,} of "
        "them, only one method failed. They are listed in failures.tsv."
    )
    header = ["Method", "Reason", "Tumours", "Median purity", "Median mutations"]
    return [heading("Where the methods fail"), Text(text), Table(header, rows)]


@section(Part.FINDINGS)
def agreement_of_methods(agreement: pd.DataFrame, confounding: pd.DataFrame | None = None) -> list[Block]:
    blocks: list[Block] = [heading("Agreement")]
    pairs = agreement[(agreement["varies"] == "method") & ~agreement["reference"].str.contains("@")]
    if len(names := pairs["reference"].unique()):
        titles = {
            "clones_r": "Numbers of clones (correlation)",
            "score_1b": "Numbers of clones (score 1B)",
            "score_1c": "Cancer cell fractions (score 1C)",
            "score_2a": "Co-clustering (score 2A)",
        }
        panels = {
            title: pairs.pivot(index="reference", columns="compared", values=column).reindex(names, columns=names)
            for column, title in titles.items()
        }
        if confounding is not None:
            math = confounding.query("kind == 'method' and correlate == 'math'").set_index("feature_set")["r"]
            if math.index.isin(names).any():
                panels[titles["clones_r"]]["MATH"] = math[~math.index.duplicated()]
        caption = (
            "Agreement between methods, averaged over the tumours that both could cluster. The scores are those of the "
            "SMC-Het challenge, with the row's method as the reference; 1 is full agreement. The methods share their "
            "inputs and several assumptions, so agreement does not show that they are right."
        )
        panels = {title: table.rename(index=method_name, columns=method_name) for title, table in panels.items()}
        blocks.append(Picture("agreement", agreement_plot(panels), caption))
    for varies, words in _INPUTS.items():
        rows = agreement[(agreement["varies"] == varies) & ~agreement["reference"].str.contains("@")]
        if len(rows := rows[rows["patients"] > 0]):
            values = rows[["clones_r", "score_1b", "score_1c", "score_2a"]].map(lambda x: number(x, ".2f"))
            cells = [
                (method_name(row.reference), f"{row.same_count:.0%}", *numbers, f"{row.patients:,.0f}")
                for row, numbers in zip(rows.itertuples(), values.to_numpy(), strict=True)
            ]
            header = ["Method", "Same number", "Correlation", "Score 1B", "Score 1C", "Score 2A", "Tumours"]
            blocks += [Text(f"The table compares each method with itself on {words}."), Table(header, cells)]
        else:
            blocks.append(
                Text(f"No second set of {words.removeprefix('the other ')} was given, so its effect was not tested.")
            )
    return blocks


@section(Part.FINDINGS)
def confounders(confounding: pd.DataFrame) -> list[Block]:
    tests = confounding[confounding["kind"] == "confounder"]
    shown = tests[tests["measure"].isin(_SHOWN) & ~tests["feature_set"].str.contains("@")]
    if shown.empty:
        return []
    strongest = shown["r"].abs().groupby(shown["correlate"]).max()
    strongest += strongest.index.isin([*_WORDS, "purity", "depth"])
    columns = [name for name in shown["correlate"].unique() if name in strongest.nlargest(_MOST_CONFOUNDERS)]
    labels = [_SHOWN[row.measure].format(method_name(row.feature_set)) for row in shown.itertuples()]
    r, q = (
        shown.assign(label=labels).pivot_table(name, "label", "correlate").loc[list(dict.fromkeys(labels)), columns]
        for name in ("r", "q")
    )
    caption = (
        "Pearson correlations of the measures with possible confounders. A star marks q ≤ 0.05 among all "
        f"{len(tests):,} tests, which correlations.tsv lists. A correlation may be biological or technical: purer and "
        "more deeply sequenced samples with more mutations show more clones. The measures at equal power are "
        "corrected for that effect. MATH is mutant-allele tumour heterogeneity."
    )
    if len(columns) < len(strongest):
        caption += f" Of {len(strongest)} confounders, the usual and the strongest are shown."
    figure = confounder_plot(r.rename(columns=_words), q <= 0.05)
    return [heading("Confounders"), Picture("confounders", figure, caption)]


@section(Part.FINDINGS)
def reliability_by_patient(reliability: pd.DataFrame) -> list[Block]:
    caption = (
        "Left: the cancer cell fraction (CCF) at which four in five mutations would be called. Right: how often the "
        "number of clones stays the same when the mutations are resampled. Each patient's intervals are in "
        "reliability.tsv."
    )
    blocks: list[Block] = [heading("Reliability"), Picture("reliability", reliability_plot(reliability), caption)]
    doubted = reliability[reliability["verdict"] != "reliable"]
    if len(doubted):
        reasons = doubted.assign(reason=doubted["reason"].str.split("; ")).explode("reason")
        counts = reasons.value_counts(["verdict", "reason"]).sort_index(level=0, sort_remaining=False, kind="stable")
        rows = [(verdict.capitalize(), reason, f"{count:,}") for (verdict, reason), count in counts.items()]
        blocks.append(Table(["Verdict", "Reason (a patient may have several)", "Patients"], rows))
    return blocks


@section(Part.MODELS)
def prognosis(prognostic_value: pd.DataFrame) -> list[Block]:
    blocks: list[Block] = [heading("Prognostic value")]
    for baseline, rows in prognostic_value[prognostic_value["baseline"].isin([CHANCE, CLINICAL])].groupby("baseline"):
        shift, alone = (0.5, True) if baseline == CHANCE else (0.0, False)
        labels = ["All together" if name == ALL else method_name(name) for name in rows["feature_set"]]
        estimates, form = rows[["gain", "lower", "upper"]] + shift, ".3f" if alone else "+.3f"
        figure = forest_plot(
            labels,
            estimates,
            [BLUE if verdict == "gain" else GREY for verdict in rows["verdict"]],
            "C-index of the measures alone" if alone else "Change in C-index when added to the clinical covariates",
            shift,
            form,
        )
        caption = (
            "Cross-validated C-index of a survival support vector machine with each method's measures, in "
            f"{rows['patients'].iloc[0]:,.0f} patients, with 95% confidence intervals. Missing measures were imputed "
            "by their medians. Blue marks a gain that is significant after correction for multiple testing. 'All "
            "together' leaves out the alternative inputs. These are the comparisons of Abécassis et al. (2019), and "
            "purity or the mutation count could account for them."
            if alone
            else "The change in C-index when each method's measures are added to the clinical covariates, on the same "
            f"folds. The clinical covariates alone have a C-index of {rows['baseline_c_index'].iloc[0]:.3f}."
        )
        header = ["Measures", "C-index (95% CI)" if alone else "Change in C-index (95% CI)"]
        table = forest_table(header, labels, estimates, form, key=True)
        blocks += [Picture(f"prognosis_{baseline}", figure, caption), table]
    return blocks


@section(Part.FINDINGS)
def other_forms(model_forms: pd.DataFrame) -> list[Block]:
    rows = [
        (
            "All together" if row.feature_set == ALL else method_name(row.feature_set),
            {"squared": "With quadratic terms", "clones only": "Number of clones only"}.get(row.form, row.form),
            *map(number, (row.linear_c_index, row.c_index)),
            interval(row.gain, row.lower, row.upper, form="+.3f"),
            p_value(row.q),
        )
        for row in model_forms.itertuples()
    ]
    text = (
        "Each set of measures was fitted again with quadratic terms, which allow a risk that peaks at moderate "
        "heterogeneity, and with its number of clones alone. The C-indices are of the measures alone."
    )
    header = ["Measures", "Form", "C-index, linear", "C-index, this form", "Difference (95% CI)", "q"]
    return [heading("Other forms of the model"), Text(text), Table(header, rows)]
