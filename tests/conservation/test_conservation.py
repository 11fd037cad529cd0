import copy
import io
import itertools

import networkx as nx
import numpy as np
import pytest
from Bio import Phylo
from Bio.Align import MultipleSeqAlignment
from Bio.Phylo.TreeConstruction import ParsimonyScorer
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from evocast.conservation.fitch import SpeciesTree, fitch
from evocast.formats.references.alignments import read_alignments

TREE = "((hg19:1,panTro2:1):2,(mm9:2,rn4:2):1);"


def random_tree(random, tips, most_children):
    nodes = [f"t{n}:{random.uniform(0.1, 2):.3f}" for n in range(tips)]
    while len(nodes) > 1:
        random.shuffle(nodes)
        size = random.integers(2, most_children + 1)
        nodes = [*nodes[size:], f"({','.join(nodes[:size])}):{random.uniform(0.1, 2):.3f}"]
    return Phylo.read(io.StringIO(nodes[0] + ";"), "newick", rooted=True)


def random_sequences(random, tree, alphabet, width):
    return {tip.name: "".join(random.choice(list(alphabet), width)) for tip in tree.get_terminals()}


def scored(tree, sequences):
    graph = nx.DiGraph()
    for clade in tree.get_nonterminals():
        graph.add_edges_from((id(clade), each.name or id(each), {"length": each.branch_length}) for each in clade)
    return fitch(SpeciesTree.from_graph(graph), {name: text.encode() for name, text in sequences.items()})


@pytest.mark.parametrize("seed", range(4))
def test_equals_biopython_on_gap_pruned_columns(seed):
    random = np.random.default_rng(seed)
    tree = random_tree(random, 12, 2)
    sequences = random_sequences(random, tree, "AAACDW-?X*", 300)
    substitutions, span = scored(tree, sequences)
    for column in [*range(40), *range(250, 300)]:
        present = {name: text[column] for name, text in sequences.items() if text[column] in "ACDW"}
        pruned = copy.deepcopy(tree)
        for name in sequences.keys() - present.keys():
            pruned.prune(name)
        joining = Phylo.BaseTree.Tree(pruned.common_ancestor(*present), rooted=True)
        alignment = MultipleSeqAlignment(SeqRecord(Seq(residue), id=name) for name, residue in present.items())
        assert substitutions[column] == ParsimonyScorer().get_score(joining, alignment)
        assert span[column] == pytest.approx(joining.total_branch_length() - (joining.root.branch_length or 0))


@pytest.mark.parametrize("seed", range(4))
def test_equals_exhaustive_search_on_trees_with_polytomies(seed):
    random = np.random.default_rng(seed)
    tree = random_tree(random, 9, 4)
    sequences = random_sequences(random, tree, "ACD-", 15)
    inner = tree.get_nonterminals()
    for column, count in enumerate(scored(tree, sequences)[0]):
        costs = []
        for states in itertools.product("ACD", repeat=len(inner)):
            state = {tip: sequences[tip.name][column] for tip in tree.get_terminals()} | dict(
                zip(inner, states, strict=True)
            )
            costs.append(sum(state[child] not in (state[node], "-") for node in inner for child in node))
        assert count == min(costs)


def test_rates_by_hand_on_a_partly_matching_tree(run, file):
    fasta = ">G1_mm10\nMAKT\nW\n>G1_hg38 ENST1\nM-RSC\n>G1_rn6\nma?--\n>G1_bosTau8\nWWWWW\n>G_2_hg38\nA*\n>G_2_mm10\n-*"
    out = run("conservation", alignments=file(fasta), tree=file(TREE))
    positions = out.table("positions.tsv").fillna(-1)
    assert positions.round(3).to_numpy().tolist() == [
        ["G1", 1, "M", 0, 8, 0],
        ["G1", 2, "R", 1, 6, 166.667],
        ["G1", 3, "S", 1, 6, 166.667],
        ["G1", 4, "C", 1, 6, 166.667],
        ["G_2", 1, "A", 0, 0, -1],
    ]
    assert out.table("genes.tsv", "gene")["rate"].fillna(-1).to_dict() == {"G1": pytest.approx(125), "G_2": -1}
    details = out.summary["details"]
    assert (details["only_in_tree"], details["only_in_alignments"]) == (["panTro2"], ["bosTau8"])


