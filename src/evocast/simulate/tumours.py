"""One simulated tumour: its clones, copy number, mutations and reads."""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evocast.genome import AMINO_ACIDS, CHROMOSOMES, LENGTHS
from evocast.mutations.spectrum import SUBSTITUTIONS
from evocast.simulate.references import BUILD, DRIVERS, References

_COPY_STATES = np.array([(1, 1), (2, 1), (1, 0), (2, 0), (2, 2)])
_COPY_ODDS = (0.72, 0.11, 0.1, 0.04, 0.03)
_CLASSES = np.array(["Missense_Mutation", "Silent", "Nonsense_Mutation", "Frame_Shift_Del"])
_CLASS_ODDS = (0.64, 0.26, 0.06, 0.04)
_SUBSTITUTION_ODDS = (0.14, 0.1, 0.46, 0.07, 0.16, 0.07)
_DRIVER_ODDS = (0.4, 0.2, 0.25, 0.1, 0.1, 0.08)
_BASES = np.array(list("ACGT"))
_ARTEFACT_SHARE = 0.05
_PRECISION = 400


@dataclass(frozen=True)
class Tumour:
    """A simulated tumour. Each of its tables is a dict of columns."""

    purity: float
    ploidy: float
    module_hit: bool
    tp53_mutated: bool
    subclonal_share: float
    clones: dict[str, np.ndarray]
    segments: dict[str, np.ndarray]
    mutations: dict[str, np.ndarray]


def simulate_tumour(
    random: np.random.Generator, references: References, male: bool, mutations: float, depth: float
) -> Tumour:
    purity = round(random.uniform(0.45, 0.95), 2)
    ccf, parent = _clone_tree(random)
    subclonal = random.uniform(0.15, 0.75) if len(ccf) > 1 else 0.0
    shares = np.append(1 - subclonal, np.full(len(ccf) - 1, subclonal / max(len(ccf) - 1, 1)))

    names = np.array(CHROMOSOMES[:-1])
    lengths = np.array([LENGTHS[BUILD][name] for name in names])
    major, minor = _COPY_STATES[random.choice(len(_COPY_STATES), len(names), p=_COPY_ODDS)].T
    normal = np.where((names == "X") & male, 1, 2)
    major[-1], minor[-1] = 1, normal[-1] - 1
    mixed = purity * (major + minor) + (1 - purity) * normal
    ploidy = np.average((major + minor)[:-1], weights=lengths[:-1])

    # Drivers and hits in module 1 are truncating and clonal, and replace passengers, so burden tells nothing.
    genes = references.genes
    module_hit = random.random() < 0.35
    planted = np.flatnonzero(random.random(len(DRIVERS)) < _DRIVER_ODDS)
    hits = random.choice(np.flatnonzero(genes["module"] == 1), 6 if module_hit else 0, replace=False)
    planted = np.append(planted, hits)
    count = max(round(mutations * random.lognormal(-0.08, 0.4)), len(planted) + 1)
    gene = np.append(planted, random.integers(len(DRIVERS), len(genes), count - len(planted)))
    passenger = np.arange(count) >= len(planted)
    clone = random.choice(len(ccf), count, p=shares) * passenger
    artefact = passenger & (random.random(count) < _ARTEFACT_SHARE)
    variant_class = np.where(passenger, random.choice(_CLASSES, count, p=_CLASS_ODDS), "Nonsense_Mutation")

    chromosome = genes["chromosome"].to_numpy()[gene]
    place = pd.Index(names).get_indexer(chromosome)
    multiplicity = np.where((clone == 0) & (random.random(count) < 0.5), major[place], 1)
    vaf = np.where(artefact, 0.04, purity * ccf[clone] * multiplicity / mixed[place])
    reads = 1 + random.negative_binomial(10, 10 / (10 + depth), count)
    alt = random.binomial(reads, random.beta(_PRECISION * vaf, _PRECISION * (1 - vaf)))
    human = references.alignments["human"]
    codon = random.integers(0, human.shape[1], count)
    table = {
        "gene": genes["gene"].to_numpy()[gene],
        "chromosome": chromosome,
        "position": genes["start"].to_numpy()[gene] + 3 * codon + random.integers(0, 3, count),
        "variant_class": variant_class,
        **_alleles(random, variant_class),
        "protein_change": _protein_changes(random, variant_class, human[gene, codon], codon + 1),
        "ref_count": reads - alt,
        "alt_count": alt,
        "normal_depth": 1 + random.poisson(depth / 2, count),
        "normal_alt_count": np.zeros(count, int),
        "filter": np.where(artefact, "oxog", "PASS"),
        "clone": np.where(artefact, 0, clone + 1),
        "multiplicity": multiplicity,
    }
    return Tumour(
        purity,
        round(float(ploidy), 2),
        module_hit,
        0 in planted,
        round(subclonal, 4),
        {"clone": np.arange(len(ccf)) + 1, "parent": parent + 1, "ccf": ccf},
        {
            "chromosome": names,
            "start": np.ones(len(names), int),
            "end": lengths,
            "log2_ratio": np.log2(mixed / (purity * ploidy + 2 * (1 - purity))).round(3),
            "major_cn": major,
            "minor_cn": minor,
        },
        {name: _compact(column[alt > 0]) for name, column in table.items()},
    )


def _compact(column: np.ndarray) -> np.ndarray:
    """Intern the strings of a column, so that all tumours share them and memory stays small."""
    return np.array(list(map(sys.intern, column.tolist())), object) if column.dtype.kind == "U" else column


def _clone_tree(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One to three clones. The third descends from the founding clone or from the second."""
    clones = random.choice([1, 2, 3], p=[0.25, 0.45, 0.3])
    ccf = np.array(
        [1, random.uniform(0.45, 0.6) if clones == 3 else random.uniform(0.2, 0.55), random.uniform(0.15, 0.25)]
    )
    return ccf[:clones].round(2), np.array([-1, 0, random.integers(2)])[:clones]


def _alleles(random: np.random.Generator, variant_class: np.ndarray) -> dict[str, np.ndarray]:
    change = random.choice(SUBSTITUTIONS, len(variant_class), p=_SUBSTITUTION_ODDS)
    ref, alt = np.array([each.split(">") for each in change]).T
    reverse = random.random(len(ref)) < 0.5
    ref, alt = (np.where(reverse, _BASES[3 - np.searchsorted(_BASES, bases)], bases) for bases in (ref, alt))
    left, right = random.choice(_BASES, (2, len(ref)))
    deletion = variant_class == "Frame_Shift_Del"
    return {
        "ref": ref,
        "alt": np.where(deletion, "-", alt),
        "variant_type": np.where(deletion, "DEL", "SNP"),
        "context": np.strings.add(np.strings.add(left, ref), right),
    }


def _protein_changes(
    random: np.random.Generator, variant_class: np.ndarray, residues: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    endings = {"Silent": "=", "Nonsense_Mutation": "*", "Frame_Shift_Del": "fs"}
    changes = []
    for name, residue, position in zip(variant_class, residues.tolist(), positions, strict=True):
        other = AMINO_ACIDS[(AMINO_ACIDS.index(residue) + random.integers(1, 20)) % 20]
        changes.append(f"p.{chr(residue)}{position}{endings.get(name, chr(other))}")
    return np.array(changes)
