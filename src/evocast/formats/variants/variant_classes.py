"""One spelling for each class of variant, from MAF classes, Sequence Ontology terms and the words of papers."""

import re
from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from evocast.errors import InputError, examples
from evocast.formats.tables.reading import simplified

UNSPECIFIED = "Non_Silent"  # for a call that is known to change a protein, but not how

# Most severe first. `_BY_LENGTH` settles the classes that depend on the alleles.
_SPELLINGS = {
    "Splice_Site": "splice_acceptor_variant splice_donor_variant transcript_ablation exon_loss_variant exon_loss "
    "splice_site_snp splice_site_del splice_site_ins splice_site_indel splice splicing splice_site_variant "
    "essential_splice ess_splice essential_splice_site splice_acceptor splice_donor splice_site_acceptor "
    "splice_site_donor splice_site_mutation splice_mutation splicing_variant splice_variant canonical_splice "
    "feature_ablation exon_deleted",
    "Nonsense_Mutation": "stop_gained nonsense stopgain stopgain_snv nonsense_variant nonsense_snv stop truncating "
    "substitution_nonsense",
    "Frame_Shift_Del": "frameshift_deletion deletion_frameshift frameshift_truncation",
    "Frame_Shift_Ins": "frameshift_insertion insertion_frameshift frameshift_elongation frameshift_duplication",
    "Frame_Shift": "frameshift_variant frameshift_substitution frameshift_block_substitution frameshift_indel "
    "frameshift_mutation frameshift_coding complex_frameshift indel_frameshift fs",
    "Nonstop_Mutation": "stoploss stoploss_snv nonstop stop_lost stop_codon_del stop_codon_ins read-through "
    "nonstop_extension",
    "Translation_Start_Site": "start_lost initiator_codon_variant initiator_codon_change start_codon_del "
    "start_codon_ins start_codon_snp start_codon_dnp start_codon_onp startloss non_synonymous_start nonstart",
    "In_Frame_Del": "nonframeshift_deletion inframe_deletion disruptive_inframe_deletion deletion_in_frame "
    "conservative_inframe_deletion inframe_codon_loss codon_deletion codon_change_plus_codon_deletion protein_del",
    "In_Frame_Ins": "nonframeshift_insertion inframe_insertion disruptive_inframe_insertion insertion_in_frame "
    "conservative_inframe_insertion inframe_codon_gain codon_insertion codon_change_plus_codon_insertion "
    "itd ptd internal_tandem_duplication partial_tandem_duplication inframe_duplication protein_ins",
    "In_Frame": "protein_altering_variant inframe_variant inframe_altering inframe_indel nonframeshift "
    "nonframeshift_indel nonframeshift_substitution nonframeshift_block_substitution indel_in_frame",
    "Missense_Mutation": "nonsynonymous_snv missense_variant missense misssense missense_snv rare_amino_acid_variant "
    "non_synonymous_codon non_synonymous_coding substitution_missense codon_change complex_missense",
    "Indel": "insertion deletion ins del delins coding_indel",
    UNSPECIFIED: "nonsynonymous nonsynonymous_variant nonsyn complex_change_in_transcript protein_altering "
    "transcript_amplification",
    "Splice_Region": "splice_region_variant splice_donor_5th_base_variant splice_donor_region_variant "
    "splice_polypyrimidine_tract_variant splice_site_region splice_branch_variant",
    "Silent": "synonymous_snv synonymous_variant synonymous stop_retained_variant start_retained_variant "
    "incomplete_terminal_codon_variant stop_retained start_retained synonymous_codon synonymous_coding "
    "synonymous_stop synonymous_start silent_mutation substitution_coding_silent syn",
    "5'UTR": "5_prime_utr_variant 5_prime_utr_premature_start_codon_gain_variant de_novo_start_inframe 5_prime_utr "
    "de_novo_start_outofframe utr5 five_prime_utr utr_5_prime start_gained 5_prime_utr_truncation startgain",
    "3'UTR": "3_prime_utr_variant utr3 three_prime_utr 3_prime_utr utr_3_prime 3_prime_utr_truncation",
    "RNA": "non_coding_transcript_exon_variant non_coding_transcript_variant mature_mirna_variant lincrna mirna "
    "exon_variant non_coding_exon_variant ncrna ncrna_exonic ncrna_intronic ncrna_splicing ncrna_utr3 ncrna_utr5 "
    "non_coding nc_transcript_variant nc_variant within_non_coding_gene",
    "Intron": "intronic intron_variant intragenic_variant nmd_transcript_variant nmd_transcript intragenic "
    "conserved_intron_variant transcript_variant",
    "5'Flank": "upstream_gene_variant upstream five_prime_flank 2kb_upstream_variant 5kb_upstream_variant promoter",
    "3'Flank": "downstream_gene_variant downstream three_prime_flank 500b_downstream_variant 5kb_downstream_variant",
    "IGR": "intergenic intergenic_variant intergenic_region conserved_intergenic_variant regulatory_region_variant "
    "regulatory_region_ablation regulatory_region_amplification tf_binding_site_variant tfbs_ablation "
    "tfbs_amplification",
    "Targeted_Region": "coding_sequence_variant coding_sequence coding_transcript_variant exonic exon_region "
    "feature_elongation feature_truncation gene_variant sequence_variant sequence_feature protein_protein_contact "
    "structural_interaction_variant",
    # Some tables list these among the mutations. They count as none.
    "Fusion": "gene_fusion bidirectional_gene_fusion",
    "Amplification": "amp",
    "Deep_Deletion": "homdel homozygous_deletion",
}
SEVERITY = {name: rank for rank, name in enumerate(_SPELLINGS)}  # 0 is the most severe
_NO_CLASS = ("unknown", "couldnotdetermine", "none", "")
# The class where the variant allele is shorter, is longer, is as long, or is unknown.
_BY_LENGTH = {
    "Frame_Shift": ("Frame_Shift_Del", "Frame_Shift_Ins", "Frame_Shift_Del", "Frame_Shift_Del"),
    "In_Frame": ("In_Frame_Del", "In_Frame_Ins", "Missense_Mutation", UNSPECIFIED),
    "Indel": ("In_Frame_Del", "In_Frame_Ins", "Missense_Mutation", UNSPECIFIED),
}