def test_exons_are_joined_and_never_numbered_past_a_missing_one(run, file):
    def exon(name, number, human, mouse):
        return f">{name}_hg19_{number}_3 2 0 0 chr1:1-6+\n{human}\n>{name}_mm9_{number}_3 2 0 0 \n{mouse}\n\n"

    whole = exon("NM_1", 1, "MA", "MA") + exon("NM_1", 2, "KR", "--") + exon("NM_1", 3, "WZ", "YZ")
    broken = exon("NM_2", 1, "MA", "MA") + exon("NM_2", 3, "CZ", "DZ")
    gene_map = file("transcript | symbol\nNM_1 | JUN")
    out = run("conservation", alignments=file(whole + broken), tree=file(TREE), gene_map=gene_map)
    assert out.table("positions.tsv").groupby("gene")["residue"].sum().to_dict() == {"JUN": "MAKRW", "NM_2": "MA"}
    assert out.table("genes.tsv")["rate"].tolist() == pytest.approx([1000 / 18] * 2)


def test_recovers_simulated_rates_at_any_thread_count(run, simulated):
    flags = {"alignments": simulated / "alignments.fa", "tree": simulated / "tree.nwk"}
    one, three = run("conservation", **flags), run("conservation", **flags, threads=3)
    assert (one / "positions.tsv").read_bytes() == (three / "positions.tsv").read_bytes()
    truth = simulated.table("genes.tsv", "gene")["true_rate"]
    assert one.table("genes.tsv", "gene")["rate"].corr(truth, "spearman") > 0.95


@pytest.mark.parametrize(
    ("fasta", "tree", "expected"),
    [
        (">G_hg19\nMA\n>G_mm9\nM", TREE, "must be aligned"),
        (">G_cat\nMA\n>G_dog\nMA", TREE, "share fewer than two species"),
        (">hg19\nMA", TREE, ">GENE_species"),
        (">G_hg19\nM\n>H_hg19\nM\n>G_mm9\nM", TREE, "not together"),
        ("gene | rate", TREE, "not FASTA"),
        (">G_hg19\nMA", "((hg19,mm9),rn4);", "needs a length"),
        (">G_hg19\nMA", "((hg19:1,mm9:1", "not a Newick tree"),
    ],
)
def test_bad_references_are_refused(refused, file, fasta, tree, expected):
    assert expected in refused("conservation", alignments=file(fasta), tree=file(tree))


def test_a_transcript_at_several_places_is_read_once(file):
    def copy_at(place, gene, residue, exons):
        return "".join(
            f">{gene}_{species}_{exon}_{exons} 2 0 0 {place}:1-6+\nM{residue}\n"
            for exon in range(1, exons + 1)
            for species in ("hg19", "mm9")
        )

    copies = [("chrY", "A", "Y", 2), ("chrY", "B", "Y", 1), ("chr1", "C", "K", 1), ("chr1", "C", "L", 1)]
    copies += [("chrX", "A", "K", 2), ("chr6_cox_hap2", "D", "Y", 2), ("chr6", "D", "K", 2)]
    alignments = read_alignments(file("".join(copy_at(*each) for each in copies).encode()))
    found = [(each.gene, each.sequences["mm9"]) for each in alignments]
    assert found == [("C", b"MK"), ("A", b"MKMK"), ("D", b"MKMK"), ("B", b"MY")]


def test_a_tree_may_be_of_any_depth(run, file):
    ladder = "(" * 3000 + "t0:1" + "".join(f",t{n}:1):1" for n in range(1, 3001)) + ";"
    out = run("conservation", alignments=file(">G_t0\nMK\n>G_t3000\nML"), tree=file(ladder))
    assert out.table("positions.tsv")[["substitutions", "span"]].to_numpy().tolist() == [[0, 3001], [1, 3001]]


def test_alignments_named_by_transcript_ask_for_the_map(run, refused, file):
    files = {"alignments": file(">NM_1_hg19\nMA\n>NM_1_mouse\nMC"), "tree": file("(hg19:1,mouse:1);")}
    assert "such as 'NM_1', and mutations by gene. Give a file" in run("conservation", **files).summary["warnings"][0]
    # In a workflow, no mutation would get a rate.
    assert "--gene-map" in refused("conservation", **files, optional=True)
    other, right = (file(f"transcript | gene\n{name} | JUN") for name in ("NM_2", "NM_1"))
    assert "--gene-map has none of them" in refused("conservation", **files, gene_map=other, optional=True)
    assert not run("conservation", **files, gene_map=right, optional=True).summary["warnings"]
