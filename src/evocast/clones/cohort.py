"""Clusters every tumour of a cohort."""

from functools import partial

from evocast.clones.checks import check_cohort
from evocast.clones.doubling import with_baseline
from evocast.clones.methods import METHODS, cluster_patient
from evocast.clones.patients import reads_by_patient
from evocast.clones.reads import ClusterSettings, Sample
from evocast.clones.tables import PatientClones, as_tables
from evocast.data.clones import CohortClones
from evocast.data.cohort import Cohort
from evocast.errors import InputError, examples
from evocast.parallel import gathered_map


def cluster_clones(
    cohort: Cohort,
    method: str = ClusterSettings.method,
    *,
    max_clones: int | None = None,
    min_mutations: int = ClusterSettings.min_mutations,
    precision: float = ClusterSettings.precision,
    one_sample: bool = False,
    threads: int = 1,
) -> CohortClones:
    """Group each patient's mutations into clones by their cancer cell fraction (CCF).

    Parameters
    ----------
    cohort
        The calls, with whatever purities and segments are known. A missing purity or ploidy is inferred, and
        CCFs and clusters that the calls state are used.
    method
        "beta-binomial", or for comparison "sciclone-model", "expands-model", "phylowgs-model" or "density-peaks".
    max_clones
        By default 6 for a patient with one sample, and 30 for one with several.
    min_mutations
        A tumour with fewer mutations is not fitted as a mixture: its clones come from each mutation's own CCF.
    precision
        The precision of the beta-binomial distribution of the reads. Lower it for noisier counts.
    one_sample
        Use only each patient's sample with the most mutations.
    threads
        The number of cores to use. It does not change the result.

    Returns
    -------
    CohortClones
        The clones, each mutation's clone, CCF and probability of being clonal, and every patient's status.

    Raises
    ------
    InputError
        If most tumours' reads contradict their purity, as germline variants or swapped counts do.
    """
    if method not in METHODS:
        raise InputError(f"There is no clustering method {method!r}. The methods are {examples(METHODS, 9)}.")
    settings = ClusterSettings(max_clones, min_mutations, precision, method)
    reads = reads_by_patient(cohort, METHODS[method].joint and not one_sample, METHODS[method].neutral_only)
    patients = gathered_map(partial(_cluster, settings), reads.samples, list(reads.rows), threads, reads.table.size)
    found = as_tables(cohort, reads, list(patients))
    if not cohort.is_shard:
        check_cohort(found.patients)
    return found


def _cluster(settings: ClusterSettings, samples: list[Sample]) -> PatientClones:
    samples = [with_baseline(sample, settings) for sample in samples]
    baselines = [(float(sample.reads.loci.ploidy[0]), sample.doubled) for sample in samples]
    return PatientClones(*cluster_patient(samples, settings), baselines)