_CLASS_OF = {simplified(word): name for name, words in _SPELLINGS.items() for word in (name, *words.split())}


@cache
def variant_class_name(text: str) -> str:
    """The most severe class among the terms; empty where the text says that there is no telling.

    An unknown class keeps its spelling. So does a list whose unknown term may be the one that changes the protein.
    """
    terms = [text] if simplified(text) in _CLASS_OF else re.split(r"[,;&+|/]|\\x3b", text)
    names = [_CLASS_OF.get(key) for key in map(simplified, terms) if key not in _NO_CLASS]
    if not names:
        return ""
    worst = min(filter(None, names), key=SEVERITY.__getitem__, default=None)
    if worst is None or (None in names and SEVERITY[worst] > SEVERITY[UNSPECIFIED]):
        return text
    return worst


def class_names_from(statements: Mapping[str, str]) -> dict[str, str]:
    """The user's words with their classes, for `stated_class_name`."""
    if wrong := [name for name in statements.values() if variant_class_name(name) not in SEVERITY]:
        raise InputError(
            f"--class-name: {examples(wrong)} is not a MAF class. The classes are {examples(SEVERITY, 30)}."
        )
    return {simplified(word): name for word, name in statements.items()}


def stated_class_name(class_names: Mapping[str, str], text: str) -> str | None:
    """As `variant_class_name`, with the user's words before the known ones."""
    if class_names:
        terms = [text] if simplified(text) in class_names else re.split("[,;&]", text)
        text = ",".join(class_names.get(simplified(term), term) for term in terms)
    return variant_class_name(text) or None


def settled_classes(classes: pd.Categorical, growth: np.ndarray) -> pd.Categorical:
    """Replace words such as `frameshift` by MAF classes. `growth` is the number of bases added, or NaN."""
    rows = np.flatnonzero(classes.isin(_BY_LENGTH))
    if not len(rows):
        return classes
    names, growth = np.asarray(classes).copy(), growth[rows]
    cases = np.select([growth < 0, growth > 0, growth == 0], [0, 1, 2], 3)
    for row, case, shifts in zip(rows, cases, growth % 3 > 0, strict=True):
        names[row] = _BY_LENGTH["Frame_Shift" if names[row] == "Indel" and shifts else names[row]][case]
    return pd.Categorical(names)


def unknown_classes(classes: pd.Series) -> list[str]:
    return [name for name in classes.cat.categories if name not in SEVERITY]
