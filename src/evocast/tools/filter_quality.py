"""Remove unreliable mutation calls, and those that are likely to be germline."""

from collections.abc import Mapping
from typing import Annotated, Any

from evocast.errors import InputError, examples
from evocast.formats.cohort.canonical import DETAILS
from evocast.formats.variants.variant_classes import SEVERITY, variant_class_name
from evocast.mutations import quality
from evocast.mutations.quality import QualityRules
from evocast.report.document import listing
from evocast.toolkit.cohort_parameters import load_cohort
from evocast.toolkit.declaration import Example, Operation, Option, Output, Section, tool
from evocast.toolkit.feature_parameters import MaxRemoved, write_filtered
from evocast.toolkit.job import Job
from evocast.toolkit.parameters import ABECASSIS, IMPORTED, Mutations, Samples

_RULE_NEEDS = {
    "filter": "FILTER",
    "depth": "tumour read counts",
    "normal_depth": "normal read counts",
    "population_af": "population frequencies",
}


def _methods(step: Mapping[str, Any]) -> str:
    rules = {
        "FILTER": "Calls that failed the variant caller's filters were removed.",
        "tumour read counts": f"A call needed at least {step['min_depth']} reads in the tumour, and either at least "
        f"{step['min_alt_reads']} variant reads or a variant allele frequency above {step['rescue_vaf']:g}.",
        "normal read counts": f"In the matched normal sample, a call needed at least {step['min_normal_depth']} reads, "
        f"and either a variant read count of at most {step['max_normal_alt_reads']} or a variant allele frequency "
        f"below {step['max_normal_vaf']:g}.",
        "population frequencies": f"Variants with a population frequency above {step['max_population_af']:g} were "
        "removed, unless they were marked as listed in COSMIC.",
    }
    applied = [rule for need, rule in rules.items() if step["calls_with"][need]]
    if not applied:
        return "The mutation calls had no read counts or quality annotations, so no quality filter was applied."
    sentences = ["Mutation calls were filtered as in Abécassis et al. (2019).", *applied]
    if lacking := [need.replace("FILTER", "caller flags") for need in rules if not step["calls_with"][need]]:
        sentences.append(f"Filters on {listing(lacking)} were not applied, because the calls lacked that information.")
    return " ".join(sentences)


@tool(
    "Filter mutations by quality",
    Section.FILTERS_AND_CONSERVATION,
    memory=1000,
    operations=[Operation.VARIANT_FILTERING],
    keywords="read depth, VAF, gnomAD, QC",
    outputs=[Output("mutations.maf", "Reliable mutations"), Output("samples.tsv", "Samples after the filter")],
    methods=_methods,
    citations=[ABECASSIS],
    examples=[Example(IMPORTED, {"mutations.maf": r"\tPASS\t", "summary.json": r'"filter_flag": [1-9]'})],
)
def filter_quality(
    job: Job,
    mutations: Mutations,
    samples: Samples = None,
    min_depth: Annotated[
        int, Option("Minimum depth in the tumour", "The reads that cover the position.", minimum=0)
    ] = QualityRules.min_depth,
    min_alt_reads: Annotated[
        int, Option("Minimum variant reads", "The reads that carry the mutation.", minimum=0)
    ] = QualityRules.min_alt_reads,
    max_population_af: Annotated[
        float, Option("Maximum population allele frequency", "Variants in COSMIC are exempt.", minimum=0, maximum=1)
    ] = QualityRules.max_population_af,
    classes: Annotated[
        tuple[str, ...],
        Option(
            "Variant classes to keep",
            "Name classes such as Missense_Mutation,Splice_Site to match another cohort. By default, all are kept.",
            advanced=True,
        ),
    ] = (),
    filters: Annotated[
        tuple[str, ...],
        Option("FILTER values to accept", "The values that mean a pass, separated by commas.", advanced=True),
    ] = QualityRules.filters,
    rescue_vaf: Annotated[
        float, Option("VAF above which fewer variant reads are accepted", minimum=0, maximum=1, advanced=True)
    ] = QualityRules.rescue_vaf,
    min_normal_depth: Annotated[
        int, Option("Minimum depth in the normal sample", minimum=0, advanced=True)
    ] = QualityRules.min_normal_depth,
    max_normal_alt_reads: Annotated[
        int, Option("Maximum variant reads in the normal sample", minimum=0, advanced=True)
    ] = QualityRules.max_normal_alt_reads,
    max_normal_vaf: Annotated[
        float, Option("Normal VAF below which more variant reads are allowed", minimum=0, maximum=1, advanced=True)
    ] = QualityRules.max_normal_vaf,
    max_removed: MaxRemoved = QualityRules.max_removed,
) -> None:
    """Keeps a call if it passed its caller's FILTER, has enough reads in the tumour and the normal, is absent
    from the normal, and is rare in the population.

    A rule is not applied to a call that lacks its values. The summary counts each removed call under the first
    rule that it failed. The run stops if nearly all calls fail, or most patients are left with none.

    Give later steps the samples.tsv written here. It marks as not sequenced a patient whose sample failed as a whole,
    who would otherwise count as having no mutations. If it marks anyone, later steps stop without it.
    """
    wanted = tuple(map(variant_class_name, classes))
    if unknown := set(wanted) - SEVERITY.keys():
        raise InputError(f"--classes has {examples(unknown)}; the classes are {examples(SEVERITY, 30)}.")
    cohort = load_cohort(job, mutations, samples, details=DETAILS)
    tumour, normal = (min_depth, min_alt_reads, rescue_vaf), (min_normal_depth, max_normal_alt_reads, max_normal_vaf)
    rules = QualityRules(filters, *tumour, *normal, max_population_af, wanted, max_removed)
    filtered = quality.filter_quality(cohort, rules)
    write_filtered(job, filtered, cohort.calls)

    kept = cohort.calls[["patient", "variant_class"]].iloc[filtered.kept]
    job.count("classes", kept["variant_class"].value_counts().sort_index())
    job.details |= {
        "calls_with": {label: int(cohort.calls[name].count()) for name, label in _RULE_NEEDS.items()},
        "patients_left_without_mutations": cohort.calls["patient"].nunique() - kept["patient"].nunique(),
        "patients_with_failed_samples": len(filtered.unknown),
    }
    if len(filtered.unknown):
        job.warn(f"Every call of {examples(filtered.unknown)} failed the filter, so they count as not sequenced.")
