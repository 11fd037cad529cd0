"""The cohort's mutation counts and spectrum."""

import pandas as pd

from evocast.report.contents import Part, section
from evocast.report.document import Block, Picture, heading
from evocast.report.figures.spectrum import spectrum_has_boxes, spectrum_plot


@section(Part.TUMOURS - 1)
def mutation_spectrum(spectrum: pd.DataFrame) -> list[Block]:
    burdens = spectrum["snv"][spectrum["snv"] > 0]
    if burdens.empty:
        return []
    caption = (
        f"Single-nucleotide variants (SNVs) in the {len(burdens):,} sequenced patients who have any. The median is "
        f"{burdens.median():,.0f} per patient."
    )
    has_alleles = spectrum["C>T"].notna().any()
    if not has_alleles:
        caption += " There is no spectrum, because the calls have no alleles."
    if has_alleles and spectrum_has_boxes(spectrum):
        caption += " Boxes show the quartiles over the patients, and whiskers the 5th and 95th percentiles."
    if has_alleles and not spectrum.filter(like="context:").notna().any(axis=None):
        caption += " Trinucleotide contexts are not shown, because the calls lack them and no genome was given."
    return [heading("Mutation spectrum"), Picture("spectrum", spectrum_plot(spectrum), caption)]
