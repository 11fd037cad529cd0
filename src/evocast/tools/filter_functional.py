"""Keep the mutations that are likely to change the function of a protein."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from evocast.formats.cohort.canonical import DETAILS, read_germline
from evocast.formats.references.symbols import read_symbols
from evocast.formats.results.positions import look_up_positions
from evocast.formats.variants.maf import write_maf
from evocast.formats.variants.scores import with_scores
from evocast.mutations import functional
from evocast.mutations.functional import FunctionalRules
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import MaxRemoved, Positions, clone_of, write_filtered
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import IMPORTED, LIU, MILANESE, Assignments, Hgnc, Mutations, Samples


def _methods(step: Mapping[str, Any]) -> str:
    where = " if they were in the founding clone" if step["founding_only"] else ""
    if step["sources"] == "all":
        return f"For the network and gene-set analyses, all protein-altering mutations were kept{where}."
    names = {
        "cadd": f"CADD ≥ {step['min_cadd']:g}",
        "cravat": f"CRAVAT ≥ {step['min_cravat']:g}",
        "mutation_taster": "MutationTaster",
        "sift": "SIFT",
        "polyphen": "PolyPhen",
        "conservation": f"a position with at most {step['max_substitutions']} substitution among the species",
    }
    text = f"For the network and gene-set analyses, truncating mutations were kept{where}."
    used = [names[name] for name, count in step["missense_scored_by"].items() if count]
    if used:
        text += f" So were missense and in-frame mutations classed as damaging by any of these: {', '.join(used)}."
    if step["unscored"] == "keep":
        text += " Missense and in-frame mutations without a prediction of their effect were also kept."
    return text


@tool(
    "Filter functional mutations",
    Section.FILTERS_AND_CONSERVATION,
    memory=1300,
    operations=[Operation.VARIANT_FILTERING],
    keywords="deleterious, CADD, SIFT, PolyPhen",
    outputs=[
        Output("mutations.maf", "Functional mutations"),
        Output("germline.maf", "Functional germline variants"),
        Output("samples.tsv", "Samples after the filter"),
    ],
    methods=_methods,
    citations=[MILANESE, LIU],
    examples=[
        Example(
            IMPORTED | {"assignments": "clones/assignments.tsv", "founding_only": True},
            {"mutations.maf": r"\tNonsense_Mutation\t", "summary.json": r'"not_in_founding_clone": [1-9]'},
        )
    ],
)
def filter_functional(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    positions: Positions = None,
    scores: Annotated[
        Path | None,
        Option(
            "Scores by variant",
            "A table with chromosome, position, ref, alt, and any of CADD, CRAVAT, MutationTaster, SIFT and "
            "PolyPhen. Such columns in the mutations are used too.",
        ),
    ] = None,
    unscored: Annotated[
        str,
        Option(
            "Missense and in-frame calls with no score",
            "A missing score is no evidence that a call is harmless.",
            choices={"keep": "Keep them", "drop": "Drop them"},
        ),
    ] = "keep",
    sources: Annotated[
        str,
        Option(
            "Mutations to keep",
            "The founding clone comes from cluster-clones. A tumour that could not be clustered counts as one clone.",
            choices={
                "functional": "Functional ones",
                "founding": "Functional ones of the founding clone",
                "all": "All that change a protein, whatever their scores",
            },
        ),
    ] = "functional",
    founding_only: Annotated[
        bool,
        Option(
            "Keep only the founding clone",
            "Drops every call that is not assigned to it. "
            "A tumour with no clones keeps its calls, and samples.tsv marks it as not sequenced.",
            advanced=True,
        ),
    ] = False,
    assignments: Assignments = None,
    germline: Annotated[
        Path | None,
        Option(
            "Germline variants",
            "The germline.maf of import-cohort. They are judged by the same rules.",
            takes=("import-cohort/germline.maf",),
        ),
    ] = None,
    min_cadd: Annotated[
        float, Option("Minimum CADD score of a damaging call", "The score is PHRED-scaled.", minimum=0, advanced=True)
    ] = FunctionalRules.min_cadd,
    min_cravat: Annotated[
        float, Option("Minimum CRAVAT score of a damaging call", minimum=0, maximum=1, advanced=True)
    ] = FunctionalRules.min_cravat,
    max_substitutions: Annotated[
        int, Option("Maximum substitutions at a conserved position", minimum=0, advanced=True)
    ] = FunctionalRules.max_substitutions,
    hgnc: Hgnc = None,
    max_removed: MaxRemoved = FunctionalRules.max_removed,
) -> None:
    """Keeps truncating and splice-site calls, and drops silent and non-coding ones. A missense or in-frame call
    is kept if any of CADD, CRAVAT, MutationTaster, SIFT and PolyPhen calls it damaging, or if it changes a
    conserved position. It is dropped only if it has a score and none of its scores is damaging.
    A call of unknown class and without a score is kept.

    Conservation counts only where the call's reference residue matches the alignment. The summary gives the
    fraction of missense calls that had any score.
    """
    cohort = load_cohort(job, mutations, samples, details=DETAILS)
    inherited, clone, sites = read_germline(germline, cohort), None, None
    calls = pd.concat([cohort.calls, inherited], ignore_index=True) if len(inherited) else cohort.calls
    somatic, inborn = slice(len(cohort.calls)), slice(len(cohort.calls), None)
    if scores:
        calls = with_scores(calls, scores)
    if positions:
        sites = look_up_positions(positions, calls, read_symbols(hgnc))
    if founding_only or sources == "founding":
        clone = clone_of(cohort.calls, assignments, cohort)

    rules = FunctionalRules(min_cadd, min_cravat, max_substitutions, unscored, sources, founding_only, max_removed)
    judged = functional.judge_calls(calls, sites, rules)
    filtered = functional.filter_functional(cohort, judged["verdict"][somatic], rules, clone)
    inherited = calls[inborn][~judged["verdict"][inborn].isin(rules.dropped)]
    write_maf(job.folder / "germline.maf", inherited)
    write_filtered(job, filtered, calls)

    if len(calls) > len(cohort.calls):
        job.count("germline", {"in": len(calls) - len(cohort.calls), "out": len(inherited)})
    missense = cohort.calls.index[cohort.calls["variant_class"] == "Missense_Mutation"]
    scored = judged.drop(columns="verdict").loc[missense].notna()
    job.details |= {
        "founding_only": founding_only or sources == "founding",
        "functional_because": judged["verdict"][somatic].value_counts(sort=False).drop(rules.dropped).to_dict(),
        "missense": len(scored),
        "missense_scored_share": round(scored.any(axis=1).mean(), 4) if len(scored) else None,
        "missense_scored_by": scored.sum().to_dict(),
    }
    if sites is not None:
        job.details["missense_in_aligned_genes"] = int(sites["aligned"][missense].sum())
        job.details["missense_matching_the_alignment"] = int(sites["matches"][missense].sum())
        if len(scored) and not sites["matches"].any():
            job.warn("No call matches a residue of the alignments, which need gene symbols and protein changes.")
    if clone is not None and (unclustered := clone.isna().groupby(cohort.calls["patient"]).all().sum()):
        fate = (
            "They are left out of the founding clone's features"
            if founding_only
            else "All their calls count as founding"
        )
        job.warn(f"{unclustered:,} tumours have no clones, as when read counts are lacking. {fate}.")
